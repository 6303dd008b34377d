package cluster

import (
	"math"
	"sync"

	"github.com/ppotrain/ppotrain/envs/cluster/sim"
	"github.com/ppotrain/ppotrain/envs/cluster/traces"
)

// scalings makes each application's table once.
type scalings struct {
	config sim.Config
	made   sync.Map // of *scaling, by *traces.Application
}

// scaling holds the sizes that a job can be given, with its remaining time on each at every epoch.
type scaling struct {
	sizes []size  // by rising GPUs, from one; each is faster in some epoch than all before it
	work  float64 // the least GPU-seconds of a whole job
}

// size is a number of GPUs on packed nodes. For each epoch it has the fastest batch for the rest of the job, and the
// fastest for the next few epochs.
type size struct {
	gpus        int
	whole, soon []*batchPlan
}

// batchPlan is a size at one batch.
type batchPlan struct {
	batch int
	pace  traces.Pace
	rest  []float64 // the seconds from the beginning of each epoch to the end, and then zeros
}

func (m *scalings) of(a *traces.Application) *scaling {
	made, found := m.made.Load(a)
	if !found {
		made, _ = m.made.LoadOrStore(a, newScaling(a, m.config))
	}
	return made.(*scaling)
}

// nextCount goes 1 2 3 4 6 8 12 16 20 24 32 40 48 64 for nodes of four: whole nodes, in steps of at most a third.
func nextCount(gpus, perNode int) int {
	if gpus < 2*perNode {
		return min(gpus+1+gpus/4, 2*perNode)
	}
	nodes := gpus / perNode
	return perNode * (nodes + max(1, 1<<(math.Ilogb(float64(nodes)/1.5))/2))
}

func newScaling(a *traces.Application, config sim.Config) *scaling {
	m := &scaling{work: math.Inf(1)}
	most := min(config.GPUs(), a.MaxGPUs)
	fastest := make([]float64, a.Epochs) // the best rate so far
	for gpus := 1; gpus <= most; gpus = max(min(nextCount(gpus, config.GPUsPerNode), most), gpus+1) {
		s := newSize(a, gpus, config.GPUsPerNode)
		faster := false
		for e, c := range s.soon {
			if rate := c.pace.Rate(e); rate > 1.02*fastest[e] {
				fastest[e] = rate
				faster = true
			}
		}
		if faster {
			m.sizes = append(m.sizes, s)
			m.work = min(m.work, float64(gpus)*s.whole[0].rest[0])
		}
	}
	return m
}

// newSize leaves whole and soon empty if no batch was measured on that many GPUs.
func newSize(a *traces.Application, gpus, perNode int) size {
	var plans []*batchPlan
	for _, batch := range a.Batches {
		if !a.Inference && batch < gpus*a.MinLocalBatch {
			continue
		}
		pace, err := a.Pace(traces.Packed(gpus, perNode), batch)
		if err != nil {
			continue
		}
		c := &batchPlan{batch: batch, pace: pace, rest: make([]float64, a.Epochs+1)}
		for e := pace.Epochs() - 1; e >= 0; e-- {
			c.rest[e] = c.rest[e+1] + (a.Progress(e+1)-a.Progress(e))/pace.Rate(e)
		}
		plans = append(plans, c)
	}
	s := size{gpus: gpus}
	for e := 0; e < a.Epochs && len(plans) > 0; e++ {
		whole, soon := plans[0], plans[0]
		for _, c := range plans {
			if c.remaining(a, e, a.Progress(e)) < whole.remaining(a, e, a.Progress(e)) {
				whole = c
			}
			if c.nearRate(a, e) > soon.nearRate(a, e) {
				soon = c
			}
		}
		s.whole = append(s.whole, whole)
		s.soon = append(s.soon, soon)
	}
	return s
}

// remaining returns the seconds to the end, from some progress in an epoch. It is at least a second.
func (c *batchPlan) remaining(a *traces.Application, epoch int, progress float64) float64 {
	return max((a.Progress(epoch+1)-progress)/c.pace.Rate(epoch)+c.rest[epoch+1], 1)
}

// nearRate is the mean progress a second over the next twentieth of the epochs, since one epoch's is noisy.
func (c *batchPlan) nearRate(a *traces.Application, epoch int) float64 {
	end := min(epoch+1+a.Epochs/20, c.pace.Epochs())
	if end <= epoch+1 || c.rest[epoch] <= c.rest[end] {
		return c.pace.Rate(epoch)
	}
	return (a.Progress(end) - a.Progress(epoch)) / (c.rest[epoch] - c.rest[end])
}
