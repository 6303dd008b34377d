package workflow

import (
	"math"

	"github.com/ppotrain/ppotrain/envs/internal/feature"
)

const (
	// A plan begins with planSweeps moves for each flexible operation, and then makes planMoves at each step.
	planSweeps, planMoves = 24, 48
	// leastPrice keeps operations off slow machines that merely happen to be idle.
	leastPrice = 0.03
)

// loadPlan divides the operations that remain among their machines, in fractions, so that the machines end about level.
// Unlike a [balance] it follows the episode, and comes near to the linear programme's optimum. It minimises, by
// coordinate descent, the sum whose derivative by a machine's load is its price:
//
//	price = (end/latest end)¹⁶ + leastPrice, where end is the time until it is free, plus its load
type loadPlan struct {
	parts     [][]part // of each task
	flexible  []int32  // the tasks that have several
	next      int      // in flexible
	placed    []bool
	loads     []float64 // in seconds
	busy      []float64 // the seconds until each machine is free, and a mean duration so that no end is 0
	prices    []float64
	perSecond float64 // one over the latest end
}

// part is the fraction of an operation that one machine takes.
type part struct {
	machine        int32
	seconds, share float64 // seconds are of the whole operation
}

func (l *loadPlan) prepare(e *episode) {
	in, count := e.instance, len(e.instance.devices)
	l.loads, l.busy, l.prices = make([]float64, count), make([]float64, count), make([]float64, count)
	l.placed = make([]bool, in.Tasks())
	l.parts = make([][]part, in.Tasks())
	for t := range int32(in.Tasks()) {
		l.parts[t] = make([]part, 0, in.tasks[t].choices)
		for d, seconds := range in.durationsOf(t) {
			if share := feature.Flag(in.balance.preferred[t] == int32(d)); !math.IsInf(seconds, 1) {
				l.parts[t] = append(l.parts[t], part{int32(d), seconds, float64(share)})
			}
		}
		main := l.mainPart(t)
		if l.loads[main.machine] += main.seconds; in.tasks[t].choices > 1 {
			l.flexible = append(l.flexible, t)
		}
	}
	for range planSweeps {
		l.level(e, len(l.flexible))
	}
}

// mainPart returns a task's largest part.
func (l *loadPlan) mainPart(task int32) *part {
	parts := l.parts[task]
	main := &parts[0]
	for i := 1; i < len(parts); i++ {
		if parts[i].share > main.share {
			main = &parts[i]
		}
	}
	return main
}

func (l *loadPlan) remove(task int32) {
	l.placed[task] = true
	for _, p := range l.parts[task] {
		l.loads[p.machine] = max(l.loads[p.machine]-p.share*p.seconds, 0)
	}
}

// level brings the prices up to date, and improves the parts of the next few flexible tasks.
func (l *loadPlan) level(e *episode, moves int) {
	latest := 0.0
	for d := range l.busy {
		l.busy[d] = e.forecast.devices[d].free - e.forecast.earliest + e.meanDuration
		latest = max(latest, l.busy[d]+l.loads[d])
	}
	l.perSecond = 1 / latest
	for d := range l.prices {
		l.reprice(int32(d))
	}
	for moves = min(moves, len(l.flexible)); moves > 0; moves-- {
		l.next %= len(l.flexible)
		if task, last := l.flexible[l.next], len(l.flexible)-1; l.placed[task] {
			l.flexible[l.next], l.flexible = l.flexible[last], l.flexible[:last]
		} else {
			l.improve(l.parts[task])
			l.next++
		}
	}
}

func (l *loadPlan) reprice(machine int32) {
	x := min((l.busy[machine]+l.loads[machine])*l.perSecond, 4)
	x *= x
	x *= x
	x *= x
	l.prices[machine] = x*x + leastPrice
}

func (l *loadPlan) cost(p *part) float64 { return l.prices[p.machine] * p.seconds }

// improve takes one step of Newton's method, from a task's dearest part to its cheapest.
func (l *loadPlan) improve(parts []part) {
	var from *part
	to := &parts[0]
	for i := range parts {
		p := &parts[i]
		if p.share > 0 && (from == nil || l.cost(p) > l.cost(from)) {
			from = p
		}
		if l.cost(p) < l.cost(to) {
			to = p
		}
	}
	gain := l.cost(from) - l.cost(to)
	if gain <= 0 {
		return
	}
	curvature := func(p *part) float64 { return 16 * l.cost(p) * p.seconds / (l.busy[p.machine] + l.loads[p.machine]) }
	share := min(gain/(curvature(from)+curvature(to)), from.share)
	from.share, to.share = from.share-share, to.share+share
	l.loads[from.machine] = max(l.loads[from.machine]-share*from.seconds, 0)
	l.loads[to.machine] += share * to.seconds
	l.reprice(from.machine)
	l.reprice(to.machine)
}

// describe shows how well it suits the plan that a machine runs a task.
func (l *loadPlan) describe(row *feature.Rows, task, machine int32) {
	var own *part
	parts, elsewhere, shortest := l.parts[task], math.Inf(1), math.Inf(1)
	for i := range parts {
		if p := &parts[i]; p.machine == machine {
			own = p
		} else {
			elsewhere, shortest = min(elsewhere, l.cost(p)), min(shortest, p.seconds)
		}
	}
	cost, duration, excess := float32(1), float32(1), float32(0)
	if len(parts) > 1 {
		cost, duration = feature.Contrast(elsewhere, l.cost(own)), feature.Contrast(shortest, own.seconds)
		excess = feature.Squash(max(l.cost(own)-elsewhere, 0)*l.perSecond, 0.01)
	}
	row.Add("planned_share", float32(own.share)).Squash("machine_price", l.prices[machine], 0.3)
	row.Add("price_elsewhere", cost).Add("price_excess", excess).Add("duration_elsewhere", duration)
	row.Flag("has_other_machines", len(parts) > 1)
}
