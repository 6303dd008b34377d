package placement

import (
	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/internal/feature"
)

var limitedShape = envs.Shape{Node: nodeFeatures, Candidate: 32, Option: 32, State: 9}

func (e *limitedEpisode) Graph() envs.Graph {
	return envs.Graph{Nodes: len(e.tasks), Features: e.nodes, Edges: e.instance.data.Edges}
}

// Candidates shows each stretch by its best offer, at that run's first task.
func (e *limitedEpisode) Candidates() envs.Candidates {
	row := e.CandidateRows.Reset(len(e.leads) * limitedShape.Candidate)
	top := &e.leads[0].best
	e.candidateNodes = e.candidateNodes[:0]
	for i := range e.leads {
		whole := e.leads[i].whole
		best := &e.leads[i].best
		second := e.leads[i].second
		e.candidateNodes = append(e.candidateNodes, best.start)
		row.Add("stretch_length", float32(whole.tasks())/float32(e.instance.length))
		row.Squash("lag", best.score-top.score, e.hop/4)
		row.Squash("site_excess", e.sites[best.site].excess, e.hop/20)
		row.Add("job_not_begun", feature.Flag(int(whole.tasks()) == e.instance.jobLength(e.instance.job(whole.start))))
		row.Squash("gain_coarse", best.gain, 4*e.hop)
		row.Squash("second_site_regret", min(best.gain-second, 100*e.hop), e.hop)
		row.Squash("lag_fine", best.score-top.score, e.hop/40).Squash("gain_lag", best.gain-top.gain, e.hop)
		row.Add("is_whole", feature.Flag(best.stretch == whole))
		e.describeOffer(row, best, i == 0)
	}
	state := e.StateRow.Reset(limitedShape.State)
	largest := 0.0
	for _, o := range e.open {
		largest = max(largest, o.share)
	}
	state.Add("tasks_left", e.shareLeft()).Squash("best_gain", top.gain, 2*e.hop)
	state.Add("largest_share", float32(largest))
	state.Add("stretches", float32(len(e.stretches))/float32(e.instance.data.Jobs))
	state.Squash("hop", e.hop, e.span.Time/10).Squash("mean_hop", e.meanHop, e.span.Time/10)
	state.Squash("rate", e.rate*e.span.Cost, e.span.Time)
	state.Squash("promise", e.promise, 20*e.hop).Squash("hops_left", e.meanHop*float64(e.shareLeft()), e.hop)
	return envs.Candidates{Nodes: e.candidateNodes, Features: row.Values, State: state.Values}
}

func (e *limitedEpisode) shareLeft() float32 { return float32(e.left) / float32(len(e.tasks)) }

// Options compares each of a stretch's offers with its best.
func (e *limitedEpisode) Options(candidate int) envs.Options {
	whole := e.leads[candidate].whole
	offers := e.offersOf(candidate)
	row := e.OptionRows.Reset(len(offers) * limitedShape.Option)
	best := &offers[0]
	e.optionIDs = e.optionIDs[:0]
	for i := range offers {
		o := &offers[i]
		s := &e.sites[o.site]
		regret := best.score - o.score
		e.optionIDs = append(e.optionIDs, s.index*runKinds+int32(o.kind))
		row.Squash("regret_fine", regret, e.hop/100).Squash("regret", regret, e.hop/10).Squash("regret_coarse", regret, e.hop)
		row.Squash("gain_regret", best.gain-o.gain, e.hop).Add("is_whole", feature.Flag(o.stretch == whole))
		row.Add("cuts", (feature.Flag(o.start > whole.start)+feature.Flag(o.end < whole.end))/2)
		row.Squash("site_excess_fine", s.excess, e.hop/200).Squash("site_excess", s.excess, e.hop/20)
		row.Add("part_of_stretch", float32(o.tasks()/whole.tasks()))
		e.describeOffer(row, o, i == 0)
	}
	return envs.Options{IDs: e.optionIDs, Features: row.Values}
}

// describeOffer adds what a candidate and an option both say of a run and its site.
func (e *limitedEpisode) describeOffer(row *feature.Rows, o *offer, isBest bool) {
	s := &e.sites[o.site]
	tasks := o.tasks()
	var entries, looseIn, looseOut, ties float64
	for task := o.start; task < o.end; task++ {
		t := &e.tasks[task]
		entries += t.entries
		looseIn += t.looseIn
		looseOut += t.looseOut
		ties += float64(e.ties[o.site*len(e.tasks)+int(task)])
	}
	length, dearest := float64(e.instance.length), e.sites[len(e.sites)-1].Cost
	row.Squash("gain", o.gain, e.hop).Squash("gain_of_a_task", o.gain/tasks, e.hop/10)
	row.Add("length", float32(tasks/length)).Add("share", float32(s.quota/float64(e.left)))
	row.Add("part_of_quota", float32(min(tasks/max(s.quota, 1e-9), 2))).Squash("quota_after", s.quota-tasks, length/2)
	row.Squash("room_after", s.room-tasks, length)
	row.Add("is_unused", feature.Flag(s.free == e.instance.limits[s.index]))
	row.Add("latency", feature.Contrast(s.Latency, e.meanHop)).Squash("latency_gap", s.Latency-e.meanHop, e.hop)
	row.Squash("ties", ties, 2).Squash("hops_in", entries-looseIn-ties, 2)
	row.Squash("loose_in", looseIn, 3).Squash("loose_out", looseOut, 4)
	row.Add("tasks_left", e.shareLeft()).Add("is_best", feature.Flag(isBest))
	row.Squash("partner_gain", e.partnerEdges(o.stretch)*s.Latency*min(max(s.quota-tasks, 0)/length, 1), e.hop)
	row.Add("fills_quota", feature.Flag(s.quota > 0 && tasks >= s.quota))
	row.Add("has_quota", feature.Flag(s.quota > 0)).Add("holds_the_rest", feature.Flag(s.room >= float64(e.left)))
	row.Squash("cut_price", s.Latency*(entries-ties-looseIn), e.hop)
	row.Squash("cost_gap", e.rate*tasks*(s.Cost-min(e.budget/float64(e.left), dearest)), 4*e.hop)
	row.Squash("few_left", length, float64(e.left))
}

// partnerEdges is the most edges that a run has with the unplaced tasks of any one other job.
func (e *limitedEpisode) partnerEdges(run stretch) (most float64) {
	in := e.instance
	job := in.job(run.start)
	e.partners = append(e.partners[:0], make([]float64, in.data.Jobs)...)
	for _, edge := range in.links.Of(int32(job)) {
		own, other := edge.From, edge.To
		if in.job(other) == job {
			own, other = other, own
		}
		if partner := in.job(other); own >= run.start && own < run.end && partner != job && !e.tasks[other].placed {
			e.partners[partner]++
			most = max(most, e.partners[partner])
		}
	}
	return most
}

// Estimate implements [envs.Estimator].
func (e *limitedEpisode) Estimate(candidate, option int) float64 {
	return -e.offersOf(candidate)[option].score
}
