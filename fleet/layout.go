package fleet

import (
	"slices"

	"github.com/ppotrain/ppotrain/replay"
)

// layout is a plan by the indices of a problem's kinds and processes.
type layout struct {
	renting replay.Renting
	caps    []int   // by kind
	routes  [][]int // the kinds of each process. Layouts share them, so a route is replaced and never changed
}

func (l layout) clone() layout {
	return layout{l.renting, slices.Clone(l.caps), slices.Clone(l.routes)}
}

// rented returns the kinds that have a cap.
func (l layout) rented() (kinds []int) {
	for kind, machines := range l.caps {
		if machines > 0 {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

// breadth counts the kinds, up to a few.
func (l layout) breadth() int { return min(len(l.rented()), 4) }

// isFixed reports whether the layout is a fleet of one type that is rented throughout.
func (l layout) isFixed() bool { return l.renting == replay.Throughout && len(l.rented()) == 1 }

func (l layout) equal(other layout) bool {
	return l.renting == other.renting && slices.Equal(l.caps, other.caps) && slices.EqualFunc(l.routes, other.routes, slices.Equal)
}

// routedTo returns the processes that may use a kind.
func (l layout) routedTo(kind int) (processes []int) {
	for process, route := range l.routes {
		if slices.Contains(route, kind) {
			processes = append(processes, process)
		}
	}
	return processes
}

// settle gives up the kinds that no process uses, and brings the other caps within the rules. It reports whether it can.
func (p *Problem) settle(l layout) bool {
	tasks := make([]int, len(l.caps))
	for i, route := range l.routes {
		for _, kind := range route {
			tasks[kind] += len(p.processes[i].tasks)
		}
	}
	for kind := range l.caps {
		if l.renting == replay.PerTask && p.Rules.MaxCores == 0 {
			l.caps[kind] = tasks[kind]
		}
		l.caps[kind] = min(max(l.caps[kind], 1), tasks[kind], p.kinds[kind].most)
	}
	return p.withinQuota(l) && (p.Rules.Executor != Local || len(l.rented()) == 1)
}

// withinQuota lowers the largest caps until all meet the quota of cores, and reports whether they can.
func (p *Problem) withinQuota(l layout) bool {
	for p.Rules.MaxCores > 0 {
		total, largest := 0, -1
		cores := func(kind int) int { return l.caps[kind] * p.kinds[kind].quota() }
		for kind, machines := range l.caps {
			total += cores(kind)
			if machines > 1 && (largest < 0 || cores(kind) > cores(largest)) {
				largest = kind
			}
		}
		if total <= p.Rules.MaxCores {
			break
		}
		if largest < 0 {
			return false
		}
		l.caps[largest] -= max(min((total-p.Rules.MaxCores)/p.kinds[largest].quota(), l.caps[largest]/8), 1)
	}
	return true
}
