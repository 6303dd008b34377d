package cluster

import (
	"context"
	"errors"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/cluster/sim"
	"github.com/ppotrain/ppotrain/envs/cluster/traces"
)

const (
	// leastWeight is what time counts where it has no weight. Otherwise nothing would speak against waiting for ever.
	leastWeight = 0.01
	// With no job coming or going, the policy is asked again after a tenth of the least remaining time, but no sooner
	// than minInterval after the last job has begun to progress.
	minInterval = 5 * sim.Round
	// rewardSeconds is how long one job on four GPUs takes to cost a unit of reward.
	rewardSeconds = 600
	// repayment is the share of what arrivals have added to the outlook that each step is charged with. They are
	// mostly chance, and would drown the rewards of the steps before them if they were charged at once.
	repayment = 0.005
)

type episode struct {
	instance *Instance
	cluster  *sim.Simulation
	weight   envs.Weight
	// What a job's second in the system and a GPU-second cost.
	perWait, perGPU float64

	market
	undecided []*bid // by rising work
	left      int    // GPUs that this round has not given out

	prospect float64 // the cost so far and the outlook, as of the last reward
	owed     float64
	view     view
}

// Start implements [envs.Instance].
func (in *Instance) Start(ctx context.Context, weight envs.Weight) (envs.Episode, error) {
	e, err := in.start(ctx, weight)
	if err != nil {
		return nil, err
	}
	return e, nil
}

func (in *Instance) start(ctx context.Context, weight envs.Weight) (e *episode, err error) {
	e = &episode{instance: in, weight: weight, perWait: max(weight.Time(), leastWeight), perGPU: weight.Cost() * exchange}
	if e.cluster, err = sim.New(in.config, in.workload); err != nil {
		return nil, err
	}
	_, err = e.advance(ctx)
	return e, err
}

// Objectives counts the jobs that have been submitted, up to now.
func (e *episode) Objectives() envs.Objectives {
	waited, used := e.spent()
	return envs.Objectives{Time: waited / float64(len(e.instance.workload)), Cost: used / 3600}
}

func (e *episode) spent() (waited, gpuSeconds float64) {
	waited, gpuSeconds = e.cluster.Settled()
	for _, j := range e.cluster.Active() {
		waited, gpuSeconds = waited+e.cluster.Now()-j.Submitted, gpuSeconds+j.GPUSeconds
	}
	return waited, gpuSeconds
}

// Choices implements [envs.Renumbering]. It gives the most GPUs that each job held.
func (e *episode) Choices() []int32 { return solutionOf(e.cluster.Result()).Choices }

// Estimate implements [envs.Estimator].
func (e *episode) Estimate(_, option int) float64 { return -e.view.offers[option].surplus }

func (e *episode) Step(ctx context.Context, candidate, option int) (outcome envs.Outcome, err error) {
	b := e.undecided[candidate]
	b.taken = e.view.offers[option]
	e.undecided, e.left = slices.Delete(e.undecided, candidate, candidate+1), e.left-b.taken.gpus
	var gain float64
	if len(e.undecided) == 0 || e.left == 0 {
		if err = e.allocate(); err == nil {
			gain, err = e.advance(ctx)
		}
		outcome.Done, outcome.Reencode = e.cluster.Done(), true
	}
	paid := repayment * e.owed
	if outcome.Done {
		paid = e.owed
	}
	e.owed -= paid
	outcome.Reward = (gain - paid) / e.unit()
	return outcome, err
}

func (e *episode) unit() float64 { return (e.perWait + 4*e.perGPU) * rewardSeconds }

// allocate carries out the round's choices. The jobs that start are placed from the largest down.
func (e *episode) allocate() error {
	var starting []*bid
	for _, b := range e.bids {
		if b.taken != nil && b.taken.stays {
			if err := e.cluster.Rebatch(b.Job, b.taken.batch); err != nil {
				return err
			}
			continue
		}
		if e.cluster.Pause(b.Job); b.taken != nil && b.taken.gpus > 0 {
			starting = append(starting, b)
		}
	}
	slices.SortStableFunc(starting, func(a, b *bid) int { return b.taken.gpus - a.taken.gpus })
	for _, b := range starting {
		// The idle GPUs may lie in a way that the traces do not cover. The job then gets the next offer down.
		err := e.cluster.Start(b.Job, b.taken.gpus, b.taken.batch, sim.Tightest)
		for i := len(b.offers) - 1; i >= 0 && errors.Is(err, traces.ErrUnmeasured); i-- {
			if o := &b.offers[i]; o.gpus <= b.taken.gpus && o.gpus > 0 {
				err = e.cluster.Start(b.Job, o.gpus, o.batch, sim.Tightest)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// advance simulates until the policy is needed again, and returns by how much the prospect has improved, leaving out
// what the new jobs add.
func (e *episode) advance(ctx context.Context) (gain float64, err error) {
	c, arrived := e.cluster, 0
	for due := c.Now() + e.patience(); !c.Done(); {
		var finished int
		if arrived, finished, err = c.Advance(); err != nil || ctx.Err() != nil {
			return 0, errors.Join(err, ctx.Err())
		}
		if len(c.Active()) > 0 && (arrived+finished > 0 || c.Now() >= due) {
			break
		}
	}
	e.openRound()
	waited, used := e.spent()
	old, alone := len(c.Active())-arrived, 0.0
	for _, b := range e.bids {
		if b.node >= old {
			alone += b.least(e.perWait, e.perGPU).cost
		}
	}
	spent := e.perWait*waited + e.perGPU*used
	without, with := spent+e.outlook(old), spent+e.outlook(len(e.bids))
	gain, e.prospect, e.owed = e.prospect-without, with, e.owed+with-without-alone
	e.setPrice()
	return gain, nil
}

// patience returns the seconds until the policy is asked again, if no job comes or goes.
func (e *episode) patience() float64 {
	wait, soonest := 0.0, 0.0
	for _, b := range e.bids {
		if b.Held > 0 {
			if wait = max(wait, b.Wait); soonest == 0 || b.taken.seconds < soonest {
				soonest = b.taken.seconds
			}
		}
	}
	return wait + max(minInterval, soonest/10)
}
