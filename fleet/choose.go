package fleet

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/replay"
)

// Result is what a search found.
type Result struct {
	// Front runs from the fastest plan to the cheapest.
	Front []*Point
	// Chosen is the cheapest plan that meets the deadline, or else the fastest within the budget. With no limit, it is the
	// fastest that costs at most 5% more than the cheapest, and no more than OneType. If no plan meets the limits, it is
	// the nearest. It may be off the front, since a faster plan may vary more, and a simpler one is preferred.
	Chosen *Point
	// OneType is the best fleet of one type that is rented throughout. It is nil if no type holds every task.
	OneType *Point
	// Needed, if Chosen is late, is the deadline that it would meet with the confidence.
	Needed float64
}

// Points returns the front with the chosen plan and the fleet of one type, from the fastest on.
func (r *Result) Points() []*Point {
	points := slices.Clone(r.Front)
	for _, p := range []*Point{r.Chosen, r.OneType} {
		if p != nil && !slices.Contains(points, p) {
			points = append(points, p)
		}
	}
	slices.SortStableFunc(points, byTime)
	return points
}

// result replays the most promising plans in full, and chooses among them. If the context ends, it leaves out the rest of
// the front.
func (s *search) result(interruptible context.Context) (r *Result, err error) {
	ctx := context.WithoutCancel(interruptible)
	layouts, err := s.finalists(ctx, s.allowed)
	if err != nil {
		return nil, err
	}
	if len(s.fixed) > 0 {
		fixed, err := s.finalists(ctx, s.fixed)
		if err != nil {
			return nil, err
		}
		layouts = append(layouts, fixed...)
	}
	needed := len(layouts)
	if !s.Brief {
		layouts = append(layouts, s.allowed.spaced()...)
	}
	for i, l := range layouts {
		if i >= needed && interruptible.Err() != nil {
			break
		}
		if _, err := s.pointOf(ctx, l); err != nil {
			return nil, err
		}
	}
	r = new(Result)
	r.OneType, err = s.bestOfOneType(ctx)
	if err != nil {
		return nil, err
	}
	allowed := slices.DeleteFunc(slices.Clone(s.points), func(p *Point) bool { return !s.mayChoose(p.layout) })
	r.Front = nonDominated(allowed)
	r.Chosen, err = s.best(ctx, allowed)
	if err != nil {
		return nil, err
	}
	s.prefer(r)
	if r.Chosen.Late {
		r.Needed, err = s.safeTime(ctx, r.Chosen.layout, s.trialOptions(), 0)
		r.Needed = max(r.Needed, r.Chosen.Time)
	}
	return r, err
}

// bestOfOneType returns nil if no type holds every task. An estimate rests on a few draws, so it also replays the fleets
// that the estimates cannot tell from the best one.
func (s *search) bestOfOneType(ctx context.Context) (*Point, error) {
	const mostRivals, unsure = 6, 1.02
	fixed := slices.DeleteFunc(slices.Clone(s.points), func(p *Point) bool { return !p.layout.isFixed() })
	if len(fixed) == 0 {
		return nil, nil
	}
	best, err := s.best(ctx, fixed)
	if err != nil || best.Late || s.Effort <= 0 || s.Rules.Deadline == 0 && s.Rules.Budget > 0 {
		return best, err
	}
	deadline := cmp.Or(s.Rules.Deadline, math.Inf(1))
	rivals := slices.DeleteFunc(s.fixedNear(goal{limit: deadline}), func(e estimate) bool { return e.Time > unsure*deadline })
	slices.SortStableFunc(rivals, func(a, b estimate) int { return cmp.Compare(a.Cost, b.Cost) })
	for tried := 0; len(rivals) > 0 && tried < mostRivals && rivals[0].Cost < unsure*best.Cost; rivals = rivals[1:] {
		if s.Rules.Deadline > 0 {
			safe, err := s.safeTimeOf(ctx, rivals[0].layout)
			if err != nil {
				return nil, err
			}
			if !replay.Within(safe, deadline) {
				continue
			}
		}
		tried++
		rival, err := s.pointOf(ctx, rivals[0].layout)
		if err != nil {
			return nil, err
		}
		if !rival.Late && rival.Cost < best.Cost {
			best = rival
		}
	}
	return best, nil
}

// fixedNear estimates the fleets of the few types that suit a goal best, with a few machines more or fewer.
func (s *search) fixedNear(g goal) (near []estimate) {
	const types, reach = 4, 2
	fixed := slices.DeleteFunc(slices.Clone(s.seen), func(e estimate) bool { return !e.isFixed() })
	for _, middle := range g.best(fixed, sameKinds, types) {
		kind := middle.rented()[0]
		for change := -reach; change <= reach; change++ {
			l := middle.clone()
			l.caps[kind] += change
			e, ok := s.players[0].estimate(l, s.draws, nil)
			if ok && !slices.ContainsFunc(near, func(other estimate) bool { return other.equal(e.layout) }) {
				near = append(near, e)
			}
		}
	}
	return near
}

