package gnn

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// attending is an [Attention] with random parameters, on one graph of three nodes.
type attending struct {
	*Attention
	in  [][]float32 // the parameters, the graph's embedding and the nodes'
	rng *rand.Rand
}

func newAttending(width, item int) *attending { return newAttendingOf(width, 3, 3, item) }

func newAttendingOf(width, features, items, item int) *attending {
	const nodes = 3
	a := &attending{rng: rand.New(rand.NewPCG(1, 1)), Attention: &Attention{
		Head: Head{Batch: new(Batch), Rows: new(Rows), Features: features, Unread: items * item, Width: width, PerNode: true},
		Item: item,
	}}
	a.Batch.Add(nodes, nil)
	a.in = [][]float32{a.draw(Size(a.Params()), 0.4), a.draw(width, 1), a.draw(nodes*width, 1)}
	return a
}

func (a *attending) draw(count int, deviation float64) (values []float32) {
	for range count {
		values = append(values, float32(deviation*a.rng.NormFloat64()))
	}
	return values
}

// addSets gives the rows from none to all of their items, in turn.
func (a *attending) addSets(sizes ...int32) {
	for _, size := range sizes {
		a.Rows.Sets = append(a.Rows.Sets, size)
		for i := range size {
			row := a.draw(a.Features+a.Unread, 1)
			clear(row[a.Features+int(i%4)*a.Item:])
			a.Rows.Add(i%3, 1, row)
		}
	}
}

// plain computes the scores by the documented formulas, in float64.
func (a *attending) plain() (scores []float64) {
	tensors, flat := map[string][]float32{}, a.in[0]
	for _, p := range a.Params() {
		tensors[p.Name], flat = flat[:p.Size()], flat[p.Size():]
	}
	wide := func(x []float32) (y []float64) {
		for _, v := range x {
			y = append(y, float64(v))
		}
		return y
	}
	times := func(x []float64, name string) []float64 {
		y := make([]float64, a.Width)
		for i, weight := range tensors[name] {
			y[i%a.Width] += x[i/a.Width] * float64(weight)
		}
		return y
	}
	layer := func(bias string, terms ...[]float64) []float64 {
		y := wide(tensors[bias])
		for j := range y {
			for _, term := range terms {
				y[j] += term[j]
			}
			y[j] = max(y[j], 0)
		}
		return y
	}
	dot := func(x, y []float64) (sum float64) {
		for j := range x {
			sum += x[j] * y[j]
		}
		return sum
	}
	for _, size := range a.Rows.Sets {
		var own [][]float64
		for r := len(scores); r < len(scores)+int(size); r++ {
			row := wide(a.Rows.Features[r*(a.Features+a.Unread):][:a.Features+a.Unread])
			node := wide(a.in[2][int(a.Rows.Owners[r])*a.Width:][:a.Width])
			first := layer("graph.bias", times(row, "row.weight"), times(wide(a.in[1]), "graph.weight"),
				times(node, "node.weight"))
			terms := [][]float64{times(first, "own.weight")}
			for item := row[a.Features:]; len(item) > 0 && item[0] != 0; item = item[a.Item:] {
				inner := layer("item.bias", times(item, "item.weight"), times(first, "item.row.weight"))
				terms = append(terms, times(layer("item.hidden.bias", times(inner, "item.hidden.weight")), "own.items.weight"))
			}
			own = append(own, layer("own.bias", terms...))
		}
		for i := range own {
			rivals, total := make([]float64, a.Width), 0.0
			for j, rival := range own[:min(size, MaxRivals)] {
				if j != i {
					share := math.Exp(dot(times(own[i], "query.weight"), rival) / math.Sqrt(float64(a.Width)))
					for k := range rivals {
						rivals[k] = (rivals[k]*total + share*rival[k]) / (total + share)
					}
					total += share
				}
			}
			mixed := layer("mixed.bias", times(own[i], "mixed.weight"), times(rivals, "mixed.rivals.weight"))
			score := dot(layer("hidden.bias", times(mixed, "hidden.weight")), wide(tensors["score.weight"]))
			scores = append(scores, score*float64(min(size-1, 1)))
		}
	}
	return scores
}

func (a *attending) gradient(dOut []float32) (out []float32, dIn [][]float32) {
	out = make([]float32, a.Rows.Len())
	dIn = [][]float32{slices.Clone(a.in[0]), slices.Clone(a.in[1]), slices.Clone(a.in[2])}
	a.Forward(out, a.in...)
	a.Backward(dIn, dOut, out, a.in...)
	return out, dIn
}

func TestAttentionAndItsGradientFollowTheFormulas(t *testing.T) {
	for _, shape := range [][2]int{{8, 2}, {5, 2}, {8, 0}} {
		a := newAttending(shape[0], shape[1])
		a.addSets(1, 2, 5, 0, 1, MaxRivals+2, 9, 3, 1)
		dOut := a.draw(a.Rows.Len(), 1)
		out, dIn := a.gradient(dOut)
		for i, want := range a.plain() {
			if math.Abs(float64(out[i])-want) > 1e-4*(1+math.Abs(want)) {
				t.Fatalf("%v: row %d scores %g, want %g", shape, i, out[i], want)
			}
		}
		for k, values := range a.in {
			for i := k; i < len(values); i += 3 { // every tensor has more than three values
				old := values[i]
				lossAt := func(value float32) (loss float64) {
					values[i] = value
					defer func() { values[i] = old }()
					for r, score := range a.plain() {
						loss += score * float64(dOut[r])
					}
					return loss
				}
				high, low := old+1e-6, old-1e-6
				want := (lossAt(high) - lossAt(low)) / float64(high-low)
				if math.Abs(float64(dIn[k][i])-want) > 2e-3*(1+math.Abs(want)) {
					t.Fatalf("%v: value %d of input %d has the gradient %g, want %g", shape, i, k, dIn[k][i], want)
				}
			}
		}
	}
}

func TestSetsPastTheKeptOnesGetTheSameScoresAndGradient(t *testing.T) {
	a := newAttending(8, 2)
	a.addSets(4)
	dOut, last := a.draw(4, 1), Rows{Owners: slices.Clone(a.Rows.Owners), Features: slices.Clone(a.Rows.Features)}
	wantOut, want := a.gradient(dOut)
	a.Rows.Reset()
	a.addSets(slices.Repeat([]int32{4}, keptRows/8)...)
	before := a.Rows.Len()
	a.Rows.Append(last, 0)
	a.Rows.Sets = append(a.Rows.Sets, 4)
	out, got := a.gradient(append(make([]float32, before), dOut...))
	if !slices.Equal(out[before:], wantOut) {
		t.Errorf("the scores are %v, want %v", out[before:], wantOut)
	}
	for i, g := range got[0] {
		if math.Abs(float64(g-want[0][i])) > 1e-4*(1+math.Abs(float64(want[0][i]))) {
			t.Fatalf("parameter %d has the gradient %g, want %g", i, g, want[0][i])
		}
	}
}
