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

// market appraises the active jobs. A job's GPU time is charged with the waiting that it causes the jobs with more
// work left; the least sum of that charge and its own waiting is its burden, and the burdens add up to the outlook.
// A job's progress is worth the burden that it removes, and one price of a GPU makes demand meet supply.
type market struct {
	bids  []*bid // by rising work
	price float64
}

// bid is an active job in one round.
type bid struct {
	*sim.Job
	node   int // its place among the active jobs
	offers []offer
	work   float64 // the least GPU-seconds that it still needs
	best   float64 // the highest rate of any offer
	toll   float64 // on a GPU-second
	burden float64
	wanted *offer // at the market's price
	taken  *offer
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
	active := e.cluster.Active()
	e.bids = e.bids[:min(len(active), cap(e.bids))]
	e.bids = append(e.bids, make([]*bid, len(active)-len(e.bids))...)
	for node, j := range active {
		if e.bids[node] == nil {
			e.bids[node] = new(bid)
		}
		b := e.bids[node]
		*b = bid{Job: j, node: node, offers: b.offers[:0], work: math.Inf(1)}
		e.collectOffers(b)
	}
	slices.SortFunc(e.bids, func(a, b *bid) int { return cmp.Or(cmp.Compare(a.work, b.work), a.node-b.node) })
	e.undecided, e.left = append(e.undecided[:0], e.bids...), e.instance.config.GPUs()
	e.view.described = false
}

// collectOffers lists a pause, each size at one or two batches, and staying. Staying takes the place of a new start
// on as many GPUs, unless the job's are scattered.
func (e *episode) collectOffers(b *bid) {
	a, delay := b.Application, e.cluster.Delay(b.Job)
	b.offers = append(b.offers, offer{seconds: math.Inf(1)})
	for _, s := range e.instance.menus[b.Index].sizes {
		whole, soon := s.whole[b.Epoch], s.soon[b.Epoch]
		seconds, near := whole.remaining(a, b.Epoch, b.Progress), soon.nearRate(a, b.Epoch)
		b.work = min(b.work, float64(s.gpus)*seconds)
		for i, c := range [...]*course{soon, whole} {
			if i > 0 && whole == soon {
				break
			}
			pace := c.nearRate(a, b.Epoch) / near
			o := offer{gpus: s.gpus, batch: c.batch, delay: delay, rate: pace / seconds, seconds: seconds, lag: 1 - pace}
			if s.gpus != b.Held {
				b.add(o)
			} else if held, err := b.PaceAt(c.batch); err == nil {
				slowing := held.Seconds / c.pace.Seconds
				if slowing > 1.02 {
					b.add(o)
				}
				o.stays, o.delay, o.rate, o.seconds = true, b.Wait, o.rate/slowing, seconds*slowing
				b.add(o)
			} else {
				b.add(o)
			}
		}
	}
}

func (b *bid) add(o offer) {
	o.id, b.best = int32(len(b.offers)), max(b.best, o.rate)
	b.offers = append(b.offers, o)
}

// cost returns the offer's cost to the end of the job, at some prices.
func (o *offer) cost(perWait, perGPU float64) float64 {
	return (perWait + perGPU*float64(o.gpus)) * (o.delay + o.seconds)
}

type priced struct {
	*offer
	cost float64
}

func (b *bid) least(perWait, perGPU float64) priced {
	best := priced{cost: math.Inf(1)}
	for i := 1; i < len(b.offers); i++ {
		if cost := b.offers[i].cost(perWait, perGPU); cost < best.cost {
			best = priced{&b.offers[i], cost}
		}
	}
	return best
}

// outlook sets the burdens of the first count of the active jobs, as if there were no others, and returns their sum.
func (e *episode) outlook(count int) (sum float64) {
	larger := float64(count)
	for _, b := range e.bids {
		if b.node < count {
			larger--
			b.toll = e.perGPU + e.perWait*(larger+comingJobs)/float64(e.instance.config.GPUs())
			b.burden = b.least(e.perWait, b.toll).cost
			sum += b.burden
		}
	}
	return sum
}

// setPrice finds, by bisection, the least price at which the jobs want no more GPUs than there are.
func (e *episode) setPrice() {
	low, high := 0.0, 0.0
	for _, b := range e.bids {
		high = max(high, b.burden*b.offers[1].rate)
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
	for _, b := range e.bids {
		b.wanted = &b.offers[0]
		for i := 1; i < len(b.offers); i++ {
			o := &b.offers[i]
			hold := o.seconds // a job that is not running has to start some time
			if b.Held > 0 {
				hold = math.Min(holdSeconds, o.seconds)
			}
			if o.surplus = b.burden*o.rate*hold/(hold+o.delay) - (e.perGPU+price)*float64(o.gpus); o.surplus > b.wanted.surplus {
				b.wanted = o
			}
		}
		gpus += b.wanted.gpus
	}
	return gpus
}
