package models

import (
	"strconv"

	"github.com/ppotrain/ppotrain/gnn"
)

// encoder is a kind of network that embeds a graph's nodes. Scorers, tapes and checkpoints know only its layers.
type encoder interface {
	// layers returns new blocks, to be run in order on a batch. Each takes its parameters and the rows so far, which
	// at first are the features [nodes, inputs], and gives [nodes, Config.Hidden].
	layers(batch *gnn.Batch, inputs int) []*part
}

// encoder returns the encoder that the architecture calls for.
func (c *Config) encoder() encoder { return ginEncoder{depth: c.Layers, width: c.Hidden} }

// ginEncoder is a stack of [gnn.GIN] layers.
type ginEncoder struct{ depth, width int }

func (e ginEncoder) layers(batch *gnn.Batch, inputs int) (layers []*part) {
	for i := range e.depth {
		gin := &gnn.GIN{Batch: batch, In: inputs, Width: e.width, Leaf: i == 0}
		layers = append(layers, &part{Block: gin, name: "gin" + strconv.Itoa(i), tensors: gin.Params()})
		inputs = e.width
	}
	return layers
}
