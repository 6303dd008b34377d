package traces

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/ppotrain/ppotrain/envs/cluster/internal/delaunay"
)

// Placement is a job's number of GPUs on each node.
type Placement []int

// Packed returns the placement that fills one node after another.
func Packed(gpus, perNode int) (p Placement) {
	for ; gpus > 0; gpus -= perNode {
		p = append(p, min(gpus, perNode))
	}
	return p
}

// GPUs returns the total.
func (p Placement) GPUs() (total int) {
	for _, count := range p {
		total += count
	}
	return total
}

// nodes counts those in use.
func (p Placement) nodes() (used int) {
	for _, count := range p {
		if count > 0 {
			used++
		}
	}
	return used
}

// rotation returns the smallest rotation of the nodes in use, as digits.
func (p Placement) rotation() string {
	digits := make([]byte, 0, 32)
	for _, count := range p {
		if count > 0 {
			digits = append(digits, byte('0'+min(count, 10))) // ten or more match no measurement
		}
	}
	twice := string(append(digits, digits...))
	smallest := twice[:len(digits)]
	for start := range digits {
		smallest = min(smallest, twice[start:start+len(digits)])
	}
	return smallest
}

// Step is the seconds of one pass and its synchronisation, and the part of them that is synchronisation.
type Step struct{ Time, Sync float64 }

func (s Step) plus(other Step, weight float64) Step {
	return Step{s.Time + weight*other.Time, s.Sync + weight*other.Sync}
}

// maxNodes is the number beyond which more nodes are taken to make no difference.
const maxNodes = 16

// shape is all that matters of a placement that was not measured.
type shape struct{ nodes, gpus, local int }

type measurement struct {
	placement string // its smallest rotation; empty in scalability.csv
	shape
	Step
}

type throughput struct {
	measured           map[string][]measurement // by rising local batch
	longest            int                      // the most nodes of a measured placement
	minLocal, maxLocal int
	points             []delaunay.Point
	steps              []Step

	mutex        sync.RWMutex
	interpolated map[shape]Step // zero outside the measured range
}

// newThroughput takes the mean of measurements that repeat.
func newThroughput(placements, scalability []measurement) *throughput {
	t := &throughput{measured: map[string][]measurement{}, interpolated: map[shape]Step{}, minLocal: placements[0].local}
	for _, m := range means(placements) {
		t.measured[m.placement] = append(t.measured[m.placement], m)
		t.longest = max(t.longest, len(m.placement))
		t.minLocal, t.maxLocal = min(t.minLocal, m.local), max(t.maxLocal, m.local)
	}
	all := slices.Concat(placements, scalability)
	for i := range all {
		all[i].placement = ""
	}
	for _, m := range means(all) {
		t.points = append(t.points, delaunay.Point{float64(m.nodes), float64(m.gpus), float64(m.local)})
		t.steps = append(t.steps, m.Step)
	}
	return t
}

// means joins the measurements that differ only in their times, and sorts them.
func means(all []measurement) (joined []measurement) {
	groups := map[measurement][]Step{}
	for _, m := range all {
		key := measurement{placement: m.placement, shape: m.shape}
		groups[key] = append(groups[key], m.Step)
	}
	joined = slices.SortedFunc(maps.Keys(groups), func(a, b measurement) int {
		return cmp.Or(strings.Compare(a.placement, b.placement), a.nodes-b.nodes, a.gpus-b.gpus, a.local-b.local)
	})
	for i, key := range joined {
		for _, step := range groups[key] {
			joined[i].Step = joined[i].plus(step, 1/float64(len(groups[key])))
		}
	}
	return joined
}

// Throughput returns the time of a pass in which each GPU takes a local batch.
func (a *Application) Throughput(p Placement, local int) (Step, error) {
	nodes, rotation := p.nodes(), ""
	if nodes <= a.throughput.longest { // finding the rotation takes time in the square of the nodes
		rotation = p.rotation()
	}
	rows, measured := a.throughput.measured[rotation]
	if !measured {
		step := a.throughput.interpolate(shape{min(nodes, maxNodes), p.GPUs(), local})
		if step.Time == 0 {
			return step, fmt.Errorf("%s: a local batch of %d on %d GPUs in %d nodes is %w",
				a.Name, local, p.GPUs(), nodes, ErrUnmeasured)
		}
		return step, nil
	}
	upper, exact := slices.BinarySearchFunc(rows, local, func(m measurement, local int) int { return m.local - local })
	if exact {
		return rows[upper].Step, nil
	}
	if upper == 0 || upper == len(rows) {
		return Step{}, fmt.Errorf("%s: a local batch of %d on the placement %s is %w of %d to %d",
			a.Name, local, rotation, ErrUnmeasured, rows[0].local, rows[len(rows)-1].local)
	}
	low, high := rows[upper-1], rows[upper]
	part := float64(local-low.local) / float64(high.local-low.local)
	return Step{mix(low.Time, high.Time, part), mix(low.Sync, high.Sync, part)}, nil
}

func (t *throughput) interpolate(s shape) Step {
	t.mutex.RLock()
	step, found := t.interpolated[s]
	t.mutex.RUnlock()
	if found {
		return step
	}
	for _, share := range delaunay.Mix(t.points, delaunay.Point{float64(s.nodes), float64(s.gpus), float64(s.local)}) {
		step = step.plus(t.steps[share.Index], share.Weight)
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.interpolated[s] = step
	return step
}
