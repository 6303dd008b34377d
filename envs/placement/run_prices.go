package placement

import (
	"cmp"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
)

// mostSites bounds the sites that a step looks at: those with the least excess.
const mostSites = 12

// pricing holds what a step knows of the sites, from which it prices runs of tasks.
type pricing struct {
	open    []openSite
	meanHop float64 // the latency of an unplaced task's site
	// pooled has each task's time over a mean task's, if it is left to the relaxation.
	pooled  []float64
	runs    runScan
	perSite []float64 // scratch
}

// openSite is a site that can take tasks.
type openSite struct {
	at    int
	most  int     // tasks, by its room and the budget
	share float64 // of the unplaced tasks
	// times has each unplaced task's time there, but for a part that is the same on every site; mean is their mean.
	times []float64
	mean  float64
}

// openSites finds the sites that have room, and that the budget allows.
func (e *limitedEpisode) openSites() {
	sites := e.sites
	left := float64(e.left)
	slack := e.budget
	e.perSite = e.perSite[:0]
	for _, s := range sites {
		n := min(left, s.room)
		e.perSite = append(e.perSite, n)
		left -= n
		slack -= n * s.Cost
	}
	all := e.open[:cap(e.open)] // keeps the memory of times
	for len(all) < len(sites) {
		all = append(all, openSite{})
	}
	e.open = all[:0]
	for at, s := range sites {
		if most := e.affordable(at, e.perSite, slack); most > 0 {
			times := all[len(e.open)].times
			e.open = append(e.open, openSite{at: at, most: most, share: s.quota / float64(e.left), times: times})
		}
	}
	if len(e.open) > mostSites {
		byExcess := func(a, b openSite) int { return cmp.Compare(sites[a.at].excess, sites[b.at].excess) }
		slices.SortStableFunc(e.open, byExcess)
		e.open = e.open[:mostSites]
	}
}

// timeTasks times each unplaced task on each open site, and returns what those tasks should add to the totals.
func (e *limitedEpisode) timeTasks() (rest envs.Objectives) {
	work := e.instance.data.Work
	count := len(e.tasks)
	loose := 0.0
	if e.pooled == nil {
		e.pooled = make([]float64, count)
	}
	clear(e.pooled)
	e.meanHop = 0
	shares := 0.0
	for _, o := range e.open {
		shares += o.share
	}
	for _, st := range e.stretches {
		for _, t := range e.tasks[st.start:st.end] {
			loose += t.looseIn
		}
	}
	for i := range e.open {
		o := &e.open[i]
		s := &e.sites[o.at]
		ties := e.ties[o.at*count:]
		sum := 0.0
		if o.times == nil {
			o.times = make([]float64, count)
		}
		perWork := 1 / s.Speed
		share := o.share
		for _, st := range e.stretches {
			for task := st.start; task < st.end; task++ {
				t := &e.tasks[task]
				time := work[task]*perWork + s.Latency*(t.entries-float64(ties[task])-share*(t.looseIn+t.looseOut))
				o.times[task] = time
				sum += time
			}
		}
		o.mean = sum / float64(e.left)
		part := share / cmp.Or(shares, 1)
		for _, st := range e.stretches {
			for task := st.start; part > 0 && task < st.end; task++ {
				e.pooled[task] += part * (o.times[task] - o.mean)
			}
		}
		// Both ends of a loose edge have counted its chance of staying whole.
		rest.Time += part * (sum + share*s.Latency*loose)
		rest.Cost += part * float64(e.left) * s.Cost
		e.meanHop += part * s.Latency
	}
	if shares > 0 {
		e.raiseExcess()
	}
	return rest
}

// raiseExcess charges each site that has no quota for the edges that it would break, and the others keep whole.
func (e *limitedEpisode) raiseExcess() {
	dearest := math.Inf(-1)
	for _, o := range e.open {
		if o.share > 0 {
			dearest = max(dearest, o.mean+e.rate*e.sites[o.at].Cost)
		}
	}
	for _, o := range e.open {
		if s := &e.sites[o.at]; o.share == 0 {
			s.excess = max(s.excess, o.mean+e.rate*s.Cost-dearest)
		}
	}
}

// scan prices the runs of a stretch on a site.
func (e *limitedEpisode) scan(whole stretch, o *openSite) {
	s := &e.sites[o.at]
	length := int(whole.end - whole.start)
	enter := s.Latency * (1 - o.share)
	leave := max(e.meanHop-o.share*s.Latency, 0)
	opening := slices.Grow(e.runs.opening[:0], length+1)[:length+1]
	closing := slices.Grow(e.runs.closing[:0], length+1)[:length+1]
	tasks := e.tasks[whole.start:whole.end]
	pooled := e.pooled[whole.start:]
	times := o.times[whole.start:]
	sum := 0.0
	each := o.mean - s.excess
	for k := range tasks {
		opening[k], closing[k] = sum+enter*tasks[k].crossing, sum-leave*tasks[k].crossing
		sum += pooled[k] - times[k] + each
	}
	opening[0], closing[length] = 0, sum
	e.runs = runScan{opening, closing}
}

// overshoot is about the time that is lost by giving a site more than its quota, and so the others less.
func (e *limitedEpisode) overshoot(o *openSite, tasks float64) float64 {
	s := &e.sites[o.at]
	if e.rate == 0 || s.quota == 0 || tasks <= s.quota || o.share > 0.999 {
		return 0
	}
	others := (e.budget/float64(e.left) - o.share*s.Cost) / (1 - o.share)
	return (tasks - s.quota) * e.rate * math.Abs(s.Cost-others)
}

// runScan prices the runs of one stretch on one site: that from a up to b gains closing[b] - opening[a].
type runScan struct{ opening, closing []float64 }

// best returns the run of at most some tasks that gains most, with a bias added for each task. Longer runs win ties.
func (r runScan) best(bias float64, most int) (from, to int) {
	best, start, lowest := math.Inf(-1), 0, math.Inf(1)
	for end := 1; end < len(r.closing); end++ {
		next := end - 1
		if end-start > most { // the lowest opening is out of reach, so look at the others again
			next = end - most
			lowest = math.Inf(1)
		}
		for ; next < end; next++ {
			if opening := r.opening[next] + bias*float64(next); opening < lowest {
				start, lowest = next, opening
			}
		}
		if gain := r.closing[end] + bias*float64(end) - lowest; gain >= best {
			best, from, to = gain, start, end
		}
	}
	return from, to
}
