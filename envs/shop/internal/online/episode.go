package online

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/internal/feature"
	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
)

// MaxCandidates bounds the decisions on offer, with that to wait. Of more, the most promising are kept.
const MaxCandidates = 24

// horizon is the time over which a reward loses all but 1/e of its worth, in mean durations.
const horizon = 24

// Episode implements [envs.Episode]. Its candidates are the decisions on offer, and then waiting. Each has one option,
// whose ID is its machine, or for waiting the number of machines.
//
// A reward is the fall in the expected priced objective of the jobs that have been released. It serves only training,
// and so may rest on the whole stream, as may what the critics see. Nothing that an actor sees does.
type Episode struct {
	feature.Tables
	floor  *Floor
	prices *floor.Prices
	exact  floor.Totals
	report func(*floor.Totals) envs.Objectives
	survey survey
	offers []offer
	nodes  []int32
	id     [1]int32

	scale    rewardScale
	demand   []float64 // see [demandOf]
	settled  float64   // the price of the charges so far, and of the finishes of the jobs that have no operation left
	foreseen float64   // what was expected of each job at its release
	counted  int       // how many jobs that is
	value    float64   // all that is expected, less foreseen
}

// offer is a decision with its expected slot.
type offer struct {
	Decision
	floor.Slot
	outlook *outlook
	charge  float64 // the price of the mode and of its set-up
	// regret is by how much the best of the operation's other machines is worse, as a price.
	regret float64
	// runnerUp is the mode on that machine, or the offer's own if the operation has no other.
	runnerUp *floor.Mode
	// index is the logarithm of its apparent tardiness cost, and promise adds its regret and its lost time.
	index, promise float64
}

// NewEpisode plays a floor. Its decisions see some prices, and its rewards add up to the objectives at the exact ones.
// report picks the objectives that it is to show.
func NewEpisode(f *Floor, prices *floor.Prices, exact floor.Totals, report func(*floor.Totals) envs.Objectives) *Episode {
	e := &Episode{floor: f, prices: prices, exact: exact, report: report, scale: scaleOf(f.stream, prices)}
	e.survey = survey{prices: prices, stations: make([]station, len(f.Machines))}
	e.demand = demandOf(f.stream, e.scale)
	e.value = e.expected()
	e.makeOffers()
	return e
}

// Objectives implements [envs.Episode].
func (e *Episode) Objectives() envs.Objectives {
	totals := e.floor.Totals()
	return e.report(&totals)
}

func (e *Episode) makeOffers() {
	v := &e.survey
	v.take(&e.floor.State)
	e.offers = e.offers[:0]
	for j, job := range v.Jobs {
		modes := v.Operation(job).Modes
		for i := range modes {
			if v.Allows(job, &modes[i], v.unit) {
				e.offers = append(e.offers, v.offer(Decision{job, &modes[i]}, &v.jobs[j]))
			}
		}
	}
	if len(e.offers) >= MaxCandidates {
		slices.SortStableFunc(e.offers, func(a, b offer) int { return cmp.Compare(b.promise, a.promise) })
		e.offers = e.offers[:MaxCandidates-1]
	}
}

func (v *survey) offer(d Decision, job *outlook) offer {
	o := offer{Decision: d, Slot: v.Try(d.Job, d.Mode), outlook: job, runnerUp: d.Mode}
	o.charge = v.charge(d.Mode, o.Setup)
	least := math.Inf(1)
	modes := v.Operation(d.Job).Modes
	for i := range modes {
		other := &modes[i]
		if other == d.Mode {
			continue
		}
		if price := v.price(d.Job, other); price < least {
			least = price
			o.runnerUp = other
		}
	}
	o.regret = min(least-v.price(d.Job, d.Mode), 8*v.stake)
	o.index = math.Log((job.rate + 0.01) / (0.1 + (o.Finish-v.Now)/v.unit))
	o.promise = o.index + 2*float64(feature.Squash(o.regret, v.stake)) - 2*(o.Start-v.Now)/v.unit
	return o
}

func (v *survey) charge(mode *floor.Mode, setup float64) float64 {
	return v.prices.Mode(mode) + v.prices.Busy[mode.Machine]*setup
}

// price is a rough one for a job's next operation in a mode: its charge, its finish, and half of the machine's queue.
func (v *survey) price(job *Job, mode *floor.Mode) float64 {
	slot := v.Try(job, mode)
	return v.charge(mode, slot.Setup) + v.delay*(slot.Finish-v.Now+v.stations[mode.Machine].queue/2)
}

// Step implements [envs.Episode].
func (e *Episode) Step(_ context.Context, candidate, _ int) (envs.Outcome, error) {
	f := e.floor
	then, before := f.Now, e.value
	if candidate == len(e.offers) {
		f.Wait()
	} else {
		e.start(&e.offers[candidate])
	}
	e.value = e.expected()
	outcome := envs.Outcome{Done: f.Done(), Fade: -math.Expm1((then - f.Now) / (horizon * e.scale.time))}
	outcome.Reward = (before - e.value) / e.scale.price
	if outcome.Done {
		outcome.Choices, outcome.Order = f.Record.Machines, f.Record.Order
	} else {
		e.makeOffers()
	}
	return outcome, nil
}

func (e *Episode) start(o *offer) {
	f, job := e.floor, e.floor.Operation(o.Job).Job
	actual := f.stream.actual(o.Job.Next, o.Mode)
	e.settled += e.survey.charge(&actual, o.Setup)
	f.Start(o.Decision)
	if o.Job.Next == o.Job.End {
		e.settled += e.prices.Finish(o.Job.Job, f.table.Ready[job])
	}
}
