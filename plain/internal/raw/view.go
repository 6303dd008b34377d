package raw

import (
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
)

// view is how a network is shown raw features. A head scores one row at a time, so a row also tells how it stands among
// the others of its step, and what the step is part of. For each raw feature, a row has:
//
//	standard, magnitude, above, and above times the lean of each weight but the last
//
// The products make a rule that prices each feature by the weights a linear function of the row. The context follows:
//
//	each weight's lean, each total's growth so far, the steps so far, the number of candidates, and their mean standard features
//
// An option's row ends with its candidate's standard features. The context alone is the state.
type view struct {
	*scales
	text                    string
	node, candidate, option []gauge // a candidate's include its preview
	shape                   envs.Shape
}

func newView(s *scales) *view {
	v := &view{
		scales: s, text: s.String(), node: gauges(s.Node), candidate: gauges(s.Candidate, s.Preview), option: gauges(s.Option),
	}
	objectives := len(s.Objectives)
	each, context := 2+objectives, 2*objectives+2+len(v.candidate)
	v.shape = envs.Shape{
		Node: max(2*len(v.node), 1), Candidate: each*len(v.candidate) + context,
		Option: each*len(v.option) + context + len(v.candidate), State: context, View: v.text, ShowsGoal: true,
	}
	return v
}

// leans returns the weights as numbers around zero.
func (v *view) leans(goal envs.Goal) (leans []float32) {
	count := len(v.Objectives)
	for i := range count {
		leans = append(leans, float32(2*goal.Weights.At(i)-2/float64(count)))
	}
	return leans
}

// appendContext is given how far the totals have grown, and the candidates' raw rows.
func (v *view) appendContext(out, leans []float32, grown envs.Objectives, steps int, rows []float32, count int) []float32 {
	out = append(out, leans...)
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
func fill(out []float32, gauges []gauge, rows []float32, count int, leans, tail []float32) []float32 {
	each := 2 + len(leans)
	own := each * len(gauges)
	width := own + len(tail)
	out = slices.Grow(out[:0], count*width)[:count*width]
	for c := range gauges {
		g, least := &gauges[c], float32(math.MaxFloat32)
		for at := c; at < len(rows); at += len(gauges) {
			least = min(least, rows[at])
		}
		for row := range count {
			value, shown := rows[row*len(gauges)+c], out[row*width+c*each:][:each]
			above := g.above(value, least)
			shown[0], shown[1], shown[2] = g.standard(value), g.magnitude(value), above
			for i, lean := range leans[:len(leans)-1] {
				shown[3+i] = above * lean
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
		gauge := &v.node[at%len(v.node)]
		g.Features = append(g.Features, gauge.standard(value), gauge.magnitude(value))
	}
	if len(v.node) == 0 {
		g.Features = make([]float32, g.Nodes)
	}
	return g
}
