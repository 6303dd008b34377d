package episode

import (
	"math"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/internal/feature"
)

// View says what a policy sees of an episode.
type View int

// The views.
const (
	// Priced shows the goal, as prices. Each of its rows begins as Classic's does, and for the makespan alone and without
	// set-ups the rest is zeros.
	Priced View = iota
	// Classic knows only the makespan, and offers no option but to run.
	Classic
)

// The widths of the features. Each is relative to the shop, so that one policy serves all sizes.
const (
	nodeFeatures  = 8
	visitFeatures = 16
	offerFeatures = 40 + visitFeatures
	itemFeatures  = 5 + visitFeatures
	stateFeatures = 14
	// What the view Priced appends:
	pricedVisitFeatures = 4
	pricedOfferFeatures = 41 + pricedVisitFeatures + setupFeatures
	pricedStateFeatures = 8
	actionFeatures      = 2
)

// String returns the name under which checkpoints and flags know the view.
func (v View) String() string {
	if v == Classic {
		return "shop"
	}
	return "priced"
}

// Shape returns the widths of the view's features.
func (v View) Shape() envs.Shape {
	s := envs.Shape{
		Node: nodeFeatures, Candidate: offerFeatures, Option: 1, State: stateFeatures,
		Items: routeItems, Item: itemFeatures, View: v.String(),
	}
	if v == Priced {
		s.Candidate += pricedOfferFeatures
		s.Option += actionFeatures + s.Candidate
		s.State += pricedStateFeatures
		s.Item += pricedVisitFeatures
		s.Extends = Classic.String()
		s.ShowsGoal = true
	}
	s.Candidate += s.Items * s.Item
	return s
}

// Graph has a node for each operation, and then one for each machine. An operation that is still to be placed has
// edges to its successor and to the machine that takes most of it, through which it hears of its competitors.
func (e *Episode) Graph() envs.Graph {
	shop, f := e.shop, &e.forecast
	operations := int32(len(shop.Operations))
	nodes := len(shop.Operations) + len(shop.Machines)
	row := e.NodeRows.Reset(nodes * nodeFeatures)
	add := func(modes int, placed bool, work, head, tail float64, machine int32) {
		row.Flag("is_machine", modes == 0).Flag("is_placed", placed).Squash("work", work, shop.meanDuration)
		row.Portion("path_before", head, shop.criticalWork).Portion("path_after", tail, shop.criticalWork)
		row.Count("machines", modes, 2).Squash("machine_slack", e.slack(machine), e.horizon()/8)
		row.Squash("machine_busy", f.machines[machine].free-f.earliest, shop.meanDuration)
	}
	e.edges = e.edges[:0]
	for index := range operations {
		o, machine := &shop.Operations[index], e.plan.mainPart(index).machine
		placed := e.schedule.Machines[index] >= 0
		add(len(o.Modes), placed, o.Shortest, shop.operations[index].head, o.Tail, machine)
		if placed {
			continue
		}
		e.edges = append(e.edges, envs.Edge{From: index, To: operations + machine})
		if o.Next >= 0 {
			e.edges = append(e.edges, envs.Edge{From: index, To: o.Next})
		}
	}
	for machine := range int32(len(shop.Machines)) {
		add(0, false, 0, 0, 0, machine)
	}
	return envs.Graph{Nodes: nodes, Features: row.Values, Edges: e.edges}
}

// extremes are the best of a contest's entries.
type extremes struct{ start, finish, end, tail float64 }

func (c *contest) extremes() extremes {
	best := extremes{start: math.Inf(1), finish: math.Inf(1)}
	for _, entry := range c.entries {
		best.start = min(best.start, entry.offer.Start)
		best.finish = min(best.finish, entry.offer.Finish)
		best.end = max(best.end, entry.offer.Finish+entry.ready.tail)
		best.tail = max(best.tail, entry.ready.tail)
	}
	return best
}

