package cluster

import (
	"math"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/internal/feature"
)

// The widths of the features. They describe jobs by their speeds and sizes, never by their applications.
const (
	nodeFeatures      = 12
	candidateFeatures = 6
	optionFeatures    = 24
	stateFeatures     = 12
)

// view holds what the policy sees. The nodes are the jobs shown, in order of submission, and an edge runs from each
// to the one with the next more work.
type view struct {
	feature.Tables
	described    bool // the nodes and edges are this round's
	edges        []envs.Edge
	indices, ids []int32
	offers       []*offer // behind the options last offered
}

// logTime maps a second to -1, ten minutes to 0 and a hundred hours to 1.
func logTime(seconds float64) float32 { return float32(math.Log(seconds/600) / math.Log(600)) }

func (e *episode) gpus() float64 { return float64(e.instance.config.GPUs()) }

func (e *episode) Graph() envs.Graph {
	size := len(e.jobs) * nodeFeatures
	if !e.described {
		e.described, e.edges = true, e.edges[:0]
		rows := e.NodeRows.Reset(size)
		weight := feature.Weight(e.weight)
		active, _ := e.cluster.Count()
		for rank, j := range e.jobs {
			if rank > 0 {
				e.edges = append(e.edges, envs.Edge{From: int32(e.jobs[rank-1].node), To: int32(j.node)})
			}
			row := rows.From(j.node * nodeFeatures)
			row.Add("weight", weight).Add("work_left", logTime(j.work)).Add("least_time_left", logTime(1/j.best))
			row.Squash("best_speedup", j.best*j.work, 8).Count("smaller_jobs", rank, 3)
			row.Count("larger_jobs", active-1-rank, 3).Count("jobs_vs_gpus", active, e.gpus()/4)
			row.Count("gpus_held", j.Held, 8).Count("gpus_wanted", j.wanted.gpus, 8).Flag("is_new", j.Starts == 0)
			row.Squash("start_delay_left", j.Wait, 30).Squash("gpu_price", e.price, e.perWait/4)
		}
	}
	return envs.Graph{Nodes: len(e.jobs), Features: e.NodeRows.Values[:size], Edges: e.edges}
}

// maxCandidates is how many of the undecided jobs with the least work are on offer.
const maxCandidates = 16

func (e *episode) Candidates() envs.Candidates {
	row := e.CandidateRows.Reset(maxCandidates * candidateFeatures)
	e.indices = e.indices[:0]
	for _, j := range e.undecided[:min(len(e.undecided), maxCandidates)] {
		e.indices = append(e.indices, int32(j.node))
		row.Add("work_left", logTime(j.work)).Count("gpus_wanted", j.wanted.gpus, 8)
		row.Flag("wants_to_stay", j.wanted.stays).Flag("is_running", j.Held > 0)
		row.Squash("surplus", j.wanted.surplus, e.perWait)
		row.Squash("surplus_per_gpu", j.wanted.surplus/float64(max(j.wanted.gpus, 1)), e.perWait/4)
	}
	e.describeState()
	return envs.Candidates{Nodes: e.indices, Features: row.Values, State: e.StateRow.Values}
}

// totals are sums over a round's jobs, kept so that a step need not go through them all.
type totals struct {
	costToGo, gain float64
	wanted, held   int       // the GPUs of the undecided jobs
	regrets        []float64 // by rank, as far as the last decided job; the order of the additions fixes a run's bytes
}

func (e *episode) sumUp() {
	t := totals{costToGo: e.backlog.costToGo, regrets: e.totals.regrets[:0]}
	for _, j := range e.jobs {
		t.costToGo += j.costToGo
		t.gain += j.wanted.surplus + e.price*float64(j.wanted.gpus) - e.perWait
		t.wanted += j.wanted.gpus
		t.held += j.Held
	}
	e.totals = t
}

func (t *totals) decide(j *activeJob) {
	t.wanted -= j.wanted.gpus
	t.held -= j.Held
	for len(t.regrets) <= j.rank {
		t.regrets = append(t.regrets, 0)
	}
	t.regrets[j.rank] = j.wanted.surplus - j.taken.surplus
}

