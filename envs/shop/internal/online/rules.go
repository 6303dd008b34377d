package online

import (
	"context"
	"math"

	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
)

// Decider returns the next decision, or false to wait. It must decide if no machine is at work.
type Decider func(*State) (Decision, bool)

// Run lets a decider make all the decisions.
func (f *Floor) Run(ctx context.Context, decide Decider) error {
	for !f.Done() {
		if err := ctx.Err(); err != nil {
			return err
		}
		f.follow(decide)
	}
	return nil
}

func (f *Floor) follow(decide Decider) {
	decision, starts := decide(&f.State)
	if starts {
		f.Start(decision)
	} else {
		f.Wait()
	}
}

// Rule is a dispatching rule. It starts the pair of an operation and an idle machine that has the highest priority,
// unless another machine is worth waiting for. Its constants are for operations of about 13 units of time.
type Rule struct {
	Name string
	// urgency is the logarithm of an operation's priority, apart from its choice of machine and its set-up.
	urgency func(r *ruling, job *Job, mode *floor.Mode) float64
	// early lets a machine be set up for a job that is still away, and idle is the priority that waiting for it costs.
	early bool
	idle  float64
	// lead is the share that waiting adds to the rest of a job, and slack is how fast priority falls with the slack.
	lead, slack float64
	// setup is the priority that a set-up costs, and setupTime the share of it that counts as processing.
	setup, setupTime float64
	// nextQueue is the priority that a queue for the following operation costs.
	nextQueue float64
	// In the choice of a machine: queue is the share of its queue that counts, patience is how much worse than another
	// it may be, and regret is the priority that it gains by being better.
	queue, patience, regret float64
}

// atcsRule is the best of the rules.
var atcsRule = Rule{
	Name: "atcs", urgency: atcs, early: true, idle: 1.62,
	lead: 0.42, slack: 0.53, setup: 0.72, nextQueue: 0.57, setupTime: 3.26, queue: 0.26, patience: 0.44, regret: 1.53,
}

// Rules lists every rule. Their constants are the best of a search on generated streams, for tardiness alone. The three
// numbered ones never set a machine up early.
var Rules = []Rule{
	{Name: "fifo", urgency: fifo, early: true, idle: 7.44, setup: 8, nextQueue: 0.23, queue: 0.29, patience: 0.25, regret: 7.31},
	{Name: "spt", urgency: spt, early: true, idle: 1, setup: 1.03, setupTime: 1.1, queue: 0.59, patience: 0.8, regret: 1.4},
	{
		Name: "edd", urgency: edd, early: true, idle: 1.61,
		slack: 0.12, setup: 0.93, nextQueue: 0.49, queue: 0.13, patience: 0.43, regret: 2.26,
	},
	{
		Name: "mdd", urgency: mdd, early: true, idle: 4.93,
		lead: 0.29, setup: 2.09, nextQueue: 0.14, queue: 0.66, patience: 0.58, regret: 2.17,
	},
	atcsRule,
	{
		Name: "atcs1", urgency: atcs,
		lead: 0.5, slack: 0.5, setup: 0.8, nextQueue: 0.5, setupTime: 1, queue: 0.5, patience: 0.8, regret: 1.4,
	},
	{
		Name: "atcs2", urgency: atcs,
		lead: 0.46, slack: 0.43, setup: 1.05, nextQueue: 0.1, setupTime: 0.93, queue: 0.39, patience: 0.03, regret: 1.45,
	},
	{
		Name: "atcs3", urgency: atcs,
		lead: 0.79, slack: 0.28, setup: 1.41, nextQueue: 0.23, setupTime: 0.52, queue: 1.25, patience: 1.26, regret: 1.24,
	},
}

// ruling is a rule at work.
type ruling struct {
	Rule
	*State
	prices *floor.Prices
	tick   float64   // the unit of the rule's constants
	delay  float64   // the price of a unit of time
	queues []float64 // each machine's share of the ready operations
}

// Decider returns the rule's decisions at some prices.
func (r Rule) Decider(prices *floor.Prices) Decider {
	return (&ruling{Rule: r, prices: prices}).decide
}

