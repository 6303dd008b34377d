package gnn

import "github.com/ppotrain/ppotrain/internal/kernel"

// Attention is a [Head] with PerNode whose rows see one another, in the Sets of its [Rows]. The Unread values of a row
// are its items, of Item values each, up to the first that begins with a zero. With the head's context, for a row i,
// its items k, and the rows j ≠ i among the first [MaxRivals] of its set:
//
//	first[i]  = ReLU(features[i]·row.weight + context[owner])                    [rows, Width]
//	inner[k]  = ReLU(item[k]·item.weight + first[i]·item.row.weight + item.bias) [items, Width]
//	outer[k]  = ReLU(inner[k]·item.hidden.weight + item.hidden.bias)             [items, Width]
//	own[i]    = ReLU(first[i]·own.weight + Σₖ outer[k]·own.items.weight + own.bias)
//	share[i,] = softmaxⱼ((own[i]·query.weight) · own[j] / √Width)
//	rivals[i] = Σⱼ share[i,j]·own[j]                                             [rows, Width]
//	mixed[i]  = ReLU(own[i]·mixed.weight + rivals[i]·mixed.rivals.weight + mixed.bias)
//	second[i] = ReLU(mixed[i]·hidden.weight + hidden.bias)                       [rows, Width]
//	out[i]    = second[i]·score.weight                                           [rows]
//
// If Item is 0 there are no items, and no parameters for them. A row that is alone in its set scores 0, at no cost.
type Attention struct {
	Head
	Item int

	weights, back attentionParams // back holds the transposed maps
	blocks        []*setBlock     // the first kept of these hold Forward's activations
	kept          int
	unkept        setCursor // at the first set after them
	spare, grad   setBlock
	transposes    [8][]float32
	counting      []int32 // 0, 1, 2 and so on
	zeros, logits []float32
	dots          pairDots
}

const (
	// MaxRivals is how many rows of a set the others attend to, so that the work grows only in proportion to its size.
	MaxRivals = 32
	// keptRows bounds the rows and items whose activations Forward keeps. Backward computes the rest again.
	keptRows = 1 << 14
)

// attentionParams are the parameters after the head's, or their gradients.
type attentionParams struct {
	item, itemRow, itemHidden, ownItems linear
	own, query, mixed, mixedRivals      linear
}

// setBlock is some whole sets that pass through the layers together, and their activations or gradients.
type setBlock struct {
	sizes, rows, owners []int32 // rows are the places in Rows
	itemRows            []int32 // of each item, within the block
	features, items     []float32

	first, itemBias, inner, outer, pooled    []float32
	own, query, share, rivals, mixed, second []float32
}

// Params lists the parameters in their flat order: the head's, and then its own.
func (a *Attention) Params() (params []Param) {
	a.splitRest(a.split(cursor{list: &params}).rest)
	return params
}

func (a *Attention) splitRest(c cursor) (p attentionParams) {
	w := a.Width
	if a.Item > 0 {
		p.item = c.linear("item.weight", he(a.Item), a.Item, w)
		p.itemRow = c.linear("item.row.weight", he(w)/2, w, w)
		p.itemRow.bias = c.next("item.bias", 0, 0, w)
		p.itemHidden = c.linear("item.hidden.weight", he(w)/2, w, w)
		p.itemHidden.bias = c.next("item.hidden.bias", 0, 0, w)
		p.ownItems = c.linear("own.items.weight", he(w)/4, w, w)
	}
	p.own = c.linear("own.weight", he(w), w, w)
	p.own.bias = c.next("own.bias", 0, 0, w)
	p.query = c.linear("query.weight", he(w)/2, w, w)
	p.mixed = c.linear("mixed.weight", he(2*w), w, w)
	p.mixed.bias = c.next("mixed.bias", 0, 0, w)
	p.mixedRivals = c.linear("mixed.rivals.weight", he(2*w), w, w)
	return p
}

// Prepare is the part of Forward that does not depend on the rows.
func (a *Attention) Prepare(in ...[]float32) {
	a.Head.Prepare(in...)
	a.weights = a.splitRest(a.params.rest)
}

// Adopt is as [Head.Adopt].
func (a *Attention) Adopt(params, context []float32) {
	a.Head.Adopt(params, context)
	a.weights = a.splitRest(a.params.rest)
}

