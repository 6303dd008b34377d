package gnn

import (
	"slices"

	"github.com/ppotrain/ppotrain/internal/kernel"
)

// Backward implements [Block].
func (a *Attention) Backward(dIn [][]float32, dOut, _ []float32, in ...[]float32) {
	a.backward(dIn, in, func(dHead *headParams, dContext []float32) {
		d, hidden := a.splitRest(dHead.rest), a.transpose()
		back := func(b *setBlock) {
			a.grad.resize(len(b.rows), len(b.itemRows), a.Width)
			a.backwardScores(b, dHead, hidden, dOut)
			a.backwardRivals(b, &d)
			a.backwardOwn(b, &d)
			dHead.row.accumulate(b.features, a.grad.first, len(b.rows))
			kernel.AddRows(dContext, a.grad.first, a.Width, b.owners, a.counting, nil)
		}
		for _, b := range slices.Backward(a.blocks[:a.kept]) { // the latest are likeliest to be in the cache
			back(b)
		}
		for sets := a.unkept; sets.more(); {
			a.load(&a.spare, &sets)
			a.forward(&a.spare)
			back(&a.spare)
		}
	})
}

// transpose sets back, and returns the transpose of the head's hidden layer.
func (a *Attention) transpose() *linear {
	a.back = a.weights
	t := &a.back
	for i, l := range [...]*linear{&t.itemRow, &t.itemHidden, &t.ownItems, &t.own, &t.query, &t.mixed, &t.mixedRivals} {
		*l = *l.transposed(&a.transposes[i])
	}
	return a.params.hidden.transposed(&a.transposes[len(a.transposes)-1])
}

// backwardScores goes from the scores to mixed. As in each of these steps, a layer's gradient is that before its ReLU.
func (a *Attention) backwardScores(b *setBlock, d *headParams, hidden *linear, dOut []float32) {
	g, n := &a.grad, len(b.rows)
	a.logits = kernel.Resize(a.logits, n)
	for i, row := range b.rows {
		a.logits[i] = dOut[row]
	}
	score, dScore := linear{in: 1, out: a.Width, weight: a.params.score}, linear{in: 1, out: a.Width, weight: d.score}
	dScore.accumulate(a.logits, b.second, n)
	score.gated(g.second, a.logits, b.second, n)
	d.hidden.accumulate(b.mixed, g.second, n)
	hidden.gated(g.mixed, g.second, b.mixed, n)
}

// backwardRivals goes from mixed to own.
func (a *Attention) backwardRivals(b *setBlock, d *attentionParams) {
	g, n := &a.grad, len(b.rows)
	d.mixed.accumulate(b.own, g.mixed, n)
	d.mixedRivals.accumulate(b.rivals, g.mixed, n)
	a.back.mixed.forward(g.own, g.mixed, n, false)
	a.back.mixedRivals.forward(g.rivals, g.mixed, n, false)
	a.attendBackward(b)
	d.query.accumulate(b.own, g.query, n)
	a.back.query.addThenGate(g.own, g.query, b.own, n)
}

// backwardOwn goes from own to first.
func (a *Attention) backwardOwn(b *setBlock, d *attentionParams) {
	g, n, m := &a.grad, len(b.rows), len(b.itemRows)
	d.own.accumulate(b.first, g.own, n)
	if a.Item == 0 {
		a.back.own.gated(g.first, g.own, b.first, n)
		return
	}
	d.ownItems.accumulate(b.pooled, g.own, n)
	a.back.ownItems.forward(g.pooled, g.own, n, false)
	// A product of zeros, for the gather and the gate that are fused into it.
	(&kernel.Product{
		M: m, N: a.Width, K: 1, A: a.zeros, B: a.params.score, Bias: g.pooled, BiasRows: b.itemRows, Gate: b.outer,
	}).Into(g.outer)
	d.itemHidden.accumulate(b.inner, g.outer, m)
	a.back.itemHidden.gated(g.inner, g.outer, b.inner, m)
	d.item.accumulate(b.items, g.inner, m)
	clear(g.itemBias)
	kernel.AddRows(g.itemBias, g.inner, a.Width, b.itemRows, a.counting, nil)
	d.itemRow.accumulate(b.first, g.itemBias, n)
	a.back.own.forward(g.first, g.own, n, false)
	a.back.itemRow.addThenGate(g.first, g.itemBias, b.first, n)
}
