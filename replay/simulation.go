package replay

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/gen"
)

const (
	megabyte = 1e6
	// slack absorbs the rounding of sums of requests.
	slack = 1e-9
	// maxQueues bounds the time that it takes to find the next task.
	maxQueues = 2000
)

// request is cores and memory, be they asked for or free.
type request struct{ cores, memory float64 }

// simulation is a workflow that is prepared to be played many times.
type simulation struct {
	w        *gen.Workflow
	parents  [][]gen.Dependency
	children [][]int32
	input    []float64 // bytes, by task
	links    map[[2]int32]gen.Link
	queues   []*queue
	queueOf  []*queue // by task
	boots    []float64

	now     float64
	free    []request // by device
	load    []int     // the tasks on each device
	waiting []int     // the parents that each task still waits for
	turn    []int     // each task's place in the order of becoming ready
	turns   int
	running running
	slots   []Slot
}

func newSimulation(w *gen.Workflow, routing Routing) (*simulation, error) {
	if err := w.Check(); err != nil {
		return nil, err
	}
	tasks := len(w.Tasks)
	s := &simulation{
		w: w, parents: make([][]gen.Dependency, tasks), children: make([][]int32, tasks), input: make([]float64, tasks),
		links: map[[2]int32]gen.Link{}, free: make([]request, len(w.Devices)), load: make([]int, len(w.Devices)),
		waiting: make([]int, tasks), turn: make([]int, tasks), slots: make([]Slot, tasks),
	}
	s.running.slots = s.slots
	for t, task := range w.Tasks {
		s.input[t] = task.External
	}
	for _, d := range w.Dependencies {
		s.parents[d.Child], s.children[d.Parent] = append(s.parents[d.Child], d), append(s.children[d.Parent], d.Child)
		s.input[d.Child] += d.Bytes
	}
	for _, link := range w.Links {
		s.links[[2]int32{link.From, link.To}] = link
	}
	for _, device := range w.Devices {
		s.boots = append(s.boots, device.Boot)
	}
	slices.Sort(s.boots)
	return s, s.route(routing)
}

// route gives each task the queue for its cores and for the devices that it may use.
func (s *simulation) route(routing Routing) error {
	type key struct {
		allowed string
		cores   float64
	}
	queues, allowed := map[key]*queue{}, make([]byte, len(s.w.Devices))
	for t, task := range s.w.Tasks {
		kinds, routed := routing[task.GroupName()]
		var devices []int32
		for d, device := range s.w.Devices {
			allowed[d] = 0
			if !math.IsInf(s.w.Duration(t, d), 1) && (!routed || slices.Contains(kinds, device.Kind())) {
				allowed[d], devices = 1, append(devices, int32(d))
			}
		}
		if devices == nil {
			return fmt.Errorf("task %.80q fits no device of the kinds %.80q, to which its group is routed",
				task.ID, kinds)
		}
		k := key{string(allowed), task.CoresHeld()}
		q := queues[k]
		if q == nil {
			if len(queues) == maxQueues {
				return fmt.Errorf("the tasks pass the limit of %d kinds, by their cores and the devices that they "+
					"fit", maxQueues)
			}
			q = &queue{devices: devices, cores: k.cores}
			queues[k], s.queues = q, append(s.queues, q)
		}
		q.size++
		s.queueOf = append(s.queueOf, q)
	}
	return nil
}

// play returns the makespan, and leaves each task's slot.
func (s *simulation) play(e Engine) (makespan float64) {
	s.reset()
	var storeFree float64
	for left := len(s.slots); left > 0; {
		for s.running.next() <= s.now {
			s.finish(s.running.pop())
		}
		task, device := s.take()
		if task < 0 {
			s.now = min(s.running.next(), s.nextBoot())
			continue
		}
		begins := s.now
		if e.Bandwidth == 0 {
			begins += s.fetchTime(task, device)
		} else if s.input[task] > 0 {
			storeFree = max(storeFree, s.now) + s.input[task]/(e.Bandwidth*megabyte)
			begins = storeFree
		}
		s.slots[task] = Slot{int(device), s.now, begins + e.Overhead + s.w.Duration(int(task), int(device))}
		s.hold(task, +1)
		s.running.push(task)
		makespan = max(makespan, s.slots[task].Finish)
		s.now, left = s.now+e.Dispatch, left-1
	}
	return makespan
}