// Forward implements [Block].
func (a *Attention) Forward(out []float32, in ...[]float32) {
	a.Prepare(in...)
	clear(out[:a.Rows.Len()])
	sets := setsOf(a.Rows)
	for a.kept = 0; sets.more() && sets.loaded < keptRows; a.kept++ {
		if a.kept == len(a.blocks) {
			a.blocks = append(a.blocks, new(setBlock))
		}
		a.scoreNext(out, a.blocks[a.kept], &sets)
	}
	a.unkept = sets
	for sets.more() {
		a.scoreNext(out, &a.spare, &sets)
	}
}

// Score is the rest of Forward. It may be called many times after one Prepare.
func (a *Attention) Score(out []float32, rows Rows) {
	clear(out[:rows.Len()])
	for sets := setsOf(&rows); sets.more(); {
		a.scoreNext(out, &a.spare, &sets)
	}
}

// setCursor walks the sets of some rows.
type setCursor struct {
	rows     Rows
	set, row int
	loaded   int // rows and items so far
}

func setsOf(rows *Rows) setCursor { return setCursor{rows: *rows} }

// more moves past the sets that need no scores, and reports whether another is left.
func (c *setCursor) more() bool {
	for c.row < c.rows.Len() && c.size() < 2 {
		c.set, c.row = c.set+1, c.row+c.size()
	}
	return c.row < c.rows.Len()
}

func (c *setCursor) size() int {
	if len(c.rows.Sets) == 0 {
		return c.rows.Len()
	}
	return int(c.rows.Sets[c.set])
}

// load takes sets until it has blockRows rows.
func (a *Attention) load(b *setBlock, c *setCursor) {
	b.sizes, b.rows, b.owners, b.itemRows = b.sizes[:0], b.rows[:0], b.owners[:0], b.itemRows[:0]
	b.features, b.items = b.features[:0], b.items[:0]
	for width := a.Features + a.Unread; len(b.rows) < blockRows && c.more(); c.set++ {
		b.sizes = append(b.sizes, int32(c.size()))
		for end := c.row + c.size(); c.row < end; c.row++ {
			row, used := c.rows.Features[c.row*width:][:width], a.Features
			for ; used < width && row[used] != 0; used += a.Item {
				b.itemRows = append(b.itemRows, int32(len(b.rows)))
			}
			b.features, b.items = append(b.features, row[:a.Features]...), append(b.items, row[a.Features:used]...)
			b.rows, b.owners = append(b.rows, int32(c.row)), append(b.owners, c.rows.Owners[c.row])
		}
	}
	c.loaded += len(b.rows) + len(b.itemRows)
	for i := len(a.counting); i < max(len(b.rows), len(b.itemRows)); i++ {
		a.counting, a.zeros = append(a.counting, int32(i)), append(a.zeros, 0)
	}
}

func (b *setBlock) resize(rows, items, width int) {
	for _, layer := range [...]*[]float32{
		&b.first, &b.itemBias, &b.pooled, &b.own, &b.query, &b.rivals, &b.mixed, &b.second,
	} {
		*layer = kernel.Resize(*layer, rows*width)
	}
	b.inner, b.outer = kernel.Resize(b.inner, items*width), kernel.Resize(b.outer, items*width)
}

func (a *Attention) forward(b *setBlock) {
	p, n, m := &a.weights, len(b.rows), len(b.itemRows)
	b.resize(n, m, a.Width)
	a.params.row.gathered(b.first, b.features, a.nodeContext, b.owners)
	p.own.forward(b.own, b.first, n, a.Item == 0)
	if a.Item > 0 {
		p.itemRow.forward(b.itemBias, b.first, n, false)
		p.item.gathered(b.inner, b.items, b.itemBias, b.itemRows)
		p.itemHidden.forward(b.outer, b.inner, m, true)
		clear(b.pooled)
		kernel.AddRows(b.pooled, b.outer, a.Width, b.itemRows, a.counting, nil)
		p.ownItems.addThenReLU(b.own, b.pooled, n)
	}
	p.query.forward(b.query, b.own, n, false)
	a.attend(b)
	p.mixed.forward(b.mixed, b.own, n, false)
	p.mixedRivals.addThenReLU(b.mixed, b.rivals, n)
	a.params.hidden.forward(b.second, b.mixed, n, true)
}

// scoreNext loads a block, and writes its rows' scores.
func (a *Attention) scoreNext(out []float32, b *setBlock, sets *setCursor) {
	a.load(b, sets)
	a.forward(b)
	a.logits = kernel.Resize(a.logits, len(b.rows))
	kernel.DotRows(a.logits, b.second, a.params.score)
	for i, row := range b.rows {
		out[row] = a.logits[i]
	}
}
