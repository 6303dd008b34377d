package place

import (
	"cmp"
	"context"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/solve"
)

// Fleet is a schedule, and what [Options.Engine] would do with its machines and routes.
type Fleet struct {
	Schedule
	Run EngineRun
}

// fleetMethod names a schedule that follows an engine's run on a fleet that was searched for.
var fleetMethod = solve.Method{Name: "fleet", Search: true}

// played is a fleet, and an engine's totals with it.
type played struct {
	fleet
	envs.Objectives
	from *solve.Solution // the solution whose machines and routes it has, or nil
}

// fleetSearch is the search for fleets.
type fleetSearch struct {
	*placing
	solver *solve.Solver
}

// findFleets plays the engine on the front's fleets, and anneals the best of them if there is a search at the limit.
func (p *placing) findFleets(ctx context.Context, solver *solve.Solver) error {
	s := &fleetSearch{p, solver}
	whole, start := context.WithoutCancel(ctx), s.solver.Begin(solve.LimitSearch)
	all, err := s.frontFleets(whole)
	if err == nil {
		err = s.keepFleets(whole, all)
	}
	if err != nil || !s.solver.SearchesAtLimits() {
		return err
	}
	const walks = 8
	slices.SortStableFunc(all, func(a, b played) int {
		return cmp.Compare(s.fleetScore(a.Objectives), s.fleetScore(b.Objectives))
	})
	passed := make([][]played, walks)
	interrupted := parallel.Each(ctx, parallel.Workers(s.Threads), walks, func(ctx context.Context, _, i int) error {
		passed[i] = s.newFleetWalk(i, walks, start).walk(ctx, all[i*i%len(all)])
		return ctx.Err()
	})
	return cmp.Or(s.keepFleets(whole, slices.Concat(all, slices.Concat(passed...))), interrupted)
}

// keepFleets makes the best of some fleets the result's, and lets them contend to be the safest.
func (s *fleetSearch) keepFleets(ctx context.Context, all []played) error {
	var best []contender
	s.result.Fleets = nil
	for _, p := range bestFleets(all) {
		f, err := s.solutionOf(p)
		if err != nil {
			return err
		}
		plan, err := s.plan(ctx, f)
		if err != nil {
			return err
		}
		run, err := plan.OnEngine(*s.Engine)
		if err != nil {
			return err
		}
		best, s.result.Fleets = append(best, contender{f, run.Objectives}), append(s.result.Fleets, Fleet{plan.Schedule, run})
	}
	if s.Confidence == 0 {
		return nil
	}
	return s.chooseSafest(ctx, best)
}

func (s *fleetSearch) frontFleets(ctx context.Context) ([]played, error) {
	front := nonDominated(s.solver.Found, func(f solve.Solution) envs.Objectives { return f.Objectives })
	all := make([]played, len(front))
	return all, parallel.Each(ctx, parallel.Workers(s.Threads), len(front), func(ctx context.Context, _, i int) error {
		plan, err := s.plan(ctx, front[i])
		if err != nil {
			return err
		}
		all[i], err = s.play(plan.fleet())
		all[i].from = &front[i]
		return err
	})
}

func bestFleets(all []played) []played {
	return nonDominated(all, func(p played) envs.Objectives { return p.Objectives })
}

// nonDominated returns the items that no other dominates, from the fastest on. Of equal ones it keeps the first.
func nonDominated[T solve.Solution | played](items []T, totals func(T) envs.Objectives) (kept []T) {
	points := make([]envs.Objectives, len(items))
	for i, item := range items {
		points[i] = pareto.Rounded(totals(item))
	}
	for _, point := range pareto.NonDominated(points) {
		kept = append(kept, items[slices.Index(points, point)])
	}
	return kept
}

func (s *fleetSearch) play(f fleet) (played, error) {
	totals, err := f.totals(s.result.Workflow.Workflow(), s.result.Workflow.Rules(), *s.Engine)
	return played{fleet: f, Objectives: totals}, err
}

// solutionOf gives a fleet that was searched for a timetable, with the devices and the order of the engine's run.
func (s *fleetSearch) solutionOf(p played) (solve.Solution, error) {
	if p.from != nil {
		return *p.from, nil
	}
	in := s.result.Workflow
	devices, slots, err := p.play(in.Workflow(), in.Rules(), *s.Engine)
	if err != nil {
		return solve.Solution{}, err
	}
	solution := envs.Solution{Choices: devices, Order: slices.Clone(in.Ranked())}
	slices.SortStableFunc(solution.Order, func(a, b int32) int { return cmp.Compare(slots[a].Start, slots[b].Start) })
	in.Decoder()(&solution)
	return solve.Solution{Solution: solution, Method: fleetMethod}, nil
}

// fleetScore is the logarithm of what the limit leaves to be made least, with a price on passing the limit.
func (s *fleetSearch) fleetScore(o envs.Objectives) float64 {
	const tieBreak, excess, tiny = 0.01, 4, 1e-12
	goal, limited, limit := o.Cost, o.Time, s.aim()
	if s.Deadline == 0 {
		goal, limited, limit = o.Time, o.Cost, *s.Budget
	}
	over := math.Log((limited + tiny) / (limit + tiny))
	return math.Log(goal+tiny) + tieBreak*over + excess*max(over, 0)
}

