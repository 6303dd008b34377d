package online

import (
	"math"

	"github.com/ppotrain/ppotrain/envs/internal/feature"
	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
)

// lookAhead is how many of each job's operations a survey follows.
const lookAhead = 4

// survey sums up a state for the features of one decision.
type survey struct {
	*State
	prices *floor.Prices

	unit  float64 // the mean duration
	delay float64 // the price of a unit of time for a mean job that is late
	// stake is the price against which others are measured: a mean duration's delay, and a mean choice of machine.
	stake, chargeSpread float64
	meanSetup           float64 // of the next operations, on their machines as those are set up
	late, waiting       float64 // counts of jobs
	idle                float64 // count of machines
	meanBacklog         float64
	meanLoad            float64
	nextFinish          float64 // the time until some machine is expected to be free

	jobs     []outlook // in the order of the state's
	stations []station
	// These are buffers: by machine, and for the modes of one operation.
	others, owns   []float64
	costs, likings []float64
}

// outlook is what is expected of a job.
type outlook struct {
	slack float64 // how long it could still wait and be on time, or zero if that has no price
	late  float64 // about the chance that it will not be
	rate  float64 // the price of its delay, over the survey's delay
}

// station is the work that a machine can expect. An operation counts on each of its machines by a share.
type station struct {
	// speed is the time that the other machines need for the operations that it shares with them, over its own.
	speed       float64
	queue, sole float64 // of the ready operations; the second of those that have no other machine
	coming      float64 // of those that will be ready next
	load        float64 // of all that the survey follows
	rates       float64 // of the jobs in the queue
	gains       float64 // of the operations in the load
	visits      []visit
}

// visit is an operation that may come to a machine.
type visit struct {
	job             *Job
	family          int32
	arrival         float64 // from now
	share, duration float64
	rate            float64
	gain            float64 // see [gainOf]
}

func (v *survey) take(s *State) {
	v.State = s
	v.unit = s.MeanDuration()
	v.delay = delayPrice(s, v.prices)
	v.late = 0
	v.waiting = 0
	v.chargeSpread = 0
	v.meanSetup = 0
	v.jobs = v.jobs[:0]
	for m := range v.stations {
		v.stations[m] = station{visits: v.stations[m].visits[:0]}
	}
	v.measureSpeeds()
	for _, job := range s.Jobs {
		o := v.outlookOf(job)
		v.jobs = append(v.jobs, o)
		v.late += o.late
		v.waiting += float64(feature.Flag(!job.Away))
		v.follow(job, o.rate)
	}
	jobs := float64(max(len(s.Jobs), 1))
	v.chargeSpread /= jobs
	v.meanSetup /= jobs
	v.stake = v.delay*v.unit + v.chargeSpread
	v.sumUpMachines()
}

// measureSpeeds compares the machines on the operations that the survey follows. A fast machine's time is worth more,
// so an operation belongs where it takes the least time for that machine's speed.
func (v *survey) measureSpeeds() {
	v.others = v.others[:0]
	v.owns = v.owns[:0]
	for range v.stations { // with nothing to compare, the speed is 1
		v.others = append(v.others, v.unit)
		v.owns = append(v.owns, v.unit)
	}
	for _, job := range v.Jobs {
		route := v.Route(job)
		for depth := range min(len(route), lookAhead) {
			modes := route[depth].Modes
			if len(modes) == 1 {
				continue
			}
			sum, share := 0.0, 1/float64(len(modes)-1)
			for i := range modes {
				sum += modes[i].Duration
			}
			for i := range modes {
				v.others[modes[i].Machine] += share * (sum - modes[i].Duration)
				v.owns[modes[i].Machine] += modes[i].Duration
			}
		}
	}
	for m := range v.stations {
		v.stations[m].speed = v.others[m] / v.owns[m]
	}
}

func (v *survey) sumUpMachines() {
	v.idle = 0
	v.meanBacklog = 0
	v.meanLoad = 0
	v.nextFinish = 4 * v.unit
	count := float64(len(v.Machines))
	for m, machine := range v.Machines {
		v.meanBacklog += v.backlog(int32(m)) / count
		v.meanLoad += v.stations[m].load / count
		if machine.Busy {
			v.nextFinish = min(v.nextFinish, machine.Free-v.Now)
		} else {
			v.idle++
		}
	}
}

