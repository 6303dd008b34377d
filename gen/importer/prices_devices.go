package importer

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/gen"
)

// A timetable's time grows with its devices, so it gets only those of a price list that are worth renting.
const (
	// fewMachines is how many it gets of a type that serves a part of the work.
	fewMachines = 8
	// manyMachines is how many may hold all that can run at once, before a larger type is preferred.
	manyMachines = 32
)

// rent replaces the devices by those of a price list that are worth renting for the tasks.
func (d *draft) rent(list *gen.Platform) {
	d.Offers = list.Offers
	d.Devices = worthRenting(list.Offers, &d.Workflow)
	d.notef("the price list has %s that may be rented%s; each is taken to have speed 1, to keep some memory for its "+
		"system, to boot in %d s and to be billed by the second, for at least %d s",
		counted(len(list.Offers), "type"), leftOutText(list.LeftOut), rentedBoot, rentedMinimum)
	for _, task := range d.Tasks {
		if d.guessedCores { // they will be lowered to fit
			task.Cores = 0
		}
		if cheapestFor(d.Devices, task) >= 0 {
			continue
		}
		if i := slices.IndexFunc(list.LeftOut, func(t gen.LeftOut) bool { return t.Fits(task) }); i >= 0 {
			d.warnf("%.80q would hold it, but was left out since it %s", list.LeftOut[i].Name, list.LeftOut[i].Reason)
		} else {
			d.warnf("a type's memory is that which its system leaves to tasks")
		}
		break
	}
}

// leftOutText counts the types that were left out, and gives the cheapest one's reason.
func leftOutText(types []gen.LeftOut) string {
	if len(types) == 0 {
		return ""
	}
	reason, _, _ := strings.Cut(types[0].Reason, " (")
	return ", and leaves out " + counted(len(types), "other") + " (" + gen.QuotedNames([]string{types[0].Name}, "") +
		" " + reason + ")"
}

func cheapestFor(offers []gen.Device, task gen.Task) int {
	return slices.IndexFunc(offers, func(offer gen.Device) bool { return offer.Fits(task) })
}

// shortlist is the types that are kept so far, and how many machines of each.
type shortlist struct {
	offers []gen.Device // in order of price
	tasks  []gen.Task
	events []taskEvent
	counts map[int]int // by offer
}

// worthRenting returns some machines of the few types that suit a workflow. The offers are in order of price.
//
// It takes a few of the cheapest type that holds 1, 4 and 16 of the mean request, and of the cheapest for each of the
// three requests that take the most core time. For those requests, and for all the tasks, it takes the type that holds
// all that can run at once for the least price, so that no deadline is missed for want of machines.
func worthRenting(offers []gen.Device, w *gen.Workflow) (devices []gen.Device) {
	s := shortlist{offers: gen.Undominated(offers), tasks: w.Tasks, events: earliestEvents(w), counts: map[int]int{}}
	var total gen.Task
	load := map[gen.Resources]float64{}
	for _, task := range w.Tasks {
		weight := task.Work + 1 // so that tasks with no work count too
		total.Work += weight
		total.Cores += weight * task.CoresHeld()
		total.Memory += weight * task.Memory
		load[requestOf(task)] += weight * task.CoresHeld()
	}
	requests := slices.SortedFunc(maps.Keys(load), func(a, b gen.Resources) int {
		return cmp.Or(cmp.Compare(b.Cores, a.Cores), cmp.Compare(b.Memory, a.Memory))
	})
	heaviest := slices.SortedStableFunc(slices.Values(requests),
		func(a, b gen.Resources) int { return cmp.Compare(load[b], load[a]) })
	for scale := 1.0; scale <= min(16, float64(len(w.Tasks))); scale *= 4 {
		s.keepFew(gen.Task{Cores: scale * total.Cores / total.Work, Memory: scale * total.Memory / total.Work})
	}
	for _, request := range heaviest[:min(len(heaviest), 3)] {
		s.keepFew(gen.Task{Cores: request.Cores, Memory: request.Memory})
		s.keepEnough(func(task gen.Task) bool { return requestOf(task) == request })
	}
	s.keepEnough(func(gen.Task) bool { return true })
	for _, request := range requests {
		task := gen.Task{Cores: request.Cores, Memory: request.Memory}
		if cheapestFor(s.offers, task) < 0 { // the error then names the largest, unless the task's cores can be lowered
			s.keepFew(gen.Task{Cores: slices.MaxFunc(s.offers, compareSize).Cores})
			s.keepFew(gen.Task{Memory: task.Memory})
		} else if !s.holds(task) {
			s.keepFew(task)
		}
	}
	most := max(min(gen.MaxDevices, gen.MaxPairs/len(w.Tasks)), len(s.counts))
	for s.machines() > most {
		kept := slices.Sorted(maps.Keys(s.counts))
		s.counts[slices.MaxFunc(kept, func(a, b int) int { return s.counts[a] - s.counts[b] })]--
	}
	for _, i := range slices.Sorted(maps.Keys(s.counts)) {
		devices = gen.AppendDevices(devices, s.offers[i], s.counts[i])
	}
	return devices
}

