package serve

import (
	"cmp"
	"math"
	"slices"

	"connectrpc.com/connect"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/wire"
	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/models"
)

// Limits on one request.
const (
	maxRows  = 1 << 17 // nodes, candidates or options
	maxEdges = 1 << 21
	// maxEncoding bounds nodes times the network's width, and so the memory of encoding a graph.
	maxEncoding = 1 << 22
	// Features and rewards should be of the order of one. These keep a mistake from overflowing the network or the logs.
	maxFeature, maxTotal, leastScale = 1e6, 1e100, 1e-100
)

func checkNumbers[T float32 | float64](field string, limit float64, values ...T) error {
	if i := slices.IndexFunc(values, func(v T) bool { return !(math.Abs(float64(v)) <= limit) }); i >= 0 {
		return invalid("%s has %v; it must be finite, and at most %g in size", field, values[i], limit)
	}
	return nil
}

// checkRows takes any positive number of rows if rows is -1.
func checkRows(field string, features []float32, rows, width int) error {
	switch {
	case len(features) > maxRows*width:
		return failure(connect.CodeResourceExhausted, "%s passes the limit of %d rows", field, maxRows)
	case rows < 0 && (len(features) == 0 || len(features)%width != 0):
		return invalid("%s has %d numbers; expected one or more rows of %d", field, len(features), width)
	case rows >= 0 && len(features) != rows*width:
		return invalid("%s has %d numbers; expected %d rows of %d", field, len(features), rows, width)
	}
	return checkNumbers(field, maxFeature, features...)
}

func readEdges(field string, pairs []int32) (edges []envs.Edge, err error) {
	if len(pairs)%2 != 0 {
		return nil, invalid("%s has %d numbers; expected pairs", field, len(pairs))
	}
	if len(pairs) > 2*maxEdges {
		return nil, failure(connect.CodeResourceExhausted, "%s passes the limit of %d edges", field, maxEdges)
	}
	for pair := range slices.Chunk(pairs, 2) {
		edges = append(edges, envs.Edge{From: pair[0], To: pair[1]})
	}
	return edges, nil
}

func readGraph(sent *wire.Graph, model *models.Model) (*envs.Graph, error) {
	edges, err := readEdges("graph.edges", sent.GetEdges())
	err = cmp.Or(err, checkRows("graph.features", sent.GetFeatures(), -1, model.Shape.Node))
	if err != nil {
		return nil, err
	}
	g := &envs.Graph{Nodes: len(sent.GetFeatures()) / model.Shape.Node, Features: sent.GetFeatures(), Edges: edges}
	if most := maxEncoding / model.Config.Hidden; g.Nodes > most {
		return nil, failure(connect.CodeResourceExhausted, "the graph passes this network's limit of %d nodes", most)
	}
	if err := g.Check(model.Shape); err != nil {
		return nil, invalid("%w", err)
	}
	return g, nil
}

func objectives(o *wire.Objectives) envs.Objectives {
	return envs.Objectives{Time: o.GetTime(), Cost: o.GetCost(), Third: o.GetThird(), Fourth: o.GetFourth()}
}

func scaleOf(r *wire.EndRequest) envs.Objectives {
	scale := objectives(r.GetScale())
	for i, unit := range scale.Array() {
		scale.Set(i, cmp.Or(unit, 1))
	}
	return scale
}

// readFinalState returns the state in which an episode was cut short, as a step that was not taken, or nil if it ended.
func readFinalState(r *wire.EndRequest, model *models.Model) (reached *recordedStep, err error) {
	if !r.GetTruncated() {
		if len(r.GetState()) > 0 || r.GetGraph() != nil {
			return nil, invalid("state and graph are for an episode that was cut short; set truncated, or leave them out")
		}
		return nil, nil
	}
	reached = &recordedStep{candidates: envs.Candidates{State: r.GetState()}}
	if r.GetGraph() != nil {
		reached.graph, err = readGraph(r.GetGraph(), model)
	}
	return reached, cmp.Or(err, checkRows("state", r.GetState(), 1, model.Shape.State))
}

func checkEnd(r *wire.EndRequest) error {
	result := objectives(r.GetResult()).Array()
	initial := objectives(r.GetInitial()).Array()
	scale := scaleOf(r).Array()
	if slices.Min(scale[:]) < leastScale {
		return invalid("scale is %+v; each must be positive", scale)
	}
	return cmp.Or(checkNumbers("reward", maxFeature, r.GetReward()), checkNumbers("result", maxTotal, result[:]...),
		checkNumbers("initial", maxTotal, initial[:]...), checkNumbers("scale", maxTotal, scale[:]...))
}