// backlog is the time until a machine could have worked off its queue.
func (v *survey) backlog(machine int32) float64 {
	return v.Machines[machine].Free - v.Now + v.stations[machine].queue
}

func (v *survey) pricesDue(job *Job) bool {
	return v.prices.Of[floor.Tardiness]*job.Weight > 0 && !math.IsInf(job.Due, 1)
}

func (v *survey) outlookOf(job *Job) (o outlook) {
	const waiting = 0.6 // the share of its work that a job is expected to wait
	o.rate = v.prices.Flow / v.delay
	if !v.pricesDue(job) {
		return o
	}
	work := v.Work(job)
	o.slack = job.Due - job.Ready - work
	o.late = (1 + float64(feature.Squash(waiting*work-o.slack, (work+v.unit)/4))) / 2
	o.rate += o.late * v.prices.Of[floor.Tardiness] * job.Weight / v.delay
	return o
}

// follow spreads a job's next operations over their machines, the more to one the less it costs there.
func (v *survey) follow(job *Job, rate float64) {
	const waiting = 1.3
	route, arrival := v.Route(job), job.Ready-v.Now
	for depth := range min(len(route), lookAhead) {
		o := &route[depth]
		least, second := v.rankModes(o)
		sum := 0.0
		v.likings = v.likings[:0]
		for _, cost := range v.costs {
			near := math.Abs(least) + v.unit/8
			x := near / (near + cost - least)
			v.likings = append(v.likings, x*x*x)
			sum += x * x * x
		}
		expected := 0.0
		for i := range o.Modes {
			mode := &o.Modes[i]
			share := v.likings[i] / sum
			expected += share * mode.Duration
			gain := gainOf(v.costs[i], least, second)
			v.stations[mode.Machine].expect(visit{job, o.Family, arrival, share, mode.Duration, rate, gain}, depth, len(o.Modes))
		}
		arrival += waiting * expected
	}
	v.measureChoice(&route[0])
}

func (s *station) expect(v visit, depth, modes int) {
	work := v.share * v.duration
	s.load += work
	s.gains += v.share * v.gain
	switch {
	case depth == 0 && !v.job.Away:
		s.queue += work
		s.sole += work * float64(feature.Flag(modes == 1))
		s.rates += v.share * v.rate
	case depth == 0 || depth == 1 && !v.job.Away:
		s.coming += work
	}
	if depth < 2 {
		s.visits = append(s.visits, v)
	}
}

// cost is a mode's time, partly at its machine's speed, and its charge together, in units of time.
func (v *survey) cost(mode *floor.Mode) float64 {
	const bySpeed = 0.6
	return mode.Duration*(1-bySpeed+bySpeed*v.stations[mode.Machine].speed) + v.prices.Mode(mode)/v.delay
}

// rankModes sets costs to those of an operation's modes, and returns the two least. The second is at most two mean
// durations above the first.
func (v *survey) rankModes(o *floor.Operation) (least, second float64) {
	least = math.Inf(1)
	second = math.Inf(1)
	v.costs = v.costs[:0]
	for i := range o.Modes {
		cost := v.cost(&o.Modes[i])
		v.costs = append(v.costs, cost)
		second = min(second, max(least, cost))
		least = min(least, cost)
	}
	return least, min(second, least+2*v.unit)
}

// gainOf returns by how much a mode costs less than the best of its operation's others.
func gainOf(cost, least, second float64) float64 {
	if cost == least {
		return second - cost
	}
	return least - cost
}

func (v *survey) measureChoice(o *floor.Operation) {
	least, count := math.Inf(1), float64(len(o.Modes))
	for i := range o.Modes {
		mode := &o.Modes[i]
		charge := v.prices.Mode(mode)
		least = min(least, charge)
		v.chargeSpread += (charge + v.prices.Busy[mode.Machine]*v.unit/8) / count
		v.meanSetup += v.Setup(mode.Machine, o) / count
	}
	v.chargeSpread = max(v.chargeSpread-least, 0)
}
