package fleet

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/replay"
)

// estimate is a layout, and the means of its runs on a few draws. One run would not do: a small change of runtimes
// reorders an engine's tasks, and a search would find the layouts that are lucky in that run.
type estimate struct {
	layout
	envs.Objectives
	first envs.Objectives // on the first draw alone
}

// kindPenalty is the share of the cost that one more kind of machine must save, since someone has to set it up.
const kindPenalty = 0.004

// penalizedCost adds the penalty for each kind after the first.
func (e *estimate) penalizedCost() float64 {
	return e.Cost * (1 + kindPenalty*float64(len(e.rented())-1))
}

// draws are the factors of the runtimes that all the estimates of a search share.
type draws struct {
	factors [][]float64
	seed    uint64
}

// newDraws makes pairs that err in opposite ways, and more of them for a small workflow, in which less averages out.
func (p *Problem) newDraws(seed uint64) draws {
	const fewest, most, taskRuns, stream = 2, 8, 1600, -5
	if p.Rules.Certain() {
		return draws{factors: [][]float64{nil}}
	}
	tasks := len(p.Workflow.Tasks)
	pairs := min(max(taskRuns/tasks, fewest), most)
	if p.Rules.interruptions() > 0 {
		pairs *= 2
	}
	d := draws{seed: seed}
	rng := parallel.EvaluationStream.Rand(seed, 0, stream)
	for range pairs {
		factors := make([]float64, tasks)
		replay.DrawFactors(factors, p.Rules.Noise, rng)
		opposite := make([]float64, tasks)
		for t, factor := range factors {
			opposite[t] = 2 - factor
		}
		d.factors = append(d.factors, factors, opposite)
	}
	return d
}

// estimate settles a layout, plays it and trims it. It fails if the layout breaks a rule, or if worthMore, unless that
// is nil, says no to the first draw's totals.
func (p *player) estimate(l layout, d draws, worthMore func(envs.Objectives) bool) (e estimate, ok bool) {
	if !p.settle(l) || p.use(l) != nil {
		return e, false
	}
	e.layout = l
	for i, factors := range d.factors {
		totals := p.play(factors, rand.New(rand.NewPCG(d.seed, uint64(i))))
		if i == 0 {
			e.first = totals
		}
		if math.IsInf(totals.Time, 1) || i == 0 && worthMore != nil && !worthMore(totals) {
			return e, false
		}
		e.Time += totals.Time / float64(len(d.factors))
		e.Cost += totals.Cost / float64(len(d.factors))
	}
	if p.trim(l) && l.renting == replay.Throughout { // the unused machines were paid for
		return p.estimate(l, d, nil)
	}
	return e, true
}

// archive holds the estimates that no other beats in both time and penalized cost, from the fastest on.
type archive []estimate

func (a archive) with(more ...estimate) (kept archive) {
	all := slices.Concat(a, more)
	slices.SortStableFunc(all, func(x, y estimate) int {
		return cmp.Or(cmp.Compare(x.Time, y.Time), cmp.Compare(x.penalizedCost(), y.penalizedCost()))
	})
	least := math.Inf(1)
	for _, e := range all {
		if cost := e.penalizedCost(); cost < least {
			kept = append(kept, e)
			least = cost
		}
	}
	return kept
}

// goal is what a walk makes least: the cost within a time or, if quick is set, the time within a cost.
type goal struct {
	quick bool
	limit float64 // may be infinite
}

// score is the logarithm of what is to be least, with a price on passing the limit.
func (g goal) score(time, cost float64) float64 {
	const tieBreak, excess = 0.01, 4
	least, limited := math.Log(cost+tiny), math.Log(time+tiny)
	if g.quick {
		least, limited = limited, least
	}
	return least + tieBreak*limited + excess*max(limited-math.Log(g.limit+tiny), 0)
}

func (g goal) of(e estimate) float64 { return g.score(e.Time, e.penalizedCost()) }

// likeness reports whether a search needs only one of two layouts.
type likeness func(a, b layout) bool

func sameKinds(a, b layout) bool {
	return a.renting == b.renting && slices.Equal(a.rented(), b.rented())
}

func sameBreadth(a, b layout) bool { return a.breadth() == b.breadth() }

// best returns at most some estimates, the best first, of which no two are alike.
func (g goal) best(all []estimate, alike likeness, count int) (best []estimate) {
	all = slices.Clone(all)
	slices.SortStableFunc(all, func(a, b estimate) int { return cmp.Compare(g.of(a), g.of(b)) })
	for _, e := range all {
		if len(best) < count && !slices.ContainsFunc(best, func(other estimate) bool { return alike(other.layout, e.layout) }) {
			best = append(best, e)
		}
	}
	return best
}