func requestOf(task gen.Task) gen.Resources {
	return gen.Resources{Cores: task.CoresHeld(), Memory: task.Memory}
}

func (s *shortlist) holds(task gen.Task) bool {
	for i := range s.counts {
		if s.offers[i].Fits(task) {
			return true
		}
	}
	return false
}

func (s *shortlist) machines() (total int) {
	for _, count := range s.counts {
		total += count
	}
	return total
}

// keepFew keeps the cheapest type that holds a request, if there is one.
func (s *shortlist) keepFew(request gen.Task) {
	if i := cheapestFor(s.offers, request); i >= 0 {
		s.counts[i] = max(s.counts[i], min(s.peak(s.offers[i], s.offers[i].Fits), fewMachines), 1)
	}
}

// keepEnough keeps the type that holds the peak of some tasks for the least price, in not too many machines.
func (s *shortlist) keepEnough(counts func(gen.Task) bool) {
	best, machines := -1, 0
	for i, offer := range s.offers {
		if slices.ContainsFunc(s.tasks, func(task gen.Task) bool { return counts(task) && !offer.Fits(task) }) {
			continue
		}
		needed := s.peak(offer, counts)
		if best < 0 || cmp.Or(cmp.Compare(max(needed, manyMachines), max(machines, manyMachines)),
			cmp.Compare(float64(needed)*offer.Price, float64(machines)*s.offers[best].Price)) < 0 {
			best = i
			machines = needed
		}
	}
	if best >= 0 {
		s.counts[best] = max(s.counts[best], machines, 1)
	}
}

// peak returns how many machines of a type some tasks need, if none of them is to wait.
func (s *shortlist) peak(offer gen.Device, counts func(gen.Task) bool) int {
	const rounding = 1e-9
	var held, most float64
	for _, e := range s.events {
		if task := &s.tasks[e.task]; counts(*task) {
			alike := math.Floor(min(offer.Cores/task.CoresHeld(), offer.Memory/task.Memory) + rounding)
			held += e.sign / alike
			most = max(most, held)
		}
	}
	return int(math.Ceil(most - rounding))
}

// taskEvent is a task's start, with the sign 1, or its finish, with -1.
type taskEvent struct {
	time, sign float64
	task       int32
}

// earliestEvents returns in order the starts and finishes of a run in which tasks wait only for their parents. The
// workflow need not have passed its check: tasks in a cycle never start.
func earliestEvents(w *gen.Workflow) (events []taskEvent) {
	waiting := make([]int, len(w.Tasks))
	children := make([][]int32, len(w.Tasks))
	for _, d := range w.Dependencies {
		waiting[d.Child]++
		children[d.Parent] = append(children[d.Parent], d.Child)
	}
	var ready []int32
	for task, parents := range waiting {
		if parents == 0 {
			ready = append(ready, int32(task))
		}
	}
	starts := make([]float64, len(w.Tasks))
	for ; len(ready) > 0; ready = ready[1:] {
		task := ready[0]
		finish := starts[task] + w.Tasks[task].Work
		events = append(events, taskEvent{starts[task], 1, task}, taskEvent{finish, -1, task})
		for _, child := range children[task] {
			starts[child] = max(starts[child], finish)
			waiting[child]--
			if waiting[child] == 0 {
				ready = append(ready, child)
			}
		}
	}
	slices.SortStableFunc(events, func(a, b taskEvent) int {
		return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.sign, b.sign))
	})
	return events
}

func compareSize(a, b gen.Device) int {
	return cmp.Or(cmp.Compare(a.Cores, b.Cores), cmp.Compare(a.Memory, b.Memory))
}
