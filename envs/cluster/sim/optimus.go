package sim

import (
	"container/heap"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs/cluster/traces"
)

// Optimus (Peng et al., 2018) keeps each job's batch and gives it one GPU. Each further GPU goes to the job whose
// remaining time it cuts most. It knows that time from the traces.
type Optimus struct {
	seconds map[allocation]float64 // of a step
}

type allocation struct {
	application *traces.Application
	batch, gpus int
}

// claim is a job's part in one round of Optimus.
type claim struct {
	*Job
	gpus        int
	steps, gain float64
}

// Schedule implements [Scheduler].
func (o *Optimus) Schedule(s *Simulation) error {
	room := s.config.GPUs()
	claims := make([]claim, min(len(s.Active()), room))
	for i := range claims {
		claims[i] = claim{Job: s.Active()[i], steps: stepsLeft(s.Active()[i])}
		o.raise(&claims[i], s.config.GPUsPerNode)
	}
	room -= len(claims)
	if room > 0 {
		o.share(claims, room, s.config.GPUsPerNode)
	}
	claims = slices.DeleteFunc(claims, func(c claim) bool { return c.Held == c.gpus })
	slices.SortStableFunc(claims, func(a, b claim) int { return a.gpus - b.gpus })
	for _, c := range claims {
		s.Pause(c.Job)
	}
	for _, c := range claims {
		if err := s.Start(c.Job, c.gpus, c.Batch, Emptiest); err != nil {
			return err
		}
	}
	return nil
}

// share gives out the GPUs that are left once every claim has one.
func (o *Optimus) share(claims []claim, room, perNode int) {
	var open byGain
	for i := range claims {
		if claims[i].gain > 0 {
			heap.Push(&open, &claims[i])
		}
	}
	for ; room > 0 && len(open) > 0; room-- {
		o.raise(open[0], perNode)
		if open[0].gain > 0 {
			heap.Fix(&open, 0)
		} else {
			heap.Pop(&open)
		}
	}
}

// byGain is a heap with the highest gain first, and of those the earliest job.
type byGain []*claim

func (h *byGain) Len() int { return len(*h) }

func (h *byGain) Swap(i, j int) { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }

func (h *byGain) Push(added any) { *h = append(*h, added.(*claim)) }

func (h *byGain) Pop() (last any) {
	*h, last = (*h)[:len(*h)-1], (*h)[len(*h)-1]
	return last
}

func (h *byGain) Less(i, j int) bool {
	a, b := (*h)[i], (*h)[j]
	return a.gain > b.gain || (a.gain == b.gain && a.turn < b.turn)
}

// stepsLeft counts the iterations from the end of the current epoch to that of the last, and at least one.
func stepsLeft(j *Job) float64 {
	last, err := j.Application.CompletionEpoch(j.Batch)
	if err != nil || j.Epoch >= last {
		return 1
	}
	now, _ := j.Application.Epoch(j.Batch, j.Epoch) // both are in range
	end, _ := j.Application.Epoch(j.Batch, last)
	return end.Iteration - now.Iteration
}

// raise gives a claim one more GPU, and finds what the next would gain.
func (o *Optimus) raise(c *claim, perNode int) {
	a := c.Application
	c.gpus++
	c.gain = 0
	if c.gpus < min(a.MaxGPUs, c.Batch/a.MinLocalBatch) {
		now, next := allocation{a, c.Batch, c.gpus}, allocation{a, c.Batch, c.gpus + 1}
		if saved := o.stepSeconds(now, perNode) - o.stepSeconds(next, perNode); saved > 0 {
			c.gain = saved * c.steps
		}
	}
}

// stepSeconds is infinite outside the measured range. On one GPU it expects at least two passes, at any batch.
func (o *Optimus) stepSeconds(c allocation, perNode int) float64 {
	if seconds, found := o.seconds[c]; found {
		return seconds
	}
	if o.seconds == nil {
		o.seconds = map[allocation]float64{}
	}
	pace, err := c.application.Pace(traces.Packed(c.gpus, perNode), c.batch)
	if c.gpus == 1 && c.batch == c.application.Batches[0] && c.batch <= c.application.MaxLocalBatch {
		if half, err := c.application.Throughput(traces.Placement{1}, c.batch/2); err == nil {
			pace.Seconds = 2*half.Time - half.Sync
		}
	}
	if err != nil {
		pace.Seconds = math.Inf(1)
	}
	o.seconds[c] = pace.Seconds
	return pace.Seconds
}
