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

// view holds what the policy sees. The nodes are the active jobs in order of submission, and an edge runs from each
// to the one with the next more work.
type view struct {
	described                         bool
	nodes, candidates, options, state []float32
	edges                             []envs.Edge
	indices, ids                      []int32
	offers                            []*offer // behind the options last offered
}

// magnitude maps a second to -1, ten minutes to 0 and a hundred hours to 1.
func magnitude(seconds float64) float32 { return float32(math.Log(seconds/600) / math.Log(600)) }

func (e *episode) gpus() float64 { return float64(e.instance.config.GPUs()) }

func (e *episode) Graph() envs.Graph {
	v := &e.view
	if !v.described {
		v.described, v.edges = true, v.edges[:0]
		v.nodes = append(v.nodes[:0], make([]float32, len(e.bids)*nodeFeatures)...)
		for rank, b := range e.bids {
			if rank > 0 {
				v.edges = append(v.edges, envs.Edge{From: int32(e.bids[rank-1].node), To: int32(b.node)})
			}
			copy(v.nodes[b.node*nodeFeatures:], []float32{
				feature.Weight(e.weight), magnitude(b.work), magnitude(1 / b.best), feature.Squash(b.best*b.work, 8),
				feature.Squash(float64(rank), 3), feature.Squash(float64(len(e.bids)-1-rank), 3), feature.Squash(float64(len(e.bids)), e.gpus()/4),
				feature.Squash(float64(b.Held), 8), feature.Squash(float64(b.wanted.gpus), 8), feature.Flag(b.Starts == 0),
				feature.Squash(b.Wait, 30), feature.Squash(e.price, e.perWait/4),
			})
		}
	}
	return envs.Graph{Nodes: len(e.bids), Features: v.nodes, Edges: v.edges}
}

// maxCandidates is how many of the undecided jobs with the least work are on offer.
const maxCandidates = 16

func (e *episode) Candidates() envs.Candidates {
	v := &e.view
	v.indices, v.candidates = v.indices[:0], v.candidates[:0]
	for _, b := range e.undecided[:min(len(e.undecided), maxCandidates)] {
		v.indices = append(v.indices, int32(b.node))
		v.candidates = append(v.candidates,
			magnitude(b.work), feature.Squash(float64(b.wanted.gpus), 8), feature.Flag(b.wanted.stays), feature.Flag(b.Held > 0),
			feature.Squash(b.wanted.surplus, e.perWait), feature.Squash(b.wanted.surplus/float64(max(b.wanted.gpus, 1)), e.perWait/4))
	}
	e.describeState()
	return envs.Candidates{Nodes: v.indices, Features: v.candidates, State: v.state}
}

func (e *episode) describeState() {
	var burden, lost, gained float64
	for _, b := range e.bids {
		burden += b.burden
		if b.taken != nil {
			lost += b.wanted.surplus - b.taken.surplus
		}
		gained += b.wanted.surplus + e.price*float64(b.wanted.gpus) - e.perWait
	}
	wanted, held := e.others(nil)
	second := e.unit() / rewardSeconds
	e.view.state = append(e.view.state[:0],
		feature.Weight(e.weight), feature.Squash(float64(len(e.bids)), 8), feature.Squash(float64(len(e.undecided)), 4), float32(float64(e.left)/e.gpus()),
		feature.Squash(float64(e.left-wanted), 8), feature.Squash(float64(e.left-held), 8),
		feature.Squash(burden, 100*e.unit()), feature.Squash(lost, 2*second), feature.Squash(gained, 4*second),
		feature.Squash(e.owed, 20*e.unit()), magnitude(1/e.bids[0].best), feature.Squash(e.price, e.perWait/4))
}

// others returns the GPUs that the undecided jobs but one want, and those that they hold.
func (e *episode) others(but *bid) (wanted, held int) {
	for _, b := range e.undecided {
		if b != but {
			wanted, held = wanted+b.wanted.gpus, held+b.Held
		}
	}
	return wanted, held
}

// Options offers what fits in the GPUs that are left. The last job of a round may pause only if another runs.
func (e *episode) Options(candidate int) envs.Options {
	v, b := &e.view, e.undecided[candidate]
	v.ids, v.offers, v.options = v.ids[:0], v.offers[:0], v.options[:0]
	mayPause := len(e.undecided) > 1 || e.left < e.instance.config.GPUs()
	best := offer{surplus: math.Inf(-1)}
	for i := range b.offers {
		if o := &b.offers[i]; o.gpus <= e.left && (o.gpus > 0 || mayPause) {
			v.ids, v.offers = append(v.ids, o.id), append(v.offers, o)
			best.surplus, best.rate = max(best.surplus, o.surplus), max(best.rate, o.rate)
		}
	}
	wanted, held := e.others(b)
	worth, perNode := b.burden*b.best, e.instance.config.GPUsPerNode
	for _, o := range v.offers {
		gpus, regret := float64(o.gpus), best.surplus-o.surplus
		var efficiency, dearer, waiting float32 = 0, 1, 0
		if o.gpus > 0 {
			efficiency, waiting = float32(o.rate*b.work/gpus), feature.Squash(o.delay, o.seconds/10)
			dearer = feature.Squash(o.cost(e.perWait, b.toll)-b.burden, b.burden/5)
		}
		v.options = append(v.options,
			feature.Weight(e.weight), magnitude(b.work), feature.Squash(float64(len(e.undecided)-1), 2),
			feature.Squash(regret, worth/50), feature.Squash(regret, worth/4), feature.Squash(regret, e.perWait), dearer,
			feature.Squash(gpus, 8), feature.Contrast(gpus, float64(b.wanted.gpus)), feature.Contrast(gpus, float64(b.Held)),
			float32(o.rate/best.rate), min(efficiency, 2), feature.Squash(o.lag, 0.05), waiting, feature.Squash(o.delay, 30),
			feature.Flag(o.stays), feature.Flag(o.gpus == 0), feature.Flag(o.gpus%perNode == 0), feature.Flag(b.Held > 0),
			feature.Squash(float64(e.left-o.gpus-wanted), 4), feature.Squash(float64(e.left-o.gpus-held), 4),
			feature.Squash(float64(e.left-o.gpus), 4), feature.Squash(gpus, e.gpus()/4), feature.Squash(e.price, e.perWait/4))
	}
	return envs.Options{IDs: v.ids, Features: v.options}
}