func (r *ruling) decide(s *State) (best Decision, starts bool) {
	const ticksPerDuration, unwanted = 13, 1e6
	unit := s.MeanDuration()
	r.State = s
	r.tick = unit / ticksPerDuration
	r.delay = delayPrice(s, r.prices)
	r.measureQueues()
	highest, mayWait := math.Inf(-1), s.MayWait()
	for _, job := range s.Jobs {
		modes := s.Operation(job).Modes
		for i := range modes {
			mode := &modes[i]
			if job.Away && !r.early || !s.Allows(job, mode, unit) {
				continue
			}
			regret := r.regretOf(job, mode)
			priority := r.priority(job, mode, regret)
			if regret < -10*r.patience {
				if mayWait {
					continue
				}
				priority -= unwanted
			}
			if priority > highest || !starts {
				best, highest, starts = Decision{job, mode}, priority, true
			}
		}
	}
	return best, starts
}

// delayPrice is that of a unit of time for a mean job that is late. It is positive.
func delayPrice(s *State, prices *floor.Prices) float64 {
	weight := 0.0
	for _, job := range s.Jobs {
		weight += job.Weight / float64(len(s.Jobs))
	}
	return max(prices.Flow+prices.Of[floor.Tardiness]*weight, 1e-100)
}

func (r *ruling) measureQueues() {
	r.queues = append(r.queues[:0], make([]float64, len(r.Machines))...)
	for _, job := range r.Jobs {
		if job.Away {
			continue
		}
		modes := r.Operation(job).Modes
		for _, mode := range modes {
			r.queues[mode.Machine] += mode.Duration / float64(len(modes))
		}
	}
}

// regretOf returns by how many ticks the best of an operation's other machines is worse than a mode's.
func (r *ruling) regretOf(job *Job, mode *floor.Mode) float64 {
	const most = 200
	charge := func(mode *floor.Mode) float64 {
		slot := r.Try(job, mode)
		price := r.prices.Mode(mode) + r.prices.Busy[mode.Machine]*slot.Setup
		return slot.Finish + price/r.delay + r.queue*r.queues[mode.Machine]
	}
	own, regret := charge(mode), float64(most)
	modes := r.Operation(job).Modes
	for i := range modes {
		if other := &modes[i]; other != mode {
			regret = min(regret, (charge(other)-own)/r.tick)
		}
	}
	return regret
}

func (r *ruling) priority(job *Job, mode *floor.Mode, regret float64) float64 {
	slot := r.Try(job, mode)
	idle := slot.Start - slot.Setup - r.Now
	lost := r.setup*slot.Setup/4 + r.idle*idle/4 + r.nextQueue*r.queueAhead(job)/30
	return r.urgency(r, job, mode) - lost/r.tick + r.regret*math.Tanh(regret/20)
}

// queueAhead is the shortest wait among the machines of the operation after a job's next.
func (r *ruling) queueAhead(job *Job) float64 {
	route := r.Route(job)
	if len(route) < 2 {
		return 0
	}
	least := math.Inf(1)
	for _, mode := range route[1].Modes {
		least = min(least, r.queues[mode.Machine]+r.Machines[mode.Machine].Free-r.Now)
	}
	return least
}

// untilDue is in ticks. A job with no due date counts as due in the distant future.
func (r *ruling) untilDue(job *Job) float64 {
	const distant = 10_000
	return min((job.Due-r.Now)/r.tick, distant)
}

// rest is the time that a job is expected to need from its next operation's start, in ticks.
func (r *ruling) rest(job *Job, mode *floor.Mode) float64 {
	later := 0.0
	if route := r.Route(job); len(route) > 1 {
		later = route[1].Work
	}
	return (mode.Duration + (1+r.lead)*later) / r.tick
}

func fifo(r *ruling, job *Job, _ *floor.Mode) float64 { return (r.Now - job.Release) / r.tick / 28 }

func spt(r *ruling, job *Job, mode *floor.Mode) float64 {
	return -math.Log((mode.Duration+r.setupTime*r.Setup(mode.Machine, r.Operation(job)))/r.tick + 1)
}

func edd(r *ruling, job *Job, _ *floor.Mode) float64 { return -r.slack * r.untilDue(job) / 14 }

// mdd is the weighted modified due date.
func mdd(r *ruling, job *Job, mode *floor.Mode) float64 {
	return 2 * math.Log((job.Weight+1e-9)/(max(r.untilDue(job), r.rest(job, mode))+1))
}

// atcs is the apparent tardiness cost with set-ups. As far as the flow time has a price, every job counts as late.
func atcs(r *ruling, job *Job, mode *floor.Mode) float64 {
	slack := max(r.untilDue(job)-r.rest(job, mode), 0)
	rate := r.prices.Flow + r.prices.Of[floor.Tardiness]*job.Weight*math.Exp(-r.slack*slack/14)
	return math.Log(rate/r.delay+1e-300) + spt(r, job, mode)
}
