package cluster

import (
	"context"
	"errors"
	"math"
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
	// amortization is the share of what arrivals have added to the forecast that each step is charged with. They
	// are mostly chance, and would drown the rewards of the steps before them if they were charged at once.
	amortization = 0.005
	// amortizationSeconds takes its place under a horizon, where a charge for each step would reward taking few.
	amortizationSeconds = 7200
)

type episode struct {
	instance *Instance
	cluster  *sim.Simulation
	weight   envs.Goal
	// What a job's second in the system and a GPU-second cost.
	perWait, perGPU float64

	shown   []*sim.Job // the active jobs outside the backlog, in order of submission
	backlog backlog

	pricing
	undecided []*activeJob // by rising work
	ranked    []*activeJob // the memory of undecided
	left      int          // GPUs that this round has not given out
	totals    totals

	expectedCost float64 // the cost so far and the forecast, as of the last reward
	deferredCost float64 // what arrivals have added to the forecast, and no reward has yet been charged with
	view
}

// Start implements [envs.Instance].
func (in *Instance) Start(ctx context.Context, weight envs.Goal) (envs.Episode, error) {
	e, err := in.start(ctx, weight)
	if err != nil {
		return nil, err
	}
	return e, nil
}

func (in *Instance) start(ctx context.Context, weight envs.Goal) (e *episode, err error) {
	e = &episode{instance: in, weight: weight}
	e.perWait = max(weight.Weights.Time, leastWeight)
	e.perGPU = weight.Weights.Cost * gpuSecondWeight
	e.cluster, err = sim.New(in.config, in.workload)
	if err != nil {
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
	for _, j := range e.shown {
		waited = waited + e.cluster.Now() - j.Submitted
		gpuSeconds += j.GPUSeconds
	}
	b := &e.backlog
	return waited + (float64(b.count)*e.cluster.Now() - b.submitted), gpuSeconds + b.gpuSeconds
}

// Estimate implements [envs.Estimator].
func (e *episode) Estimate(_, option int) float64 { return -e.offers[option].surplus }

func (e *episode) Step(ctx context.Context, candidate, option int) (outcome envs.Outcome, err error) {
	j := e.undecided[candidate]
	j.taken = e.offers[option]
	copy(e.undecided[1:], e.undecided[:candidate]) // the candidates are the first few
	e.undecided = e.undecided[1:]
	e.left -= j.taken.gpus
	e.totals.decide(j)
	gain := 0.0
	before := e.cluster.Now()
	if len(e.undecided) == 0 || e.left == 0 {
		err = e.allocate()
		if err == nil {
			gain, err = e.advance(ctx)
		}
		outcome.Done = e.cluster.Done()
		outcome.Reencode = true
	}
	paid := amortization * e.deferredCost
	if seconds, horizon := e.cluster.Now()-before, e.instance.horizon; horizon > 0 {
		paid = min(seconds/amortizationSeconds, 1) * e.deferredCost
		outcome.Fade = 1 - math.Exp(-seconds/horizon)
	}
	if outcome.Done {
		paid = e.deferredCost
		outcome.Choices = solutionOf(e.cluster.Result()).Choices // the most GPUs that each job held
	}
	e.deferredCost -= paid
	outcome.Reward = (gain - paid) / e.unit()
	return outcome, err
}

// unit is the cost that makes a reward of -1.
func (e *episode) unit() float64 { return (e.perWait + 4*e.perGPU) * rewardSeconds }

// allocate carries out the round's choices. The jobs that start are placed from the largest down.
func (e *episode) allocate() error {
	var starting []*activeJob
	for _, j := range e.jobs {
		if j.taken != nil && j.taken.stays {
			if err := e.cluster.Rebatch(j.Job, j.taken.batch); err != nil {
				return err
			}
			continue
		}
		e.cluster.Pause(j.Job)
		if j.taken != nil && j.taken.gpus > 0 {
			starting = append(starting, j)
		}
	}
	slices.SortStableFunc(starting, func(i, j *activeJob) int { return j.taken.gpus - i.taken.gpus })
	for _, j := range starting {
		// The idle GPUs may lie in a way that the traces do not cover. The job then gets the next offer down.
		err := e.cluster.Start(j.Job, j.taken.gpus, j.taken.batch, sim.Tightest)
		for i := len(j.offers) - 1; i >= 0 && errors.Is(err, traces.ErrUnmeasured); i-- {
			if o := &j.offers[i]; o.gpus <= j.taken.gpus && o.gpus > 0 {
				err = e.cluster.Start(j.Job, o.gpus, o.batch, sim.Tightest)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// advance simulates until the policy is needed again, and returns the fall in the expected cost, leaving out
// what the new jobs add.
func (e *episode) advance(ctx context.Context) (gain float64, err error) {
	c, arrived := e.cluster, 0
	for due := c.Now() + e.untilNextRound(); !c.Done(); {
		var finished int
		arrived, finished, err = c.Advance()
		if err != nil || ctx.Err() != nil {
			return 0, errors.Join(err, ctx.Err())
		}
		if active, _ := c.Count(); active > 0 && (arrived+finished > 0 || c.Now() >= due) {
			break
		}
	}
	if watch := e.instance.watch; watch != nil {
		watch(c)
	}
	e.openRound()
	waited, used := e.spent()
	old := len(e.jobs) - arrived
	alone := 0.0
	for _, j := range e.jobs {
		if j.node >= old {
			alone += j.leastCost(e.perWait, e.perGPU)
		}
	}
	spent := e.perWait*waited + e.perGPU*used
	without, with := spent+e.forecast(old), spent+e.forecast(len(e.jobs))
	gain = e.expectedCost - without
	e.expectedCost = with
	e.deferredCost = e.deferredCost + with - without - alone
	e.setPrice()
	e.sumUp()
	return gain, nil
}

// untilNextRound returns the seconds until the policy is asked again, if no job comes or goes.
func (e *episode) untilNextRound() float64 {
	wait, soonest := 0.0, 0.0
	for _, j := range e.jobs {
		if j.Held > 0 {
			wait = max(wait, j.Wait)
			if soonest == 0 || j.taken.seconds < soonest {
				soonest = j.taken.seconds
			}
		}
	}
	return wait + max(minInterval, soonest/10)
}
