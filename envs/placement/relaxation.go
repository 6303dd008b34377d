package placement

import (
	"cmp"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
)

// quotaSite is a device under a cost limit.
type quotaSite struct {
	envs.Device
	index int32
	room  float64 // in tasks; where demands differ, in those of the mean unplaced one
	free  float64 // in demand

	// What the relaxation is told, and what it finds.
	taskTime float64 // of a mean task, with the hops that it can expect
	quota    float64 // the tasks that it gets
	// excess is how much dearer a mean task is here than on the last site that gets any, in time, counting its cost at
	// the relaxation's exchange rate.
	excess float64
}

// usefulSites returns the devices from the cheapest up, less each one whose betters have ample room for all the tasks.
// Where demands differ, the cloud stays for the tasks that fit nowhere else.
func (in *Instance) usefulSites() (sites []quotaSite) {
	all := make([]quotaSite, len(in.data.Devices))
	for i, d := range in.data.Devices {
		all[i] = quotaSite{Device: d, index: int32(i), room: math.Floor(in.limits[i]), free: in.limits[i]}
	}
	slices.SortStableFunc(all, func(a, b quotaSite) int {
		return cmp.Or(cmp.Compare(a.Cost, b.Cost), cmp.Compare(a.Latency, b.Latency), cmp.Compare(b.Speed, a.Speed),
			cmp.Compare(b.room, a.room))
	})
	const spare = 1.25 // whole jobs do not fill a device to its last place
	for _, s := range all {
		room, needed := 0.0, true
		for i := 0; needed && i < len(sites); i++ {
			if better := &sites[i]; better.Latency <= s.Latency && better.Speed >= s.Speed {
				room += better.room
				needed = better.room < in.whole.tasks && room < spare*in.whole.tasks
			}
		}
		if (needed && in.usable(int(s.index))) || (in.demands != nil && int(s.index) == in.Cloud()) {
			sites = append(sites, s)
		}
	}
	return sites
}

// relaxation shares out the unplaced tasks as if they were alike and divisible, for the least time within a budget.
// That is a linear program, whose answer mixes two fills: each puts the tasks on the sites in order of
// time + rate × cost, and the rate is that at which the two are equally good.
type relaxation struct {
	sites []quotaSite // from the cheapest up
	rate  float64
	order []int
	fills [3]fill
}

// fill is a number of tasks for each site.
type fill struct {
	envs.Objectives
	tasks []float64
	last  int // the last site that got any
}

func newRelaxation(sites []quotaSite) relaxation {
	r := relaxation{sites: slices.Clone(sites)}
	for i := range sites {
		r.order = append(r.order, i)
	}
	for i := range r.fills {
		r.fills[i].tasks = make([]float64, len(sites))
	}
	return r
}

func (r *relaxation) fill(f *fill, tasks, perTime, perCost float64) {
	slices.SortFunc(r.order, func(i, j int) int {
		a, b := &r.sites[i], &r.sites[j]
		if lead := perTime*(a.taskTime-b.taskTime) + perCost*(a.Cost-b.Cost); lead != 0 {
			return cmp.Compare(lead, 0)
		}
		return cmp.Or(cmp.Compare(a.Cost, b.Cost), cmp.Compare(a.taskTime, b.taskTime), cmp.Compare(a.room, b.room), i-j)
	})
	f.Objectives = envs.Objectives{}
	clear(f.tasks)
	for _, i := range r.order {
		if s := &r.sites[i]; tasks > 0 && s.room > 0 {
			n := min(tasks, s.room)
			f.tasks[i] = n
			f.last = i
			tasks -= n
			f.Time += n * s.taskTime
			f.Cost += n * s.Cost
		}
	}
}

// ends returns the cheapest fill and the fastest.
func (r *relaxation) ends(tasks float64) (cheap, fast *fill) {
	r.fill(&r.fills[0], tasks, 0, 1)
	r.fill(&r.fills[1], tasks, 1, 0)
	return &r.fills[0], &r.fills[1]
}

// solve sets the rate, and each site's quota and excess.
func (r *relaxation) solve(tasks, budget float64) {
	cheap, fast := r.ends(tasks)
	between, share := fast, 1.0 // share is fast's part in the mix
	r.rate = 0
	if fast.Cost > max(budget, cheap.Cost) {
		between = &r.fills[2]
		for {
			r.rate = max(cheap.Time-fast.Time, 0) / (fast.Cost - cheap.Cost)
			r.fill(between, tasks, 1, r.rate)
			line := cheap.Time + r.rate*cheap.Cost
			if between.Time+r.rate*between.Cost >= line-1e-9*(math.Abs(cheap.Time)+r.rate*cheap.Cost) ||
				between.Cost <= cheap.Cost || between.Cost >= fast.Cost { // so the two close in, whatever the rounding
				break
			}
			if between.Cost > max(budget, cheap.Cost) {
				fast, between = between, fast
			} else {
				cheap, between = between, cheap
			}
		}
		share = max(budget-cheap.Cost, 0) / (fast.Cost - cheap.Cost)
	}
	last := r.sites[between.last]
	for i := range r.sites {
		s := &r.sites[i]
		s.quota = share*fast.tasks[i] + (1-share)*cheap.tasks[i]
		s.excess = max(s.taskTime-last.taskTime+r.rate*(s.Cost-last.Cost), 0)
	}
}

// affordable returns how many of some tasks a site can take, so that the others still fit in a budget that is slack
// above their least cost. It follows solve or ends, whose cheapest fill it is given.
func (r *relaxation) affordable(at int, least []float64, slack float64) int {
	s := &r.sites[at]
	n := least[at]
	// Each further task there is one less on the dearest site that is still in use.
	for i := len(r.sites) - 1; i >= 0 && n < s.room; i-- {
		if i == at || least[i] == 0 {
			continue
		}
		taken := least[i]
		if extra := s.Cost - r.sites[i].Cost; extra > 0 {
			taken = min(taken, math.Floor(max(slack, 0)/extra))
			slack -= taken * extra
		}
		n += taken
		if taken < least[i] {
			break
		}
	}
	return int(min(n, s.room))
}
