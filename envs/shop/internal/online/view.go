package online

import (
	"math"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/internal/feature"
	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
)

// View is the name under which checkpoints know these features.
const View = "online"

// The widths of the features. Each is relative to the jobs that are present.
const (
	floorFeatures     = 12
	candidateFeatures = floorFeatures + 1 + 73
	stateFeatures     = floorFeatures + CriticFeatures
)

// Shape returns the widths of the features.
func Shape() envs.Shape {
	return envs.Shape{Node: 1, Candidate: candidateFeatures, Option: 1, State: stateFeatures, View: View, ShowsGoal: true}
}

// Graph has a node for each place among the candidates, and no edges. Candidates see one another by attention.
func (e *Episode) Graph() envs.Graph {
	row := e.NodeRows.Reset(MaxCandidates)
	for range MaxCandidates {
		row.Add("one", 1)
	}
	return envs.Graph{Nodes: MaxCandidates, Features: row.Values}
}

// Candidates implements [envs.Episode].
func (e *Episode) Candidates() envs.Candidates {
	v := &e.survey
	count := len(e.offers)
	if count == 0 || v.MayWait() {
		count++
	}
	v.describeFloor(e.StateRow.Reset(stateFeatures))
	row := e.CandidateRows.Reset(count * candidateFeatures)
	best := offer{index: math.Inf(-1), promise: math.Inf(-1)}
	for _, o := range e.offers {
		best.index = max(best.index, o.index)
		best.promise = max(best.promise, o.promise)
	}
	e.nodes = e.nodes[:0]
	for i := range count {
		e.nodes = append(e.nodes, int32(i))
		if i == 0 {
			v.describeFloor(row)
		} else {
			row.Values = append(row.Values, e.StateRow.Values...)
		}
		row.Flag("waits", i == len(e.offers))
		if i < len(e.offers) {
			v.describeOffer(row, &e.offers[i], &best)
		}
		row.Zeros((i+1)*candidateFeatures - len(row.Values))
	}
	e.describeForCritics(&e.StateRow)
	return envs.Candidates{Nodes: e.nodes, Features: row.Values, State: e.StateRow.Values}
}

// Options implements [envs.Episode].
func (e *Episode) Options(candidate int) envs.Options {
	e.id[0] = int32(len(e.floor.Machines))
	if candidate < len(e.offers) {
		e.id[0] = e.offers[candidate].Mode.Machine
	}
	return envs.Options{IDs: e.id[:], Features: e.OptionRows.Reset(1).Add("one", 1).Values}
}

func (v *survey) describeFloor(row *feature.Rows) {
	machines, jobs := float64(len(v.Machines)), float64(max(len(v.Jobs), 1))
	row.Squash("price_of_modes", v.chargeSpread, v.delay*v.unit).Squash("price_of_modes_fine", v.chargeSpread, v.delay*v.unit/6)
	row.Add("price_of_flow", float32(v.prices.Flow/v.delay)).Squash("mean_setup", v.meanSetup, v.unit/3)
	row.Squash("jobs", jobs, 2*machines).Squash("waiting_jobs", v.waiting, machines/2)
	row.Add("late_jobs", float32(v.late/jobs)).Squash("idle_machines", v.idle, 2).Add("idle_share", float32(v.idle/machines))
	row.Squash("mean_backlog", v.meanBacklog, 2*v.unit).Squash("mean_load", v.meanLoad, 6*v.unit)
	row.Squash("next_finish", v.nextFinish, v.unit/4)
}

func (v *survey) describeOffer(row *feature.Rows, o, best *offer) {
	operation := v.Operation(o.Job)
	row.Contrast("duration", o.Mode.Duration, v.unit).Squash("duration_excess", o.Mode.Duration-operation.Shortest, v.unit/4)
	row.Squash("setup", o.Setup, v.unit/3).Flag("needs_no_setup", o.Setup == 0).Flag("is_away", o.Job.Away)
	row.Squash("idle_after_setup", o.Start-o.Setup-v.Now, v.unit/4).Squash("job_waits", o.Start-o.Job.Ready, v.unit/4)
	row.Squash("finish", o.Finish-v.Now, v.unit).Squash("setup_charge", v.prices.Busy[o.Mode.Machine]*o.Setup, v.stake/2)
	row.Squash("index_gap", best.index-o.index, 0.7).Squash("promise_gap", best.promise-o.promise, 1).Squash("promise", o.promise, 2)
	v.describeJob(row, o)
	v.describeAlternatives(row, o)
	v.describeRunnerUp(row, o)
	v.describeMachine(row, o)
	v.describeContest(row, o)
	v.describeRoute(row, o)
}

