package workflow

import (
	"context"
	"math"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/internal/feature"
)

// The widths of the features Shop.
const (
	shopNodeFeatures   = 8
	contestantFeatures = 31 + visitFeatures
	shopOptionFeatures = 31 + visitFeatures
	shopStateFeatures  = 14
	itemFeatures       = 5 + visitFeatures
)

// maxContestants bounds the candidates. Those of highest rank are kept.
const maxContestants = 32

// shopEpisode shows an episode with the features Shop.
type shopEpisode struct {
	*episode
	feature.Tables
	contest    []int // the candidates' places in the window
	isPlaced   []bool
	graphEdges []envs.Edge
	traffic    traffic
}

func newShopEpisode(e *episode) *shopEpisode {
	s := &shopEpisode{episode: e, isPlaced: make([]bool, e.instance.Tasks())}
	s.traffic.prepare(e)
	s.findContest()
	return s
}

// findContest follows Giffler and Thompson. Of all the ready operations, take the one that can finish first. Whatever
// runs next on its machine either starts before then, and so is ready too, or loses nothing by letting it go first. So
// some shortest schedule goes on with an operation that can start there before that finish, and no other need be
// offered. In a flexible shop, each of that operation's machines counts.
func (s *shopEpisode) findContest() {
	s.contest, s.traffic.current = s.contest[:0], false
	var first *readyTask
	for _, p := range s.window.candidates {
		if first == nil || p.finish < first.finish {
			first = p
		}
	}
	for place, p := range s.window.candidates {
		contests := p == first
		for i := 0; !contests && p.start < first.finish && i < len(p.offers); i++ {
			o := &p.offers[i]
			contests = o.Start < first.finish && !math.IsInf(s.instance.Duration(first.index, o.device), 1)
		}
		if contests && len(s.contest) < maxContestants {
			s.contest = append(s.contest, place)
		}
	}
}

func (s *shopEpisode) Step(ctx context.Context, candidate, option int) (envs.Outcome, error) {
	place := s.contest[candidate]
	s.isPlaced[s.window.candidates[place].index] = true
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
	for t, machine := range in.balance.preferred {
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

// needsDetail reports whether there is a choice among some rows. The first step's are always written, for their names.
func (s *shopEpisode) needsDetail(rows int) bool { return rows > 1 || s.placed == 0 }

// Candidates describes each contestant by its best offer. A gap is its distance from the best of the contestants.
func (s *shopEpisode) Candidates() envs.Candidates {
	const width = contestantFeatures + routeItems*itemFeatures
	row, best := s.CandidateRows.Reset(len(s.contest)*width), extremes{start: math.Inf(1), finish: math.Inf(1)}
	s.tasks = s.tasks[:0]
	for _, place := range s.contest {
		p := s.window.candidates[place]
		best.start, best.finish = min(best.start, p.best.Start), min(best.finish, p.best.Finish)
		best.end, best.tail = max(best.end, p.best.Finish+p.tail), max(best.tail, p.tail)
		s.tasks = append(s.tasks, p.index)
	}
	for i, place := range s.contest {
		if s.needsDetail(len(s.contest)) {
			s.traffic.project(s.episode)
			s.describeContestant(row, place, &best)
			s.traffic.describeRoute(row, place)
		}
		row.Zeros((i+1)*width - len(row.Values))
	}
	s.describeShop()
	return envs.Candidates{Nodes: s.tasks, Features: row.Values, State: s.StateRow.Values}
}

func (s *shopEpisode) describeContestant(row *feature.Rows, place int, best *extremes) {
	p, duration, horizon := s.window.candidates[place], s.meanDuration, s.horizon()
	o, second := p.best, float32(1)
	if !math.IsInf(p.secondRegret, 1) {
		second = feature.Squash(p.secondRegret-o.regret, s.meanTaskCost())
	}
	row.Portion("work_left", s.remaining, s.instance.totalWork).Squash("time_left", horizon, 10*duration)
	row.Contrast("ready_vs_devices", s.ready(), float64(len(s.forecast.devices)))
	row.Squash("start_gap_fine", o.Start-best.start, duration/8).Squash("start_gap", o.Start-best.start, duration)
	row.Squash("finish_gap", o.Finish-best.finish, duration).Squash("queueing", o.Start-p.arrival, duration)
	row.Squash("start_after_first_finish", o.Start-best.finish, duration/2).Squash("idle", s.idle(o), duration/4)
	row.Squash("path_end_gap", best.end-o.Finish-p.tail, duration).Squash("path_after_gap", best.tail-p.tail, 3*duration)
	row.Portion("path_after", p.tail, horizon).Squash("tasks_after", p.task.depth, 6)
	row.Squash("duration_excess", o.length-p.task.shortest, duration/2).Add("second_device_regret", second)
	s.describeRivals(row, p, s.forecast.pathEnd)
	s.describeRoute(row, p, s.forecast.pathEnd)
	s.traffic.describeJob(row, place)
	s.traffic.describeVisit(row, s.traffic.visitOf(place, p.index, o))
}

// Options offers every machine that can run the operation, but only one of the unused machines of a kind.
func (s *shopEpisode) Options(candidate int) envs.Options {
	place := s.contest[candidate]
	p := s.window.candidates[place]
	row := s.OptionRows.Reset(len(p.offers) * shopOptionFeatures)
	s.ids, s.offers = s.ids[:0], s.offers[:0]
	for i := range p.offers {
		o := &p.offers[i]
		if s.forecast.devices[o.device].hidden {
			continue
		}
		if s.ids, s.offers = append(s.ids, o.device), append(s.offers, o); !s.needsDetail(len(p.offers)) {
			row.Zeros(shopOptionFeatures)
			continue
		}
		row.Portion("work_left", s.remaining, s.instance.totalWork)
		row.Contrast("ready_vs_devices", s.ready(), float64(len(s.forecast.devices)))
		row.Squash("path_slack", s.forecast.makespan-p.end, s.horizon()/4)
		s.describeOffer(row, p, o)
		s.describeLoad(row, p, o)
		s.traffic.project(s.episode)
		s.traffic.describeVisit(row, s.traffic.visitOf(place, p.index, o))
	}
	return envs.Options{IDs: s.ids, Features: row.Values}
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