// Candidates describes each entry of the contest by its offer, and then by its route.
func (e *Episode) Candidates() envs.Candidates {
	entries, width := e.contest.entries, e.view.Shape().Candidate
	row := e.CandidateRows.Reset(len(entries) * width)
	best := e.contest.extremes()
	e.nodes = e.nodes[:0]
	for i, c := range entries {
		e.nodes = append(e.nodes, c.ready.index)
		// With no choice to make, a row is left blank. The first step's is written all the same, for its names.
		if len(entries) > 1 || len(e.schedule.Order) == 0 {
			e.describeOffer(row, c, &best)
			e.describeItems(row, e.projection.visitOf(c.ready, c.offer))
		}
		row.Zeros((i+1)*width - len(row.Values))
	}
	e.describeState()
	return envs.Candidates{Nodes: e.nodes, Features: row.Values, State: e.StateRow.Values}
}

// Options describes each by its action and its offer. An option's ID is its machine, or for waiting the number of machines.
func (e *Episode) Options(candidate int) envs.Options {
	e.listOptions(candidate)
	width := e.view.Shape().Option
	row := e.OptionRows.Reset(len(e.options) * width)
	best := e.contest.extremes()
	e.ids = e.ids[:0]
	for i, o := range e.options {
		e.ids = append(e.ids, e.id(o))
		row.Add("one", 1)
		if len(e.options) > 1 {
			row.Flag("is_routed", o.action == route).Flag("waits", o.action == wait)
			if o.action == wait { // whose offer is the first option's
				row.Values = append(row.Values, row.Values[1+actionFeatures:width]...)
			} else {
				e.describeOffer(row, entry{e.contest.entries[candidate].ready, o.offer}, &best)
			}
		}
		row.Zeros((i+1)*width - len(row.Values))
	}
	return envs.Options{IDs: e.ids, Features: row.Values}
}

// describeState writes what the critics see. They have to foresee a sum of rewards, so ends are in that unit, and are
// not squashed within a forecast's distance of it.
func (e *Episode) describeState() {
	f := &e.forecast
	u := &e.urgency
	duration := e.shop.meanDuration
	row := e.StateRow.Reset(stateFeatures + pricedStateFeatures)
	var paths, loads, busy spread
	for _, ready := range e.window.ready {
		paths.add(ready.finish + ready.tail - f.makespan)
	}
	for m := range f.machines {
		loads.add(-e.slack(int32(m)))
		busy.add(f.machines[m].free - f.earliest)
	}
	add := func(name string, time float64) {
		row.Add(name, float32(rewardScale/2*min(max(u.pull*time/e.stake, -1), 1)))
	}
	row.Portion("work_left", e.remaining, e.shop.totalWork).Squash("time_left", e.horizon(), 10*duration)
	row.Contrast("ready_vs_devices", e.window.count(), float64(len(f.machines)))
	row.Count("contestants", len(e.contest.entries), 3)
	row.Squash("mean_duration_cost", u.pull*duration, e.stake/20)
	add("horizon", e.horizon()/4)
	add("path_end", f.pathEnd-f.makespan)
	add("mean_path_end", paths.mean()/2)
	add("path_end_deviation", paths.deviation())
	add("load_end", f.loadEnd-f.makespan)
	add("mean_load_end", loads.mean())
	add("load_end_deviation", loads.deviation())
	add("mean_device_busy", busy.mean())
	add("makespan_to_come", (f.makespan-e.table.Makespan)/4)
	if e.view == Priced {
		e.describePricedState(row)
	}
}

func (e *Episode) describePricedState(row *feature.Rows) {
	if !e.routing {
		row.Zeros(pricedStateFeatures)
		return
	}
	left := float64(len(e.shop.Operations) - len(e.schedule.Order))
	e.describeGoal(row)
	row.Squash("charges_at_stake", e.chargeSpread*left, e.stake)
	row.Squash("setups_at_stake", e.shop.meanSetup/e.shop.meanDuration*e.urgency.unit*left, e.stake/4)
}

type spread struct{ count, sum, squares float64 }

func (s *spread) add(v float64) {
	s.count++
	s.sum += v
	s.squares += v * v
}

func (s *spread) mean() float64 { return s.sum / s.count }

func (s *spread) deviation() float64 { return math.Sqrt(max(s.squares/s.count-s.mean()*s.mean(), 0)) }
