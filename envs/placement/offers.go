package placement

import (
	"cmp"
	"math"
	"slices"
)

const (
	// mostLeads and mostOffers bound a step's candidates and options. With more, a short training learns less.
	mostLeads, mostOffers = 4, 4
	// costTieBreak is the weight of cost beside the time's 1, each in units of the front's span.
	costTieBreak = 0.01
)

// The greedy rule's constants are the best of a search on generated instances. The first two are in hops.
const (
	lengthBias     = 0.15 // what a task is taken to gain more in a longer run, and less in a shorter one
	outsidePenalty = 0.01 // on a site that has no quota
	leastShare     = 0.05 // of a site, as a factor of the score
	nearlyAll      = 0.97 // the share above which a site is offered no part of a stretch that it can take whole
)

// The kinds of run that are offered for each stretch and site.
const (
	bestRun    = iota // gains most, within the site's quota
	wholeRun          // the stretch itself
	shorterRun        // the same, if each task gained less
	longerRun         // gains most if each task gained more, whatever the quota
	runKinds
)

// offer is a run of tasks for a site.
type offer struct {
	stretch
	site, kind int
	// gain is the time that it saves, against leaving the run to the relaxation and giving the site mean tasks.
	gain float64
	// score is how the greedy rule ranks it.
	score float64
}

// offering holds a step's offers.
type offering struct {
	leads   []lead  // the candidates, from the best down
	offers  []offer // the options of one candidate, from the best down
	offered int     // which that is, or -1
	promise float64 // about the time that choosing well will save
}

// lead is a stretch with its best offer, and what the best on any other site gains.
type lead struct {
	whole  stretch
	best   offer
	second float64
}

// survey finds the candidates. It returns the outlook: the objective that is expected at the end, in hops.
func (e *limitedEpisode) survey() float64 {
	time, cost := e.committed, e.spent
	e.leads, e.offered = e.leads[:0], -1
	if e.left > 0 {
		e.openSites()
		rest := e.timeTasks()
		for _, whole := range e.stretches {
			e.leads = append(e.leads, e.leadOf(whole))
		}
		slices.SortStableFunc(e.leads, func(a, b lead) int { return cmp.Compare(b.best.score, a.best.score) })
		e.promise = e.promised()
		e.leads = e.leads[:min(len(e.leads), mostLeads)]
		time = time + rest.Time - e.promise
		cost += rest.Cost
	}
	return (time + costTieBreak*cost/e.span.Cost*e.span.Time) / e.hop
}

// promised sums the leads' gains, as far as the quotas have room for them. With that in the outlook, a step is rewarded
// for what its choice changes, and not for a gain that any order of steps would take.
func (e *limitedEpisode) promised() (gain float64) {
	e.perSite = e.perSite[:0]
	for _, s := range e.sites {
		e.perSite = append(e.perSite, s.quota)
	}
	for _, l := range e.leads {
		if o := &l.best; o.gain > 0 {
			taken := min(o.tasks(), e.perSite[o.site])
			gain += o.gain * taken / o.tasks()
			e.perSite[o.site] -= taken
		}
	}
	return gain
}

func (e *limitedEpisode) leadOf(whole stretch) lead {
	e.offerRuns(whole, shorterRun)
	l := lead{whole: whole, best: e.offers[0], second: math.Inf(-1)}
	for _, o := range e.offers {
		if o.score > l.best.score {
			l.best = o
		}
	}
	for _, o := range e.offers {
		if o.site != l.best.site {
			l.second = max(l.second, o.gain)
		}
	}
	return l
}

func (e *limitedEpisode) offersOf(candidate int) []offer {
	if e.offered != candidate {
		e.offered = candidate
		e.offerRuns(e.leads[candidate].whole, runKinds)
		slices.SortStableFunc(e.offers, func(a, b offer) int { return cmp.Compare(b.score, a.score) })
		e.offers = e.offers[:min(len(e.offers), mostOffers)]
	}
	return e.offers
}

// offerRuns makes a stretch's offers, of the first few kinds.
func (e *limitedEpisode) offerRuns(whole stretch, kinds int) {
	e.offers = e.offers[:0]
	for i := range e.open {
		o, first := &e.open[i], len(e.offers)
		e.scan(whole, o)
		for kind := range kinds {
			from, to := e.runOf(kind, int(whole.end-whole.start), o)
			to = from + e.fitting(whole.start+int32(from), to-from, e.sites[o.at].free)
			run := stretch{whole.start + int32(from), whole.start + int32(to)}
			if from == to || slices.ContainsFunc(e.offers[first:], func(other offer) bool { return other.stretch == run }) {
				continue
			}
			gain := e.runs.closing[to] - e.runs.opening[from] - e.overshoot(o, run.tasks())
			score := gain / run.tasks() * max(o.share, leastShare)
			if o.share == 0 {
				score -= outsidePenalty * e.hop
			}
			e.offers = append(e.offers, offer{run, o.at, kind, gain, score})
		}
	}
	if len(e.offers) == 0 { // a task is too large for the sites that the budget allows
		cloud := slices.IndexFunc(e.sites, func(s quotaSite) bool { return int(s.index) == e.instance.Cloud() })
		e.offers = append(e.offers, offer{stretch: stretch{whole.start, whole.start + 1}, site: cloud, score: -e.hop})
	}
}

// fitting returns how many of some tasks in a row have a demand within what is free.
func (e *limitedEpisode) fitting(first int32, tasks int, free float64) int {
	for n := 0; e.instance.demands != nil && n < tasks; n++ {
		free -= e.instance.demands[int(first)+n]
		if free < 0 {
			return n
		}
	}
	return tasks
}

// runOf returns one kind of run of the stretch that was scanned last. It is empty if that kind is not offered.
func (e *limitedEpisode) runOf(kind, length int, o *openSite) (from, to int) {
	within := o.most
	if quota := e.sites[o.at].quota; quota >= 1 {
		within = min(within, int(math.Ceil(quota-1e-6)))
	}
	switch {
	case kind == wholeRun && length <= o.most:
		return 0, length
	case kind == wholeRun, o.share > nearlyAll && length <= within, o.share == 0 && kind != bestRun:
		return 0, 0
	case kind == shorterRun:
		return e.runs.best(-lengthBias*e.hop, within)
	case kind == longerRun:
		return e.runs.best(lengthBias*e.hop, o.most)
	}
	return e.runs.best(0, within)
}