func (v *survey) describeJob(row *feature.Rows, o *offer) {
	job, route := o.Job, v.Route(o.Job)
	later, slack, lateRate := 0.0, 0.0, v.prices.Flow
	if len(route) > 1 {
		later = route[1].Work
	}
	if v.pricesDue(job) {
		slack = job.Due - o.Finish - later
		lateRate += v.prices.Of[floor.Tardiness] * job.Weight
	}
	row.Squash("rate", o.outlook.rate, 0.5).Contrast("late_rate", lateRate, v.delay).Add("chance_of_lateness", float32(o.outlook.late))
	row.Squash("slack", slack, v.unit).Squash("slack_coarse", slack, 4*v.unit).Squash("slack_vs_work", slack, later+v.unit/2)
	row.Squash("later_work", later, 3*v.unit).Flag("is_last", len(route) == 1)
}

// describeAlternatives compares an offer with the best of the operation's other machines, busy or not.
func (v *survey) describeAlternatives(row *feature.Rows, o *offer) {
	far := 20 * v.unit
	finish, queued, taken, load, charge := far, far, far, far, 20*v.stake
	own := &v.stations[o.Mode.Machine]
	var idle, setUp bool
	modes := v.Operation(o.Job).Modes
	for i := range modes {
		mode := &modes[i]
		if mode == o.Mode {
			continue
		}
		slot, other := v.Try(o.Job, mode), &v.stations[mode.Machine]
		finish = min(finish, slot.Finish-o.Finish)
		queued = min(queued, slot.Finish-o.Finish+other.queue-own.queue)
		taken = min(taken, mode.Duration+slot.Setup-o.Mode.Duration-o.Setup)
		load = min(load, other.load+slot.Finish-own.load-o.Finish)
		charge = min(charge, v.charge(mode, slot.Setup)-o.charge)
		idle = idle || !v.Machines[mode.Machine].Busy
		setUp = setUp || slot.Setup == 0
	}
	row.Count("other_machines", len(modes)-1, 1).Flag("another_is_idle", idle).Flag("another_is_set_up", setUp)
	row.Squash("finish_elsewhere", finish, v.unit/2).Squash("queue_elsewhere", queued, v.unit)
	row.Squash("time_taken_elsewhere", taken, v.unit/3).Squash("load_elsewhere", load, 2*v.unit)
	row.Squash("charge_elsewhere", charge, v.stake/2).Squash("regret", o.regret, v.stake).Squash("regret_fine", o.regret, v.stake/4)
}

// describeRunnerUp compares an offer with one other machine in all respects: the operation's best by price. If there is
// none, the offer is compared with itself.
func (v *survey) describeRunnerUp(row *feature.Rows, o *offer) {
	slot := v.Try(o.Job, o.runnerUp)
	own, other := &v.stations[o.Mode.Machine], &v.stations[o.runnerUp.Machine]
	effort := (o.runnerUp.Duration+slot.Setup)*other.speed - (o.Mode.Duration+o.Setup)*own.speed
	row.Squash("runner_up_finish", slot.Finish-o.Finish, v.unit/2)
	row.Squash("runner_up_charge", v.charge(o.runnerUp, slot.Setup)-o.charge, v.stake/2)
	row.Squash("runner_up_duration", o.runnerUp.Duration-o.Mode.Duration, v.unit/3)
	row.Squash("runner_up_setup", slot.Setup, v.unit/3)
	row.Squash("runner_up_busy", v.Machines[o.runnerUp.Machine].Free-v.Now, v.unit/2)
	row.Squash("runner_up_effort", effort, v.unit/4)
	row.Add("runner_up_speed", 3*feature.Contrast(other.speed, own.speed))
	row.Squash("runner_up_queue", other.queue, 1.5*v.unit)
	row.Squash("runner_up_coming_work", other.coming, v.unit)
	row.Contrast("runner_up_load", other.load, v.meanLoad)
	row.Add("runner_up_demand", v.demandFor(other))
}

// demandFor is the feature of what a unit of a machine's time gains the operations that may come to it.
func (v *survey) demandFor(s *station) float32 {
	return feature.Squash(s.gains/(s.load+v.unit), v.stake/v.delay/v.unit/2)
}

// describeContest compares what the offer gains by its machine with what the others that want it would lose.
func (v *survey) describeContest(row *feature.Rows, o *offer) {
	operation, machine := v.Operation(o.Job), o.Mode.Machine
	s, stake := &v.stations[machine], v.stake/v.delay
	least, second := v.rankModes(operation)
	gain := gainOf(v.cost(o.Mode), least, second)
	var lost, most float64
	for i := range s.visits {
		other := &s.visits[i]
		if other.job == o.Job || other.gain <= 0 {
			continue
		}
		first := max(other.arrival, v.shop.Setup(machine, v.Machines[machine].Family, other.family))
		wait := o.Finish - v.Now + v.shop.Setup(machine, operation.Family, other.family) - first
		loss := min(other.gain, max(wait, 0)*(other.rate+0.2))
		lost += loss
		most = max(most, loss)
	}
	effort, leastEffort := (o.Mode.Duration+o.Setup)*s.speed, math.Inf(1)
	for i := range operation.Modes {
		mode := &operation.Modes[i]
		leastEffort = min(leastEffort, mode.Duration*v.stations[mode.Machine].speed)
	}
	row.Add("speed", 3*feature.Contrast(s.speed, 1))
	row.Squash("effort_wasted", effort-leastEffort, v.unit/4)
	row.Squash("misfit", o.Mode.Duration*s.speed-leastEffort, v.unit/8)
	row.Squash("gain", gain, stake/2)
	row.Squash("gain_for_the_time", gain/(o.Finish-v.Now+v.unit/8), stake/v.unit/2)
	row.Add("demand", v.demandFor(s))
	row.Squash("gains_lost", lost, stake)
	row.Squash("largest_gain_lost", most, stake/2)
	row.Squash("gain_vs_largest_lost", gain-most, stake/2)
}

