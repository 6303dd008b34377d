package search

import (
	"math"
	"math/rand/v2"
	"slices"
)

// variation is one script that is being changed.
type variation struct {
	*Decisions
	*script
	rng *rand.Rand
}

// operator changes a script, and reports whether it could.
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
	{0.7, hasOrder, variation.swerveOnce},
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
func (d *Decisions) mutate(s *script, rng *rand.Rand) {
	const tries, againShare = 32, 0.2
	v := variation{d, s, rng}
	for try := 0; try < tries && len(s.cues) > 0; try++ {
		if v.draw()(v) && rng.Float64() >= againShare {
			return
		}
	}
}

// draw returns one of the operators that apply, by their shares.
func (v variation) draw() func(variation) bool {
	apply, sum := variation.redrawOption, 0.0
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

func (v variation) anyCue() int { return v.rng.IntN(len(v.cues)) }

// distance draws a signed number of steps. Each order of magnitude is as likely, since nothing is known of the problem.
func (v variation) distance() int {
	distance := int(math.Pow(float64(len(v.cues)+1), v.rng.Float64()))
	return distance * (2*v.rng.IntN(2) - 1)
}

// pair draws the indices of two cues, mostly near each other. They may be equal.
func (v variation) pair() (from, to int) {
	from = v.anyCue()
	return from, min(max(from+v.distance(), 0), len(v.cues)-1)
}

// anyPair draws the indices of two cues, with the lower first.
func (v variation) anyPair() (low, high int) {
	a, b := v.anyCue(), v.anyCue()
	return min(a, b), max(a, b)
}

// shift moves a cue just past another. Later cues of its node are pushed along, since they cannot overtake it.
func (v variation) shift(from, to int) bool {
	v.cues[from].priority = v.cues[to].priority + math.Copysign(0.5, float64(to-from))
	return from != to
}

func (v variation) shiftStep() bool { return v.shift(v.pair()) }

// passRival moves a step past one of the nearest that take the same option. Where options are machines, most other
// shifts change nothing.
func (v variation) passRival() bool {
	const stopShare = 0.6
	from, direction := v.anyCue(), 2*v.rng.IntN(2)-1
	for to := from + direction; to >= 0 && to < len(v.cues); to += direction {
		if v.cues[to].Option == v.cues[from].Option && v.rng.Float64() < stopShare {
			return v.shift(from, to)
		}
	}
	return false
}

func (v variation) shiftAndRedraw() bool {
	from, to := v.pair()
	v.cues[from].redraw = true
	v.shift(from, to)
	return true
}

// shiftChain moves a chain's steps by one distance: all of them, or those before or after one.
func (v variation) shiftChain() bool {
	at, distance := v.anyCue(), float64(v.distance())
	part := v.cues
	switch {
	case v.rng.IntN(2) == 0:
	case distance < 0:
		part = v.cues[:at+1]
	default:
		part = v.cues[at:]
	}
	chain := v.chainOf(v.cues[at].Node)
	for i := range part {
		if v.chainOf(part[i].Node) == chain {
			part[i].priority += distance + math.Copysign(0.5, distance)
		}
	}
	return true
}

func (v variation) swapSteps() bool {
	from, to := v.pair()
	a, b := &v.cues[from], &v.cues[to]
	a.priority, b.priority = b.priority, a.priority
	return a.Node != b.Node
}

func (v variation) reverseSteps() bool {
	low, high := v.anyPair()
	for i := low; i <= high; i++ {
		v.cues[i].priority = float64(low + high - i)
	}
	return low < high
}

// swerveOnce can also take a candidate that the solution left out.
func (v variation) swerveOnce() bool {
	v.swerve = v.anyCue()
	return true
}

// redrawOption passes over a node that is known to have no choice.
func (v variation) redrawOption() bool {
	c := &v.cues[v.anyCue()]
	c.redraw = int(c.Node) >= len(v.offered) || len(v.offered[c.Node]) != 1
	return c.redraw
}

// swapOptions keeps the number of times that each option is taken.
func (v variation) swapOptions() bool {
	low, high := v.anyPair()
	a, b := &v.cues[low], &v.cues[high]
	if a.Option == b.Option || !v.exclusive && (!v.mayTake(a.Node, b.Option) || !v.mayTake(b.Node, a.Option)) {
		return false
	}
	a.Option, b.Option = b.Option, a.Option
	return true
}

// spreadOption gives one step's option to a whole chain, or to all the steps that share another option.
func (v variation) spreadOption() (changed bool) {
	option, other := v.cues[v.anyCue()].Option, v.cues[v.anyCue()].Step
	byChain := v.rng.IntN(2) == 0
	for i := range v.cues {
		c := &v.cues[i]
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
	var stretch []*cue
	var options []int32
	for i := low; i <= high; i++ {
		if v.chainOf(v.cues[i].Node) == v.chainOf(v.cues[low].Node) {
			stretch = append(stretch, &v.cues[i])
			options = append(options, v.cues[i].Option)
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

// cross gives some of a script's cues the priorities and options of their counterparts in another: those of some chains,
// or all from some step on. It reports whether that made a difference.
func (d *Decisions) cross(s, other *script, rng *rand.Rand) (differs bool) {
	if d.exclusive {
		return crossRoutes(s, other, rng)
	}
	const byChainShare, optionsShare = 0.7, 0.2
	cut, byChain := rng.IntN(max(len(s.cues), 1)), rng.Float64() < byChainShare
	optionsOnly := rng.Float64() < optionsShare
	taken := map[int32]bool{} // by chain
	other.link()
	for i := range s.cues {
		c := &s.cues[i]
		counterpart := other.take(c.Node)
		chain := d.chainOf(c.Node)
		if _, drawn := taken[chain]; !drawn {
			taken[chain] = rng.IntN(2) == 0
		}
		if counterpart < 0 || (byChain && !taken[chain]) || (!byChain && i < cut) {
			continue
		}
		theirs := other.cues[counterpart]
		differs = differs || theirs.Option != c.Option || (!optionsOnly && theirs.priority != c.priority)
		c.Option = theirs.Option
		switch {
		case optionsOnly:
		case byChain:
			c.priority = theirs.priority + 0.25
		default:
			c.priority = theirs.priority + float64(len(s.cues))
		}
	}
	return differs
}

// crossRoutes puts a stretch of the options in the order that another script has.
func crossRoutes(s, other *script, rng *rand.Rand) (differs bool) {
	a, b := rng.IntN(len(s.cues)+1), rng.IntN(len(s.cues)+1)
	low, high := min(a, b), max(a, b)
	places := map[int32]int{}
	for i, c := range other.cues {
		places[c.Option] = i
	}
	var options []int32
	for _, c := range s.cues[low:high] {
		options = append(options, c.Option)
	}
	slices.SortStableFunc(options, func(a, b int32) int { return places[a] - places[b] })
	for i, option := range options {
		differs = differs || s.cues[low+i].Option != option
		s.cues[low+i].Option = option
	}
	return differs
}