// finalists returns the few plans of an archive that may be the best at the limits.
func (s *search) finalists(ctx context.Context, a archive) (layouts []layout, err error) {
	const most, unsure = 3, 1.03
	first := len(a) - 1 // and the others are the next faster ones
	switch {
	case s.Rules.Deadline > 0:
		safest, _, err := s.cheapestSafe(ctx, a)
		if err != nil {
			return nil, err
		}
		first = slices.IndexFunc(a, func(e estimate) bool { return e.equal(safest.layout) })
	case s.Rules.Budget > 0:
		// An estimate may be a little off the bill, so it takes plans from both sides of the budget.
		given := s.Rules.Budget
		for _, budget := range []float64{given * unsure, given, given / unsure, given / unsure / unsure} {
			if i := slices.IndexFunc(a, func(e estimate) bool { return replay.Within(e.Cost, budget) }); i >= 0 {
				layouts = append(layouts, a[i].layout)
			}
		}
		return append(layouts, a[first].layout), nil
	default:
		i := slices.IndexFunc(a, func(e estimate) bool { return e.Cost <= a[first].Cost*worthTheTime/1.01 })
		layouts = append(layouts, a[i].layout)
	}
	for i := first; i >= 0 && i > first-most; i-- {
		layouts = append(layouts, a[i].layout)
	}
	return layouts, nil
}

// worthTheTime is how much more than the cheapest a faster plan may cost, to be chosen when there is no limit.
const worthTheTime = 1.05

// spaced returns both ends of an archive, and some plans between them that are about equally far apart.
func (a archive) spaced() (layouts []layout) {
	const gaps, fastEnough = 11, 1.01
	// The very fastest plans may cost several times as much for a last second.
	for fastest := a[0].Time; len(a) > 1 && a[1].Time <= fastEnough*fastest; {
		a = a[1:]
	}
	along := func(e estimate) float64 { return math.Log(e.Time+tiny) - math.Log(e.penalizedCost()+tiny) }
	from, to := along(a[0]), along(a[len(a)-1])
	reached := -1.0
	for i, e := range a {
		mark := math.Floor((along(e) - from) / (to - from + tiny) * gaps)
		if mark > reached || i == len(a)-1 {
			layouts = append(layouts, e.layout)
			reached = mark
		}
	}
	return layouts
}

func nonDominated(points []*Point) (front []*Point) {
	for _, p := range slices.SortedStableFunc(slices.Values(points), byTime) {
		if len(front) == 0 || p.Cost < front[len(front)-1].Cost*(1-1e-9) {
			front = append(front, p)
		}
	}
	return front
}

// best returns the point that suits the limits best, or comes nearest to them. Those that are cheaper than it, and that
// were on time in their replays only by luck, are marked as late.
func (s *search) best(ctx context.Context, points []*Point) (*Point, error) {
	slices.SortStableFunc(points, byCost)
	if s.Rules.Deadline == 0 {
		affordable := slices.DeleteFunc(slices.Clone(points), func(p *Point) bool { return p.OverBudget || s.Rules.Budget == 0 })
		if len(affordable) == 0 {
			return points[0], nil
		}
		return slices.MinFunc(affordable, byTime), nil
	}
	for _, p := range points {
		if p.Late {
			continue
		}
		safe, err := s.safeTimeOf(ctx, p.layout)
		p.Late = !replay.Within(safe, s.Rules.Deadline)
		if err != nil || !p.Late {
			return p, err
		}
	}
	return slices.MinFunc(points, func(a, b *Point) int { return cmp.Compare(a.Spread.Time.P95, b.Spread.Time.P95) }), nil
}

// prefer lets the fleet of one type take the chosen plan's place if it is as good. With no limit, it lets a faster plan
// do so that costs little more.
func (s *search) prefer(r *Result) {
	const asGood = 1.01
	simple := r.OneType
	if simple != nil && (!s.mayChoose(simple.layout) || !simple.Meets()) {
		simple = nil
	}
	switch {
	case s.Rules.Deadline == 0 && s.Rules.Budget == 0:
		most := worthTheTime * r.Chosen.Cost
		if r.OneType != nil {
			most = max(min(most, r.OneType.Cost), r.Chosen.Cost)
		}
		r.Chosen = r.Front[slices.IndexFunc(r.Front, func(p *Point) bool { return replay.Within(p.Cost, most) })]
	case simple == nil:
	case s.Rules.Deadline > 0 && simple.Cost <= asGood*r.Chosen.Cost:
		r.Chosen = simple
	case s.Rules.Deadline == 0 && simple.Time <= asGood*r.Chosen.Time && simple.Cost <= asGood*r.Chosen.Cost:
		r.Chosen = simple
	}
}