// describeMachine shows who else wants the offer's machine, now or soon.
func (v *survey) describeMachine(row *feature.Rows, o *offer) {
	machine, family := o.Mode.Machine, v.Operation(o.Job).Family
	s, set, finish := &v.stations[machine], v.Machines[machine].Family, o.Finish-v.Now
	var kin, kinSoon, present, nextSetups, rivals, inflicted, arriving, urgent float64
	for i := range s.visits {
		other := &s.visits[i]
		if other.job == o.Job {
			continue
		}
		after := v.shop.Setup(machine, family, other.family)
		if other.arrival < finish+after {
			rivals += other.share
			nextSetups += other.share * after
			inflicted += other.share * other.rate * (finish + after - other.arrival)
		}
		if other.arrival > 0 && other.arrival < finish {
			arriving += other.share
			urgent = max(urgent, other.share*other.rate*(finish-other.arrival)-o.outlook.rate*other.arrival)
		}
		switch {
		case !v.shop.HasSetups:
		case other.family == family:
			kin += other.share
			kinSoon += other.share * float64(feature.Flag(other.arrival <= finish))
		case other.family == set:
			present += other.share * v.unit / (v.unit + 3*other.arrival)
		}
	}
	row.Squash("queue", s.queue, 1.5*v.unit).Squash("sole_queue", s.sole, v.unit).Squash("coming_work", s.coming, v.unit)
	row.Contrast("load_vs_mean", s.load, v.meanLoad).Squash("queued_rates", s.rates, 1)
	row.Squash("own_family", kin, 1).Squash("own_family_by_finish", kinSoon, 0.5).Squash("present_family_coming", present, 0.3)
	row.Squash("mean_next_setup", nextSetups/(rivals+0.1), v.unit/3).Squash("delay_inflicted", inflicted, v.unit)
	row.Squash("arriving", arriving, 0.5).Squash("delay_saved_by_waiting", urgent, v.unit/4)
}

// describeRoute shows what the job would meet after the offer.
func (v *survey) describeRoute(row *feature.Rows, o *offer) {
	route := v.Route(o.Job)
	if len(route) == 1 {
		return
	}
	next := &route[1]
	wait, setup, price, staying := math.Inf(1), math.Inf(1), math.Inf(1), math.Inf(1)
	for i := range next.Modes {
		mode := &next.Modes[i]
		m := mode.Machine
		if m == o.Mode.Machine {
			staying = v.charge(mode, 0) + v.delay*(mode.Duration+v.stations[m].queue/2)
			continue
		}
		needed, busy := v.Setup(m, next), max(v.Machines[m].Free-o.Finish, 0)
		wait = min(wait, v.backlog(m)+v.stations[m].coming/2-(o.Finish-v.Now))
		setup = min(setup, needed)
		price = min(price, v.charge(mode, needed)+v.delay*(busy+needed+mode.Duration+v.stations[m].queue/2))
	}
	stays := !math.IsInf(staying, 1)
	gain := -8 * v.stake
	if stays {
		gain = min(price-staying, 8*v.stake)
	}
	row.Add("next_duration", feature.Contrast(next.Shortest, v.unit)).Count("next_machines", len(next.Modes), 2)
	row.Squash("next_wait", min(wait, 8*v.unit), v.unit).Squash("next_setup", min(setup, v.unit), v.unit/3)
	row.Flag("can_stay", stays).Squash("staying_gain", gain, v.stake/2)
	var waits, heaviest float64
	for i := 1; i < min(len(route), lookAhead); i++ {
		least := math.Inf(1)
		for _, mode := range route[i].Modes {
			least = min(least, v.stations[mode.Machine].load)
		}
		waits += least
		heaviest = max(heaviest, least)
	}
	row.Contrast("heaviest_load_ahead", heaviest, v.meanLoad).Squash("loads_ahead", waits, 10*v.unit)
	row.Squash("slack_after_loads", o.outlook.slack-waits/4, 2*v.unit).Count("operations_after", len(route)-1, 3)
	row.Squash("next_price", min(price, staying)-leastCharge(v.prices, next, 0)-v.delay*next.Shortest, v.stake)
}