// fleetWalk is simulated annealing on the machines to rent and on the groups' routes.
type fleetWalk struct {
	*fleetSearch
	rng    *rand.Rand
	kinds  []string // of each device
	groups []string
	moves  int
	until  time.Time // unless it is zero, it ends the walk in place of the moves
}

func (s *fleetSearch) newFleetWalk(index, walks int, began time.Time) *fleetWalk {
	const work, fewest, most = 1_500_000, 8, 1500
	data := s.result.Workflow.Workflow()
	w := &fleetWalk{fleetSearch: s, rng: parallel.EvaluationStream.Rand(s.Seed, index, -4)}
	w.moves = min(max(work/(len(data.Tasks)+len(data.Dependencies))/walks, fewest), most)
	if s.Moves != solve.Auto {
		w.moves = min(w.moves, s.Moves/walks)
	}
	if s.solver.LimitSeconds > 0 {
		turns := (walks-1)/parallel.Workers(s.Threads) + 1
		share := float64(index/parallel.Workers(s.Threads)+1) / float64(turns)
		w.until = began.Add(time.Duration(share * s.solver.LimitSeconds * float64(time.Second)))
	}
	for _, d := range data.Devices {
		w.kinds = append(w.kinds, d.Kind())
	}
	for _, task := range data.Tasks {
		w.groups = append(w.groups, task.GroupName()) // so a large group is drawn more often
	}
	return w
}

// walk returns the best fleets that it passes.
func (w *fleetWalk) walk(ctx context.Context, now played) (passed []played) {
	const firstTemperature, cooling = 0.05, 0.05
	for move, began := 0, time.Now(); ctx.Err() == nil; move++ {
		progress := float64(move+1) / float64(w.moves+1)
		if !w.until.IsZero() {
			progress = time.Since(began).Seconds() / max(w.until.Sub(began), 1).Seconds()
		}
		if progress >= 1 {
			break
		}
		next, err := w.play(w.neighbour(now.fleet))
		if err != nil { // some task has nowhere to run
			continue
		}
		passed = bestFleets(append(passed, next))
		leeway := firstTemperature * math.Pow(cooling, progress) * w.rng.ExpFloat64()
		if w.fleetScore(next.Objectives) <= w.fleetScore(now.Objectives)+leeway {
			now = next
		}
	}
	return passed
}

func (w *fleetWalk) neighbour(f fleet) fleet {
	f = fleet{slices.Clone(f.devices), maps.Clone(f.routing)}
	group, kind := w.groups[w.rng.IntN(len(w.groups))], w.kinds[f.devices[w.rng.IntN(len(f.devices))]]
	switch w.rng.IntN(8) {
	case 0, 1:
		w.release(&f)
	case 2:
		w.rent(&f)
	case 3:
		w.rent(&f)
		w.release(&f)
	case 4:
		f.routing[group] = []string{kind}
	case 5:
		delete(f.routing, group) // it may then go anywhere
	case 6: // some groups leave a kind
		for _, group := range slices.Sorted(maps.Keys(f.routing)) {
			if len(f.routing[group]) > 1 && w.rng.IntN(2) == 0 {
				f.routing[group] = without(f.routing[group], kind)
			}
		}
	default:
		f.routing[group] = append(without(f.routing[group], kind), kind)
	}
	return f
}

func without(kinds []string, kind string) []string {
	return slices.DeleteFunc(slices.Clone(kinds), func(other string) bool { return other == kind })
}

// release gives up a machine. A group that has no other of its kinds may then go anywhere.
func (w *fleetWalk) release(f *fleet) {
	if len(f.devices) == 1 {
		return
	}
	i := w.rng.IntN(len(f.devices))
	kind := w.kinds[f.devices[i]]
	f.devices = slices.Delete(f.devices, i, i+1)
	if slices.ContainsFunc(f.devices, func(d int32) bool { return w.kinds[d] == kind }) {
		return
	}
	for group, kinds := range f.routing {
		if f.routing[group] = without(kinds, kind); len(f.routing[group]) == 0 {
			delete(f.routing, group)
		}
	}
}

// rent adds a machine. If its kind is new, that is opened to the groups that use another.
func (w *fleetWalk) rent(f *fleet) {
	device := w.rng.Int32N(int32(len(w.kinds)))
	i, rented := slices.BinarySearch(f.devices, device)
	if rented {
		return
	}
	kind, like := w.kinds[device], w.kinds[f.devices[w.rng.IntN(len(f.devices))]]
	if !slices.ContainsFunc(f.devices, func(d int32) bool { return w.kinds[d] == kind }) {
		for group, kinds := range f.routing {
			if slices.Contains(kinds, like) {
				f.routing[group] = append(without(kinds, kind), kind)
			}
		}
	}
	f.devices = slices.Insert(f.devices, i, device)
}
