package fleet

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
)

// walk is simulated annealing on a layout's caps and routes.
type walk struct {
	goal
	from estimate
	// fixed keeps it to fleets of one type that are rented throughout.
	fixed bool
	// effort is its length, as a share of the usual one.
	effort float64
}

// walker takes a walk.
type walker struct {
	walk
	*player
	rng *rand.Rand
}

// take returns the best estimates that it passes. It ends after some moves or some steps of the simulator.
func (w *walker) take(ctx context.Context, d draws, steps float64) (passed archive) {
	const mostMoves, firstTemperature, cooling, luck = 2500, 0.03, 0.05, 0.04
	now := w.from
	w.steps = 0
	for move := 0; ctx.Err() == nil; move++ {
		progress := max(float64(move)/mostMoves, float64(w.steps)/steps) / w.effort
		if progress >= 1 {
			break
		}
		l := w.neighbour(now.layout)
		if !w.settle(l) || l.equal(now.layout) {
			continue
		}
		leeway := firstTemperature * math.Pow(cooling, progress) * w.rng.ExpFloat64()
		bar := w.score(now.first.Time, now.first.Cost) + leeway + luck
		next, ok := w.estimate(l, d, func(o envs.Objectives) bool { return w.score(o.Time, o.Cost) <= bar })
		if !ok {
			continue
		}
		passed = passed.with(next)
		if w.of(next) <= w.of(now)+leeway {
			now = next
		}
	}
	return passed
}

func (w *walker) neighbour(from layout) layout {
	l := from.clone()
	rented := l.rented()
	kind := rented[w.rng.IntN(len(rented))]
	other := rented[w.rng.IntN(len(rented))]
	moves := 12
	if w.fixed {
		moves = 5
	}
	switch w.rng.IntN(moves) {
	case 0, 1:
		w.resize(l, kind)
	case 2, 3, 4:
		w.replace(l, kind)
	case 5, 6: // a process finds a kind of its own, and others may follow
		process := w.heavyProcess(l)
		w.open(l, process, w.cheapKind(process))
	case 7, 8:
		w.send(l, w.heavyProcess(l), kind)
	case 9: // one kind takes over another's work, or a part of it
		share := []float64{1, 1, 0.5}[w.rng.IntN(3)]
		for _, process := range l.routedTo(other) {
			if w.rng.Float64() < share {
				w.send(l, process, kind)
			}
		}
		l.caps[kind] += w.rng.IntN(2)
	case 10:
		w.resize(l, kind)
		w.resize(l, other)
	default:
		w.relist(l, w.heavyProcess(l), kind)
	}
	if !w.fixed {
		l.renting = w.Rules.Way()
	}
	return l
}

// resize changes a cap by a machine, or by up to a quarter.
func (w *walker) resize(l layout, kind int) {
	step := 1 + w.rng.IntN(max(l.caps[kind]/4, 1))
	l.caps[kind] += step * (2*w.rng.IntN(2) - 1)
}

// replace gives a kind's processes to another, with machines for about as much of their work.
func (w *walker) replace(l layout, kind int) {
	processes := l.routedTo(kind)
	processes = slices.DeleteFunc(processes, func(i int) bool { return !w.processes[i].fits(kind) })
	next := w.cheapKind(processes...)
	if next == kind || len(processes) == 0 {
		return
	}
	room := w.packedCost(next, processes...) / w.rate(next) / (w.packedCost(kind, processes...) / w.rate(kind))
	if math.IsInf(room, 1) {
		return
	}
	l.caps[next] += int(min(room*float64(l.caps[kind]), maxCap) + w.rng.Float64())
	for _, process := range processes {
		route := without(l.routes[process], next)
		route[slices.Index(route, kind)] = next
		l.routes[process] = route
	}
}

// cheapKind draws a kind that holds some processes, the likelier the less they cost on it. It need not hold them if none
// does.
func (w *walker) cheapKind(processes ...int) int {
	const spread = 0.15
	best := 0
	least := math.Inf(1)
	for kind := range w.kinds {
		if cost := math.Log(w.packedCost(kind, processes...)) + spread*math.Log(w.rng.ExpFloat64()); cost < least {
			best = kind
			least = cost
		}
	}
	return best
}

// heavyProcess draws one, the likelier the more it costs.
func (w *walker) heavyProcess(l layout) int {
	best := 0
	least := math.Inf(1)
	for i, route := range l.routes {
		if turn := w.rng.ExpFloat64() / math.Sqrt(min(w.packedCost(route[0], i), math.MaxFloat32)); turn < least {
			best = i
			least = turn
		}
	}
	return best
}

// send routes a process to one kind alone, if that holds it.
func (w *walker) send(l layout, process, kind int) {
	if w.processes[process].fits(kind) {
		l.routes[process] = []int{kind}
	}
}

// open sends a process to a kind. By chance it also sends those that are cheaper there, or all that fit. The caps follow
// the work.
func (w *walker) open(l layout, process, kind int) {
	before := w.loads(l)
	company := w.rng.IntN(3)
	for i, route := range l.routes {
		cheaper := w.packedCost(kind, i) < w.packedCost(route[0], i)
		if i == process || company == 1 && cheaper || company == 2 {
			w.send(l, i, kind)
		}
	}
	// pace is the most seconds of work that a machine has had.
	pace := tiny
	for k, load := range before {
		pace = max(pace, load/float64(max(l.caps[k], 1)))
	}
	for k, load := range w.loads(l) {
		gained := (load - before[k]) / pace
		if gained > 0 {
			gained *= 1 + w.rng.ExpFloat64()
		}
		l.caps[k] += int(math.Round(min(gained, maxCap)))
	}
}

// loads returns the seconds of each kind's machines that the processes which prefer it fill.
func (w *walker) loads(l layout) []float64 {
	loads := make([]float64, len(w.kinds))
	for i, route := range l.routes {
		if w.processes[i].fits(route[0]) {
			loads[route[0]] += w.processes[i].packed[route[0]]
		}
	}
	return loads
}

// relist adds a kind to a process's route, or takes it away. Where routes have one kind, it moves the process.
func (w *walker) relist(l layout, process, kind int) {
	route := l.routes[process]
	switch {
	case !w.usesLists():
		w.send(l, process, kind)
	case slices.Contains(route, kind) && len(route) > 1:
		l.routes[process] = without(route, kind)
	case !slices.Contains(route, kind) && w.processes[process].fits(kind):
		l.routes[process] = slices.Insert(slices.Clone(route), w.rng.IntN(len(route)+1), kind)
	}
}

func without(route []int, kind int) []int {
	return slices.DeleteFunc(slices.Clone(route), func(other int) bool { return other == kind })
}
