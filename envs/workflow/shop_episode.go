package workflow

import (
	"context"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/internal/feature"
)

// The widths of the features Shop.
const (
	shopNodeFeatures   = 8
	contestantFeatures = 40 + visitFeatures
	shopOptionFeatures = 1
	shopStateFeatures  = 14
	itemFeatures       = 5 + visitFeatures
)

// maxContestants bounds the candidates. Those of highest rank are kept.
const maxContestants = 32

// shopEpisode shows an episode with the features Shop.
type shopEpisode struct {
	*episode
	feature.Tables
	contest    []contestant
	isPlaced   []bool
	graphEdges []envs.Edge
	plan       loadPlan
	traffic    traffic
}

// contestant is a candidate, by its place in the window, and its offer on the machine that is contested.
type contestant struct {
	place int
	offer *offer
}

func newShopEpisode(e *episode) *shopEpisode {
	s := &shopEpisode{episode: e, isPlaced: make([]bool, e.instance.Tasks())}
	s.plan.prepare(e)
	s.traffic.prepare(e, &s.plan)
	s.findContest()
	return s
}

// findContest follows Giffler and Thompson. Of all the ready operations' offers, take the one that finishes first.
// Whatever runs next on its machine either starts before then, and so is ready too, or loses nothing by letting it go
// first. So some shortest schedule goes on with an operation that can start there before that finish, and nothing else
// need be offered. The one that finishes first leads the list.
func (s *shopEpisode) findContest() {
	s.contest, s.traffic.current = s.contest[:0], false
	var first contestant
	for place, p := range s.window.candidates {
		if first.offer == nil || p.finish < first.offer.Finish {
			first = contestant{place, &p.offers[slices.IndexFunc(p.offers, func(o offer) bool { return o.Finish == p.finish })]}
		}
	}
	if first.offer == nil {
		return
	}
	s.contest = append(s.contest, first)
	for place, p := range s.window.candidates {
		for i := 0; place != first.place && p.start < first.offer.Finish && i < len(p.offers); i++ {
			o := &p.offers[i]
			if o.device == first.offer.device && o.Start < first.offer.Finish && len(s.contest) < maxContestants {
				s.contest = append(s.contest, contestant{place, o})
			}
		}
	}
	s.plan.level(s.episode, planMoves)
}

func (s *shopEpisode) Step(ctx context.Context, candidate, option int) (envs.Outcome, error) {
	place := s.contest[candidate].place
	task := s.window.candidates[place].index
	s.isPlaced[task] = true
	s.plan.remove(task)
	outcome, err := s.episode.Step(ctx, place, option)
	s.findContest()
	return outcome, err
}

// Graph has a node for each operation, and then one for each machine. An operation that is still to be placed has
// edges to its successors and to the machine that takes most of it, through which it hears of its competitors.
func (s *shopEpisode) Graph() envs.Graph {
	in, horizon := s.instance, s.horizon()
	nodes := in.Tasks() + len(in.devices)
	row := s.NodeRows.Reset(nodes * shopNodeFeatures)
	add := func(t *task, placed bool, device int32) {
		row.Flag("is_machine", t.choices == 0).Flag("is_placed", placed).Squash("work", t.work, in.meanWork)
		row.Portion("path_before", t.head, in.criticalWork).Portion("path_after", t.tail, in.criticalWork)
		row.Count("machines", t.choices, 2).Squash("machine_slack", s.slack(device), horizon/8)
		row.Squash("machine_busy", s.forecast.devices[device].free-s.forecast.earliest, s.meanDuration)
	}
	s.graphEdges = s.graphEdges[:0]
	for t := range in.tasks {
		machine := s.plan.mainPart(int32(t)).machine
		if add(&in.tasks[t], s.isPlaced[t], machine); s.isPlaced[t] {
			continue
		}
		s.graphEdges = append(s.graphEdges, envs.Edge{From: int32(t), To: int32(in.Tasks()) + machine})
		for _, child := range in.children.of(int32(t)) {
			s.graphEdges = append(s.graphEdges, envs.Edge{From: int32(t), To: child})
		}
	}
	for d := range int32(len(in.devices)) {
		add(new(task), false, d)
	}
	return envs.Graph{Nodes: nodes, Features: row.Values, Edges: s.graphEdges}
}

// Candidates describes each contestant by its offer. A gap is its distance from the best of the contestants.
func (s *shopEpisode) Candidates() envs.Candidates {
	const width = contestantFeatures + routeItems*itemFeatures
	row, best := s.CandidateRows.Reset(len(s.contest)*width), extremes{start: math.Inf(1), finish: math.Inf(1)}
	s.tasks = s.tasks[:0]
	for _, c := range s.contest {
		p := s.window.candidates[c.place]
		best.start, best.finish = min(best.start, c.offer.Start), min(best.finish, c.offer.Finish)
		best.end, best.tail = max(best.end, c.offer.Finish+p.tail), max(best.tail, p.tail)
		s.tasks = append(s.tasks, p.index)
	}
	for i, c := range s.contest {
		// With no choice to make, a row is left blank. The first step's is written all the same, for its names.
		if len(s.contest) > 1 || s.placed == 0 {
			s.traffic.project(s.episode)
			s.describeContestant(row, c, &best)
		}
		row.Zeros((i+1)*width - len(row.Values))
	}
	s.describeShop()
	return envs.Candidates{Nodes: s.tasks, Features: row.Values, State: s.StateRow.Values}
}