func (s *simulation) reset() {
	s.now, s.turns, s.running.tasks = 0, 0, s.running.tasks[:0]
	for d := range s.free {
		s.free[d], s.load[d] = s.capacity(d), 0
	}
	for _, q := range s.queues {
		q.reset()
	}
	for task, parents := range s.parents {
		if s.waiting[task] = len(parents); len(parents) == 0 {
			s.enqueue(int32(task))
		}
	}
}

func (s *simulation) capacity(device int) request {
	d := &s.w.Devices[device]
	return request{cmp.Or(d.Cores, math.Inf(1)), cmp.Or(d.Memory, math.MaxFloat64)}
}

func (s *simulation) enqueue(task int32) {
	s.turn[task], s.turns = s.turns, s.turns+1
	s.queueOf[task].push(task, s.w.Tasks[task].Memory)
}

func (s *simulation) finish(task int32) {
	s.hold(task, -1)
	for _, child := range s.children[task] {
		if s.waiting[child]--; s.waiting[child] == 0 {
			s.enqueue(child)
		}
	}
}

// hold takes a task's request from its device, or gives it back if sign is -1.
func (s *simulation) hold(task int32, sign int) {
	d, r := s.slots[task].Device, request{s.queueOf[task].cores, s.w.Tasks[task].Memory}
	s.free[d] = request{s.free[d].cores - float64(sign)*r.cores, s.free[d].memory - float64(sign)*r.memory}
	if s.load[d] += sign; s.load[d] == 0 {
		s.free[d] = s.capacity(d)
	}
}

// take removes the earliest ready task that fits now, and returns it with the first device that has room for it.
// The task is -1 if none fits.
func (s *simulation) take() (task, device int32) {
	var from *queue
	task, position := int32(-1), 0
	for _, q := range s.queues {
		if q.empty() {
			continue
		}
		most := -1.0 // of the memory that a task has been looked for with
		for _, d := range q.devices {
			if memory := s.free[d].memory + slack; memory > most && s.hasCores(d, q.cores) {
				if p := q.first(memory); p >= 0 && (task < 0 || s.turn[q.tasks[p]] < s.turn[task]) {
					from, position, task, device = q, p, q.tasks[p], d
				}
				most = memory
			}
		}
	}
	if task >= 0 {
		from.remove(position)
	}
	return task, device
}

func (s *simulation) hasCores(d int32, cores float64) bool {
	device := &s.w.Devices[d]
	return cores <= s.free[d].cores+slack && device.Boot <= s.now && (device.Cores > 0 || s.load[d] == 0)
}

func (s *simulation) nextBoot() float64 {
	if i, _ := slices.BinarySearch(s.boots, math.Nextafter(s.now, math.Inf(1))); i < len(s.boots) {
		return s.boots[i]
	}
	return math.Inf(1)
}

// fetchTime is how long a task waits for its parents' data, which all travel at once.
func (s *simulation) fetchTime(task, to int32) (seconds float64) {
	for _, d := range s.parents[task] {
		from := int32(s.slots[d.Parent].Device)
		if from == to {
			continue
		}
		link, listed := s.links[[2]int32{from, to}]
		if !listed {
			link.Bandwidth = min(s.w.Devices[from].Bandwidth, s.w.Devices[to].Bandwidth)
			link.Latency = s.w.Devices[to].Latency
		}
		seconds = max(seconds, link.Latency+d.Bytes/(link.Bandwidth*megabyte))
	}
	return seconds
}
