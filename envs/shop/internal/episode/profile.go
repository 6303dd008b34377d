package episode

import (
	"cmp"
	"slices"

	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
)

// Profile is what can be known of a shop before a goal is given and any operation is placed.
type Profile struct {
	*floor.Shop
	operations []operation
	positions  []int32 // of each operation, when the longest paths and the earliest releases come first
	// Work counts each operation at its shortest. The critical work is the longest job's.
	totalWork, criticalWork float64
	meanDuration            float64 // positive
	meanSetup               float64 // between the operations of two jobs
	flexible                bool    // some operation has several modes
	users                   []int32 // how many operations each machine can run
	balance                 *balance
}

type operation struct {
	head  float64 // the work before it in its job
	rank  float64 // the sum of the mean durations from it to its job's end
	after int     // the operations after it in its job
}

// NewProfile analyses a shop.
func NewProfile(shop *floor.Shop) *Profile {
	p := &Profile{Shop: shop, operations: make([]operation, len(shop.Operations)), users: make([]int32, len(shop.Machines))}
	for _, job := range shop.Jobs {
		p.analyzeJob(job)
	}
	p.meanDuration = positive(p.totalWork / float64(len(shop.Operations)))
	p.meanSetup = meanSetup(shop)
	p.positions = p.arrange(func(index int32) float64 {
		return shop.Jobs[shop.Operations[index].Job].Release - p.operations[index].rank
	})
	p.balance = newBalance(shop)
	return p
}

func (p *Profile) analyzeJob(job floor.Job) {
	head := 0.0
	for index := job.First; index < job.End; index++ {
		o := &p.Operations[index]
		sum := 0.0
		for _, mode := range o.Modes {
			sum += mode.Duration
			p.users[mode.Machine]++
		}
		p.operations[index] = operation{head: head, rank: sum / float64(len(o.Modes)), after: int(job.End - 1 - index)}
		head += o.Shortest
		p.totalWork += o.Shortest
		p.criticalWork = max(p.criticalWork, o.Shortest+o.Tail)
		p.flexible = p.flexible || len(o.Modes) > 1
	}
	for index := job.End - 2; index >= job.First; index-- {
		p.operations[index].rank += p.operations[index+1].rank
	}
}

// meanSetup samples each mode's set-up after a few other jobs.
func meanSetup(shop *floor.Shop) float64 {
	const samples = 8
	if !shop.HasSetups {
		return 0
	}
	var sum, count float64
	for index, o := range shop.Operations {
		for sample := range samples {
			before := shop.Jobs[(index+sample*(len(shop.Jobs)/samples+1))%len(shop.Jobs)]
			machine := o.Modes[sample%len(o.Modes)].Machine
			sum += shop.Setup(machine, shop.Operations[before.First].Family, o.Family)
			count++
		}
	}
	return sum / count
}

// arrange returns each operation's position in the order of a key. Of equals, the earlier in its job comes first.
func (p *Profile) arrange(key func(operation int32) float64) (positions []int32) {
	keys := make([]float64, len(p.Operations))
	order := make([]int32, len(p.Operations))
	for index := range order {
		order[index] = int32(index)
		keys[index] = key(int32(index))
	}
	step := func(index int32) int32 { return index - p.Jobs[p.Operations[index].Job].First }
	slices.SortFunc(order, func(a, b int32) int {
		if keys[a] != keys[b] {
			return cmp.Compare(keys[a], keys[b])
		}
		return int(cmp.Or(step(a)-step(b), a-b))
	})
	positions = make([]int32, len(order))
	for position, index := range order {
		positions[index] = int32(position)
	}
	return positions
}

// LeastMakespan is a simple lower bound, or 1 if that is zero: the longest job, or the work shared by all machines.
func (p *Profile) LeastMakespan() float64 {
	return positive(max(p.criticalWork, p.totalWork/float64(len(p.Machines))))
}

// positive stands in for a unit that is zero, as it is when no operation takes any time.
func positive(unit float64) float64 {
	if unit < 1e-100 {
		return 1
	}
	return unit
}
