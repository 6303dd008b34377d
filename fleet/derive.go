package fleet

import (
	"cmp"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gen"
)

// FromTimetable returns what an engine could be told of a timetable, whose tasks are in the workflow's order: its
// machines, and each group's kinds and requests. A group's first kind is the one that the most of its tasks fit.
func FromTimetable(w *gen.Workflow, tasks []envs.Assignment, rules Rules) *Spec {
	kinds := platformKinds(w)
	kindOf := map[string]int{}
	for i := range kinds {
		for _, d := range kinds[i].devices {
			kindOf[w.Devices[d].Name] = i
		}
	}
	caps := make([]int, len(kinds))
	counted := map[string]bool{}
	for _, task := range tasks {
		if !counted[task.Device] {
			counted[task.Device] = true
			caps[kindOf[task.Device]]++
		}
	}
	return derive(w, rules, kinds, caps, func(members []int) (route []int) {
		counts := map[int]int{}
		for _, t := range members {
			kind := kindOf[tasks[t].Device]
			if counts[kind] == 0 {
				route = append(route, kind)
			}
			counts[kind]++
		}
		slices.SortStableFunc(route, func(a, b int) int {
			return cmp.Or(kinds[a].misfits(w, members)-kinds[b].misfits(w, members), counts[b]-counts[a])
		})
		return route
	})
}

// Everywhere returns the plan in which every task may use any of a workflow's devices.
func Everywhere(w *gen.Workflow, rules Rules) *Spec {
	kinds := platformKinds(w)
	var all, caps []int
	for i := range kinds {
		all = append(all, i)
		caps = append(caps, kinds[i].most)
	}
	return derive(w, rules, kinds, caps, func([]int) []int { return all })
}

// derive returns the plan that has some caps, and a route for the tasks of each process.
func derive(w *gen.Workflow, rules Rules, kinds []kind, caps []int, routeOf func(members []int) []int) *Spec {
	p := Problem{kinds: kinds}
	l := layout{renting: rules.Way(), caps: caps}
	for _, members := range byProcess(w.Tasks) {
		route := routeOf(members)
		var own []kind
		for _, kind := range route {
			own = append(own, kinds[kind])
		}
		request := rules.request(w.Tasks, members, own)
		p.processes = append(p.processes, process{name: w.Tasks[members[0]].GroupName(), tasks: members, Request: request})
		l.routes = append(l.routes, route)
	}
	return p.specOf(l)
}

// misfits counts those of some tasks that cannot run on the kind.
func (k *kind) misfits(w *gen.Workflow, tasks []int) (count int) {
	for _, t := range tasks {
		if math.IsInf(k.seconds(w, t), 1) {
			count++
		}
	}
	return count
}
