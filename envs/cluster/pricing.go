package cluster

import (
	"cmp"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs/cluster/sim"
)

const (
	// comingJobs is how many jobs a GPU-second is taken to delay besides the larger ones that are there now.
	comingJobs = 2
	// holdSeconds is how long an allocation is expected to last, and so what a restart's wait is set against.
	holdSeconds = 300
)

// pricing values the active jobs. A job's GPU time is charged with the waiting that it causes the jobs with more
// work left. Its cost to go is the least sum of that charge and its own waiting, and these add up to the forecast.
// A job's progress is worth the cost to go that it removes, and one price of a GPU makes demand meet supply.
type pricing struct {
	jobs  []*activeJob // by rising work
	price float64      // of a GPU-second, beyond its weight in the objective
}

// activeJob is a submitted and unfinished job, as of one round.
type activeJob struct {
	*sim.Job
	node, rank int // its places among the jobs shown, by submission and by work
	offers     []offer
	work       float64 // the least GPU-seconds that it still needs
	best       float64 // the highest rate of any offer
	gpuCharge  float64 // what a GPU-second costs, with the waiting that it causes
	costToGo   float64
	wanted     *offer // the offer of highest surplus at the round's price
	taken      *offer
}

// offer is a number of GPUs and a batch. One of no GPUs is a pause.
type offer struct {
	gpus, batch int
	id          int32
	stays       bool    // on the GPUs that the job holds
	delay       float64 // before it progresses
	rate        float64 // the part of the remaining job that it does in a second, for now
	seconds     float64 // to the end, if the job kept these GPUs
	lag         float64 // how much slower it is for now than the same GPUs at another batch
	surplus     float64 // the worth of its progress in a second, less the price of its GPUs
}

func (e *episode) openRound() {
	e.chooseShown()
	active := e.shown
	e.jobs = e.jobs[:min(len(active), cap(e.jobs))]
	e.jobs = append(e.jobs, make([]*activeJob, len(active)-len(e.jobs))...)
	for node, job := range active {
		if e.jobs[node] == nil {
			e.jobs[node] = new(activeJob)
		}
		j := e.jobs[node]
		*j = activeJob{Job: job, node: node, offers: j.offers[:0], work: math.Inf(1)}
		e.collectOffers(j)
	}
	slices.SortFunc(e.jobs, func(i, j *activeJob) int { return cmp.Or(cmp.Compare(i.work, j.work), i.node-j.node) })
	for rank, j := range e.jobs {
		j.rank = rank
	}
	e.ranked = append(e.ranked[:0], e.jobs...)
	e.undecided = e.ranked
	e.left = e.instance.config.GPUs()
	e.described = false
}

// collectOffers lists a pause, each size at one or two batches, and staying. Staying takes the place of a new start
// on as many GPUs, unless the job's are scattered.
func (e *episode) collectOffers(j *activeJob) {
	a := j.Application
	delay := e.cluster.Delay(j.Job)
	j.offers = append(j.offers, offer{seconds: math.Inf(1)})
	for _, s := range e.instance.scalings[j.Index].sizes {
		whole, soon := s.whole[j.Epoch], s.soon[j.Epoch]
		seconds := whole.remaining(a, j.Epoch, j.Progress)
		near := soon.nearRate(a, j.Epoch)
		j.work = min(j.work, float64(s.gpus)*seconds)
		for i, c := range [...]*batchPlan{soon, whole} {
			if i > 0 && whole == soon {
				break
			}
			pace := c.nearRate(a, j.Epoch) / near
			o := offer{gpus: s.gpus, batch: c.batch, delay: delay, seconds: seconds}
			o.rate, o.lag = pace/seconds, 1-pace
			if s.gpus != j.Held {
				j.add(o)
			} else if held, err := j.PaceAt(c.batch); err == nil {
				slowing := held.Seconds / c.pace.Seconds
				if slowing > 1.02 {
					j.add(o)
				}
				o.stays = true
				o.delay = j.Wait
				o.rate /= slowing
				o.seconds = seconds * slowing
				j.add(o)
			} else {
				j.add(o)
			}
		}
	}
}

func (j *activeJob) add(o offer) {
	o.id = int32(len(j.offers))
	j.best = max(j.best, o.rate)
	j.offers = append(j.offers, o)
}

// cost returns the offer's cost to the end of the job, at some prices.
func (o *offer) cost(perWait, perGPU float64) float64 {
	return (perWait + perGPU*float64(o.gpus)) * (o.delay + o.seconds)
}

// leastCost returns the cost of the job's cheapest offer, other than a pause.
func (j *activeJob) leastCost(perWait, perGPU float64) float64 {
	least := math.Inf(1)
	for i := 1; i < len(j.offers); i++ {
		if cost := j.offers[i].cost(perWait, perGPU); cost < least {
			least = cost
		}
	}
	return least
}

// forecast sets the cost to go of the first count of the jobs shown, as if there were no others but the backlog.
// It returns their sum and the backlog's.
func (e *episode) forecast(count int) (sum float64) {
	larger := float64(count + e.backlog.count)
	sum = e.backlog.costToGo
	for _, j := range e.jobs {
		if j.node < count {
			larger--
			j.gpuCharge = e.perGPU + e.perWait*(larger+comingJobs)/float64(e.instance.config.GPUs())
			j.costToGo = j.leastCost(e.perWait, j.gpuCharge)
			sum += j.costToGo
		}
	}
	return sum
}

// setPrice finds, by bisection, the least price at which the jobs want no more GPUs than there are.
func (e *episode) setPrice() {
	low, high := 0.0, 0.0
	for _, j := range e.jobs {
		high = max(high, j.costToGo*j.offers[1].rate)
	}
	if e.demand(0) <= e.left {
		return
	}
	for range 10 {
		if middle := (low + high) / 2; e.demand(middle) > e.left {
			low = middle
		} else {
			high = middle
		}
	}
	e.demand(high)
}

// demand sets the price, each offer's surplus and each job's want.
func (e *episode) demand(price float64) (gpus int) {
	e.price = price
	for _, j := range e.jobs {
		j.wanted = &j.offers[0]
		for i := 1; i < len(j.offers); i++ {
			o := &j.offers[i]
			hold := o.seconds // a job that is not running has to start some time
			if j.Held > 0 {
				hold = math.Min(holdSeconds, o.seconds)
			}
			o.surplus = j.costToGo*o.rate*hold/(hold+o.delay) - (e.perGPU+price)*float64(o.gpus)
			if o.surplus > j.wanted.surplus {
				j.wanted = o
			}
		}
		gpus += j.wanted.gpus
	}
	return gpus
}