func (s *shopEpisode) describeContestant(row *feature.Rows, c contestant, best *extremes) {
	p, o, duration, horizon := s.window.candidates[c.place], c.offer, s.meanDuration, s.horizon()
	row.Portion("work_left", s.remaining, s.instance.totalWork).Squash("time_left", horizon, 10*duration)
	row.Contrast("ready_vs_devices", s.ready(), float64(len(s.forecast.devices)))
	row.Squash("start_gap_fine", o.Start-best.start, duration/8).Squash("start_gap", o.Start-best.start, duration)
	row.Squash("finish_gap", o.Finish-best.finish, duration).Squash("queueing", o.Start-p.arrival, duration)
	row.Squash("start_after_first_finish", o.Start-best.finish, duration/2).Squash("idle", s.idle(o), duration/4)
	row.Squash("path_end_gap", best.end-o.Finish-p.tail, duration).Squash("path_after_gap", best.tail-p.tail, 3*duration)
	row.Portion("path_after", p.tail, horizon).Squash("tasks_after", p.task.depth, 6)
	row.Flag("finishes_first", c == s.contest[0])
	s.describeAlternatives(row, p, o)
	s.plan.describe(row, p.index, o.device)
	taken := *p
	taken.best = o
	s.window.candidates[c.place] = &taken // so that it is no rival of its own
	s.describeRivals(row, &taken, s.forecast.pathEnd)
	s.describeRoute(row, &taken, s.forecast.pathEnd)
	s.window.candidates[c.place] = p
	s.traffic.describe(row, c.place, p.index, o)
}

// describeAlternatives compares an offer with the best of the operation's others, which count as endless if absent.
func (s *shopEpisode) describeAlternatives(row *feature.Rows, p *readyTask, o *offer) {
	never := o.Finish + 1e9*s.meanDuration
	regret, finish, queued := o.regret+1e9*s.meanTaskCost(), never, never
	for i := range p.offers {
		other := &p.offers[i]
		if device := &s.forecast.devices[other.device]; other != o && !device.hidden {
			regret, finish = min(regret, other.regret), min(finish, other.Finish)
			queued = min(queued, other.Finish+device.queue-other.length*float64(feature.Flag(other == p.best)))
		}
	}
	row.Squash("duration_excess", o.length-p.task.shortest, s.meanDuration/2)
	row.Squash("regret_elsewhere", regret-o.regret, s.meanTaskCost())
	row.Squash("finish_elsewhere", finish-o.Finish, s.meanDuration)
	row.Squash("finish_after_queue_elsewhere", queued-o.Finish, 2*s.meanDuration)
}

// Options offers the machine that is contested. An operation gets another by waiting for that one's contest.
func (s *shopEpisode) Options(candidate int) envs.Options {
	o := s.contest[candidate].offer
	s.ids, s.offers = append(s.ids[:0], o.device), append(s.offers[:0], o)
	return envs.Options{IDs: s.ids, Features: s.OptionRows.Reset(shopOptionFeatures).Add("one", 1).Values}
}

// describeShop writes what the critics see. They have to foresee a sum of rewards, so ends are in that unit, and are
// not squashed within a forecast's distance of it.
func (s *shopEpisode) describeShop() {
	f, row := &s.forecast, s.StateRow.Reset(shopStateFeatures)
	var paths, loads, busy spread
	for _, p := range s.window.candidates {
		paths.add(p.end - f.makespan)
	}
	for d := range f.devices {
		loads.add(-s.slack(int32(d)))
		busy.add(f.devices[d].free - f.earliest)
	}
	add := func(name string, seconds float64) {
		row.Add(name, float32(rewardScale/2*min(max(s.perTime*seconds/s.initial, -1), 1)))
	}
	row.Portion("work_left", s.remaining, s.instance.totalWork).Squash("time_left", s.horizon(), 10*s.meanDuration)
	row.Contrast("ready_vs_devices", s.ready(), float64(len(f.devices))).Count("contestants", len(s.contest), 3)
	row.Squash("mean_duration_cost", s.perTime*s.meanDuration, s.initial/20)
	add("horizon", s.horizon()/4)
	add("path_end", f.pathEnd-f.makespan)
	add("mean_path_end", paths.mean()/2)
	add("path_end_deviation", paths.deviation())
	add("load_end", f.loadEnd-f.makespan)
	add("mean_load_end", loads.mean())
	add("load_end_deviation", loads.deviation())
	add("mean_device_busy", busy.mean())
	add("makespan_to_come", (f.makespan-s.table.totals.Time)/4)
}

type spread struct{ count, sum, squares float64 }

func (s *spread) add(v float64) { s.count, s.sum, s.squares = s.count+1, s.sum+v, s.squares+v*v }
func (s *spread) mean() float64 { return s.sum / s.count }

func (s *spread) deviation() float64 { return math.Sqrt(max(s.squares/s.count-s.mean()*s.mean(), 0)) }
