package search

import (
	"math"
	"math/rand/v2"
	"slices"
)

// variation is one chromosome that is being changed.
type variation struct {
	*Decisions
	*chromosome
	rng *rand.Rand
}

// operator changes a chromosome, and reports whether it could.
type operator struct {
	share   float64
	applies func(*Decisions) bool
	apply   func(variation) bool
}

func hasOrder(d *Decisions) bool  { return d.ordered }
func hasChoice(d *Decisions) bool { return d.optional && !d.exclusive }
func hasBoth(d *Decisions) bool   { return hasOrder(d) && hasChoice(d) }
func hasRoute(d *Decisions) bool  { return d.exclusive }

// The shares were chosen on generated shops, assignments and tours.
var operators = []operator{
	{2, hasOrder, variation.shiftStep},
	{2, hasBoth, variation.passRival},
	{1, hasOrder, variation.shiftChain},
	{0.7, hasOrder, variation.swapSteps},
	{0.7, hasOrder, variation.deviateOnce},
	{0.2, hasOrder, variation.reverseSteps},
	{4, hasChoice, variation.redrawOption},
	{1, hasChoice, variation.swapOptions},
	{0.5, hasChoice, variation.spreadOption},
	{1, hasBoth, variation.shiftAndRedraw},
	{3, hasRoute, variation.reverseOptions},
	{2, hasRoute, variation.shiftOption},
	{1, hasRoute, variation.swapOptions},
	{1, hasRoute, variation.redrawOption},
}

// mutate applies one operator, and then each further one with a fixed chance.
func (d *Decisions) mutate(s *chromosome, rng *rand.Rand) {
	const tries, againShare = 32, 0.2
	v := variation{d, s, rng}
	for try := 0; try < tries && len(s.genes) > 0; try++ {
		if v.draw()(v) && rng.Float64() >= againShare {
			return
		}
	}
}

// draw returns one of the operators that apply, by their shares.
func (v variation) draw() func(variation) bool {
	apply := variation.redrawOption
	sum := 0.0
	for _, o := range operators {
		if !o.applies(v.Decisions) {
			continue
		}
		sum += o.share
		if v.rng.Float64()*sum < o.share {
			apply = o.apply
		}
	}
	return apply
}

func (v variation) anyGene() int { return v.rng.IntN(len(v.genes)) }

// distance draws a signed number of steps. Each order of magnitude is as likely, since nothing is known of the problem.
func (v variation) distance() int {
	distance := int(math.Pow(float64(len(v.genes)+1), v.rng.Float64()))
	return distance * (2*v.rng.IntN(2) - 1)
}

// pair draws the indices of two genes, mostly near each other. They may be equal.
func (v variation) pair() (from, to int) {
	from = v.anyGene()
	return from, min(max(from+v.distance(), 0), len(v.genes)-1)
}

// anyPair draws the indices of two genes, with the lower first.
func (v variation) anyPair() (low, high int) {
	a, b := v.anyGene(), v.anyGene()
	return min(a, b), max(a, b)
}

// shift moves a gene just past another. Later genes of its node are pushed along, since they cannot overtake it.
func (v variation) shift(from, to int) bool {
	v.genes[from].priority = v.genes[to].priority + math.Copysign(0.5, float64(to-from))
	return from != to
}

func (v variation) shiftStep() bool { return v.shift(v.pair()) }

// passRival moves a step past one of the nearest that take the same option. Where options are machines, most other
// shifts change nothing.
func (v variation) passRival() bool {
	const stopShare = 0.6
	from := v.anyGene()
	direction := 2*v.rng.IntN(2) - 1
	for to := from + direction; to >= 0 && to < len(v.genes); to += direction {
		if v.genes[to].Option == v.genes[from].Option && v.rng.Float64() < stopShare {
			return v.shift(from, to)
		}
	}
	return false
}

func (v variation) shiftAndRedraw() bool {
	from, to := v.pair()
	v.genes[from].redraw = true
	v.shift(from, to)
	return true
}

// shiftChain moves a chain's steps by one distance: all of them, or those before or after one.
func (v variation) shiftChain() bool {
	at := v.anyGene()
	distance := float64(v.distance())
	part := v.genes
	switch {
	case v.rng.IntN(2) == 0:
	case distance < 0:
		part = v.genes[:at+1]
	default:
		part = v.genes[at:]
	}
	chain := v.chainOf(v.genes[at].Node)
	for i := range part {
		if v.chainOf(part[i].Node) == chain {
			part[i].priority += distance + math.Copysign(0.5, distance)
		}
	}
	return true
}

func (v variation) swapSteps() bool {
	from, to := v.pair()
	a, b := &v.genes[from], &v.genes[to]
	a.priority, b.priority = b.priority, a.priority
	return a.Node != b.Node
}

func (v variation) reverseSteps() bool {
	low, high := v.anyPair()
	for i := low; i <= high; i++ {
		v.genes[i].priority = float64(low + high - i)
	}
	return low < high
}

// deviateOnce can also take a candidate that the solution left out.
func (v variation) deviateOnce() bool {
	v.deviation = v.anyGene()
	return true
}

// redrawOption passes over a node that is known to have no choice.
func (v variation) redrawOption() bool {
	c := &v.genes[v.anyGene()]
	c.redraw = int(c.Node) >= len(v.offered) || len(v.offered[c.Node]) != 1
	return c.redraw
}

// swapOptions keeps the number of times that each option is taken.
func (v variation) swapOptions() bool {
	low, high := v.anyPair()
	a, b := &v.genes[low], &v.genes[high]
	if a.Option == b.Option || !v.exclusive && (!v.mayTake(a.Node, b.Option) || !v.mayTake(b.Node, a.Option)) {
		return false
	}
	a.Option, b.Option = b.Option, a.Option
	return true
}

// spreadOption gives one step's option to a whole chain, or to all the steps that share another option.
func (v variation) spreadOption() (changed bool) {
	option := v.genes[v.anyGene()].Option
	other := v.genes[v.anyGene()].Step
	byChain := v.rng.IntN(2) == 0
	for i := range v.genes {
		c := &v.genes[i]
		alike := c.Option == other.Option
		if byChain {
			alike = v.chainOf(c.Node) == v.chainOf(other.Node)
		}
		if alike && c.Option != option && v.mayTake(c.Node, option) {
			c.Option = option
			changed = true
		}
	}
	return changed
}

// rearrange changes the order of the options along a stretch of one chain, and leaves the nodes where they are.
func (v variation) rearrange(change func(options []int32)) bool {
	low, high := v.anyPair()
	var stretch []*gene
	var options []int32
	for i := low; i <= high; i++ {
		if v.chainOf(v.genes[i].Node) == v.chainOf(v.genes[low].Node) {
			stretch = append(stretch, &v.genes[i])
			options = append(options, v.genes[i].Option)
		}
	}
	change(options)
	for i, c := range stretch {
		c.Option = options[i]
	}
	return len(stretch) > 1
}

func (v variation) reverseOptions() bool { return v.rearrange(slices.Reverse) }

func (v variation) shiftOption() bool {
	return v.rearrange(func(options []int32) {
		cut := 1
		if v.rng.IntN(2) == 0 {
			cut = len(options) - 1
		}
		copy(options, slices.Concat(options[cut:], options[:cut]))
	})
}