func (e *episode) describeState() {
	t, regret := &e.totals, 0.0
	for _, own := range t.regrets {
		regret += own
	}
	active, _ := e.cluster.Count()
	row := e.StateRow.Reset(stateFeatures)
	second := e.unit() / rewardSeconds
	row.Add("weight", feature.Weight(e.weight)).Count("jobs", active, 8)
	row.Count("undecided", len(e.undecided)+e.backlog.count, 4)
	row.Add("gpus_left", float32(float64(e.left)/e.gpus()))
	row.Count("left_after_wanted", e.left-t.wanted, 8).Count("left_after_held", e.left-t.held, 8)
	row.Squash("cost_to_go", t.costToGo, 100*e.unit()).Squash("round_regret", regret, 2*second)
	row.Squash("gain_rate", t.gain, 4*second).Squash("deferred_cost", e.deferredCost, 20*e.unit())
	row.Add("smallest_job_time_left", logTime(1/e.jobs[0].best)).Squash("gpu_price", e.price, e.perWait/4)
}

// Options offers what fits in the GPUs that are left. The last job of a round may pause only if another runs.
func (e *episode) Options(candidate int) envs.Options {
	j := e.undecided[candidate]
	best := offer{surplus: math.Inf(-1)}
	e.ids, e.offers = e.ids[:0], e.offers[:0]
	mayPause := len(e.undecided) > 1 || e.left < e.instance.config.GPUs()
	for i := range j.offers {
		if o := &j.offers[i]; o.gpus <= e.left && (o.gpus > 0 || mayPause) {
			e.ids = append(e.ids, o.id)
			e.offers = append(e.offers, o)
			best.surplus, best.rate = max(best.surplus, o.surplus), max(best.rate, o.rate)
		}
	}
	wanted, held := e.totals.wanted-j.wanted.gpus, e.totals.held-j.Held
	others := len(e.undecided) - 1 + e.backlog.count
	row := e.OptionRows.Reset(len(e.offers) * optionFeatures)
	weight := feature.Weight(e.weight)
	work := logTime(j.work)
	worth := j.costToGo * j.best
	perNode := e.instance.config.GPUsPerNode
	for _, o := range e.offers {
		gpus := float64(o.gpus)
		left := e.left - o.gpus
		regret := best.surplus - o.surplus
		var efficiency, costGap, delay float32 = 0, 1, 0
		if o.gpus > 0 {
			efficiency = float32(o.rate * j.work / gpus)
			delay = feature.Squash(o.delay, o.seconds/10)
			costGap = feature.Squash(o.cost(e.perWait, j.gpuCharge)-j.costToGo, j.costToGo/5)
		}
		row.Add("weight", weight).Add("work_left", work).Count("other_undecided", others, 2)
		row.Squash("regret_fine", regret, worth/50).Squash("regret", regret, worth/4)
		row.Squash("regret_vs_waiting", regret, e.perWait).Add("cost_to_go_gap", costGap).Squash("gpus", gpus, 8)
		row.Contrast("gpus_vs_wanted", gpus, float64(j.wanted.gpus)).Contrast("gpus_vs_held", gpus, float64(j.Held))
		row.Add("speed", float32(o.rate/best.rate)).Add("efficiency", min(efficiency, 2))
		row.Squash("batch_slowdown", o.lag, 0.05).Add("delay_vs_time_left", delay).Squash("delay", o.delay, 30)
		row.Flag("stays", o.stays).Flag("pauses", o.gpus == 0).Flag("whole_nodes", o.gpus%perNode == 0)
		row.Flag("is_running", j.Held > 0).Count("left_after_wanted", left-wanted, 4)
		row.Count("left_after_held", left-held, 4).Count("gpus_left", left, 4)
		row.Squash("cluster_share", gpus, e.gpus()/4).Squash("gpu_price", e.price, e.perWait/4)
	}
	return envs.Options{IDs: e.ids, Features: row.Values}
}
