package traces

import (
	"fmt"
	"slices"
)

// Pace is how a job advances on a placement, at a batch size.
type Pace struct {
	// Batch is the effective one: the GPUs times the passes times what one GPU takes in a pass.
	Batch   int
	Seconds float64 // of a step, with all its passes

	gains []float64
}

// Epochs returns how many epochs the job has at this batch.
func (p Pace) Epochs() int { return len(p.gains) }

// Rate returns the progress a second in an epoch. Past the last, it is the last one's.
func (p Pace) Rate(epoch int) float64 { return p.gains[min(epoch, len(p.gains)-1)] / p.Seconds }

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// stepSeconds charges each pass but the last without its synchronisation.
func (a *Application) stepSeconds(p Placement, local, passes int) (float64, error) {
	step, err := a.Throughput(p, local)
	return step.Time + float64(passes-1)*(step.Time-step.Sync), err
}

// Pace splits a batch as a running job does. On one GPU a batch above the smallest takes at least two passes, which
// the job needs to measure its gradient's noise, and a pass is cut so that the total stays within the largest batch.
func (a *Application) Pace(p Placement, batch int) (pace Pace, err error) {
	gpus := p.GPUs()
	local := 1
	passes := 1
	if gpus < 1 || (a.Inference && gpus > 1) {
		return pace, fmt.Errorf("%s: %d GPUs are %w", a.Name, gpus, ErrUnmeasured)
	}
	if !a.Inference {
		if err := a.checkBatch(batch); err != nil {
			return pace, err
		}
		passes = ceilDiv(ceilDiv(batch, gpus), a.MaxLocalBatch)
		if gpus == 1 && batch > a.Batches[0] {
			passes = max(passes, 2)
		}
		local = min(ceilDiv(ceilDiv(batch, gpus), passes), a.maxBatch()/(gpus*passes))
	}
	pace.Seconds, err = a.stepSeconds(p, local, passes)
	if err != nil {
		return Pace{}, err
	}
	pace.Batch = gpus * passes * local
	pace.gains = a.gains(pace.Batch)
	return pace, nil
}

// completionTime returns the seconds of a job that keeps a placement and a batch: the iterations that were
// measured at that batch, times the time of a step in the fewest equal passes.
func (a *Application) completionTime(p Placement, batch int) (float64, error) {
	last, err := a.CompletionEpoch(batch)
	if err != nil {
		return 0, err
	}
	local := ceilDiv(batch, max(p.GPUs(), 1))
	passes := ceilDiv(local, a.MaxLocalBatch)
	seconds, err := a.stepSeconds(p, ceilDiv(local, passes), passes)
	return a.epoch(batch, last).Iteration * seconds, err
}

// Configuration is a way to run a job alone, on packed nodes.
type Configuration struct {
	GPUs    int     `json:"gpus"`
	Batch   int     `json:"batch"`
	Seconds float64 `json:"seconds"`
	// Efficiency is the speed-up over one GPU, divided by the GPUs.
	Efficiency float64 `json:"efficiency"`
}

// GPUHours returns what the configuration uses.
func (c Configuration) GPUHours() float64 { return float64(c.GPUs) * c.Seconds / 3600 }

// fastest searches the validated batches whose local batch is at least the minimum and at most maxLocal.
func (a *Application) fastest(gpus, perNode, maxLocal int) (best Configuration, found bool) {
	for _, batch := range a.Batches {
		if local := ceilDiv(batch, gpus); local < a.MinLocalBatch || local > maxLocal || gpus*a.MinLocalBatch > a.maxBatch() {
			continue
		}
		if seconds, err := a.completionTime(Packed(gpus, perNode), batch); err == nil && (!found || seconds < best.Seconds) {
			best = Configuration{GPUs: gpus, Batch: batch, Seconds: seconds}
			found = true
		}
	}
	return best, found
}

// BestBatch returns the fastest validated batch that some GPUs take in one pass, if there is any.
func (a *Application) BestBatch(gpus, perNode int) (batch int, found bool) {
	best, found := a.fastest(max(gpus, 1), max(perNode, 1), a.MaxLocalBatch)
	return best.Batch, found
}

// Profile returns the fastest configuration on each of 1, 2, 4, 6, 8, 12, 16, 24, 32 and 48 GPUs, as far as the
// traces cover them. The first is always that on one GPU.
func (a *Application) Profile(perNode int) (all []Configuration) {
	for _, gpus := range []int{1, 2, 4, 6, 8, 12, 16, 24, 32, 48} {
		if c, found := a.fastest(gpus, max(perNode, 1), a.maxBatch()); found {
			all = append(all, c)
			all[len(all)-1].Efficiency = all[0].Seconds / c.Seconds / float64(gpus)
		}
	}
	return all
}

// Efficient returns the configurations that a sensible user would ask for: those of the profile that take under 12
// hours at an efficiency between 0.5 and 0.8, or else the one on one GPU.
func (a *Application) Efficient(perNode int) []Configuration {
	all := a.Profile(perNode)
	efficient := slices.DeleteFunc(slices.Clone(all), func(c Configuration) bool {
		return c.Seconds >= 12*3600 || c.Efficiency <= 0.5 || c.Efficiency >= 0.8
	})
	if len(efficient) == 0 {
		return all[:min(len(all), 1)]
	}
	return efficient
}
