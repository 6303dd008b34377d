package raw

import (
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
)

// view is how a network is shown raw features. A head scores one row at a time, so a row also tells how it stands among
// the others of its step, and what the step is part of. For each raw feature, a row has:
//
//	standard, magnitude, above, and above times each centred weight but the last
//
// The products make a rule that prices each feature by the weights a linear function of the row. The context follows:
//
//	each centred weight, each total's growth so far, the steps so far, the number of candidates, and their mean standard features
//
// An option's row ends with its candidate's standard features. The context alone is the state.
type view struct {
	*scales
	text                    string
	node, candidate, option []normalizer // a candidate's include its preview
	shape                   envs.Shape
}

func newView(s *scales) *view {
	v := &view{
		scales: s, text: s.String(), node: normalizers(s.Node), candidate: normalizers(s.Candidate, s.Preview), option: normalizers(s.Option),
	}
	objectives := len(s.Objectives)
	each, context := 2+objectives, 2*objectives+2+len(v.candidate)
	v.shape = envs.Shape{
		Node: max(2*len(v.node), 1), Candidate: each*len(v.candidate) + context,
		Option: each*len(v.option) + context + len(v.candidate), State: context, View: v.text, ShowsGoal: true,
	}
	return v
}

// centredWeights returns the weights as numbers around zero.
func (v *view) centredWeights(goal envs.Goal) (centred []float32) {
	count := len(v.Objectives)
	for i := range count {
		centred = append(centred, float32(2*goal.Weights.At(i)-2/float64(count)))
	}
	return centred
}

// appendContext is given how far the totals have grown, and the candidates' raw rows.
func (v *view) appendContext(out, centred []float32, grown envs.Objectives, steps int, rows []float32, count int) []float32 {
	out = append(out, centred...)
	progress := float64(steps) / v.Steps
	for i, spread := range v.Spreads {
		out = append(out, damped(float32((grown.At(i)-progress*v.Growths[i])/spread)))
	}
	out = append(out, damped(float32(2*progress-1)), octaves(float32(count))/2-1)
	for c := range v.candidate {
		var sum float32
		for at := c; at < len(rows); at += len(v.candidate) {
			sum += rows[at]
		}
		out = append(out, v.candidate[c].standard(sum/float32(count)))
	}
	return out
}

// fill returns, in the memory of out, the network's rows for some raw ones. Each ends with tail.
func fill(out []float32, columns []normalizer, rows []float32, count int, centred, tail []float32) []float32 {
	each := 2 + len(centred)
	own := each * len(columns)
	width := own + len(tail)
	out = slices.Grow(out[:0], count*width)[:count*width]
	for c := range columns {
		n, least := &columns[c], float32(math.MaxFloat32)
		for at := c; at < len(rows); at += len(columns) {
			least = min(least, rows[at])
		}
		for row := range count {
			value, shown := rows[row*len(columns)+c], out[row*width+c*each:][:each]
			above := n.above(value, least)
			shown[0] = n.standard(value)
			shown[1] = n.magnitude(value)
			shown[2] = above
			for i, weight := range centred[:len(centred)-1] {
				shown[3+i] = above * weight
			}
		}
	}
	for row := range count {
		copy(out[row*width+own:], tail)
	}
	return out
}

// appendPreview appends the least and the greatest value of each feature.
func appendPreview(out []float32, options *Offers) []float32 {
	width := options.width()
	for c := range width {
		least, most := options.Features[c], options.Features[c]
		for at := c + width; at < len(options.Features); at += width {
			least, most = min(least, options.Features[at]), max(most, options.Features[at])
		}
		out = append(out, least, most)
	}
	return out
}

func (v *view) graph(nodes Offers, edges []envs.Edge) envs.Graph {
	g := envs.Graph{Nodes: len(nodes.IDs), Edges: edges}
	for at, value := range nodes.Features {
		n := &v.node[at%len(v.node)]
		g.Features = append(g.Features, n.standard(value), n.magnitude(value))
	}
	if len(v.node) == 0 {
		g.Features = make([]float32, g.Nodes)
	}
	return g
}
