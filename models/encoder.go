package models

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/ppotrain/ppotrain/gnn"
)

// Encoder is how the network learns more about a candidate than its own features say. It is a [flag.Value].
type Encoder int

// The encoders.
const (
	// GIN is a stack of [gnn.GIN] layers over the graph.
	GIN Encoder = iota
	// Attention adds to that [gnn.Attention] at every step, in which a candidate sees its items and the other candidates.
	Attention
	// NoEncoder gives every node the same embedding, which shows what the others are worth. If the network is
	// conditioned, that embedding depends on the weight.
	NoEncoder
)

var encoderNames = []string{GIN: "gin", Attention: "attention", NoEncoder: "none"}

func (e Encoder) valid() bool { return e >= 0 && int(e) < len(encoderNames) }

func (e Encoder) String() string {
	if !e.valid() {
		return strconv.Itoa(int(e))
	}
	return encoderNames[e]
}

// Set parses an encoder's name.
func (e *Encoder) Set(name string) error {
	index := slices.Index(encoderNames, strings.ToLower(strings.TrimSpace(name)))
	if index < 0 {
		return errors.New("expected gin, attention or none as the encoder")
	}
	*e = Encoder(index)
	return nil
}

// MarshalText returns the encoder's name.
func (e Encoder) MarshalText() ([]byte, error) { return []byte(e.String()), nil }

// UnmarshalText is [Encoder.Set].
func (e *Encoder) UnmarshalText(name []byte) error { return e.Set(string(name)) }

// layers returns new blocks, to be run in order on a batch. Each takes its parameters and the rows so far, which at
// first are the features [nodes, inputs], and gives [nodes, Hidden].
func (m *Model) layers(batch *gnn.Batch) (layers []*part) {
	c, inputs := m.Config, m.nodeInputs()
	if c.Encoder == NoEncoder {
		constant := &gnn.Constant{Batch: batch, In: inputs, Shared: inputs - m.Shape.Node, Width: c.Hidden}
		return []*part{{Block: constant, name: "constant", tensors: constant.Params()}}
	}
	for i := range c.Layers {
		gin := &gnn.GIN{Batch: batch, In: inputs, Width: c.Hidden, Leaf: i == 0}
		layers = append(layers, &part{Block: gin, name: "gin" + strconv.Itoa(i), tensors: gin.Params()})
		inputs = c.Hidden
	}
	return layers
}

// slopeTensor is how the weight moves the embedding of a conditioned network with [NoEncoder].
const slopeTensor = "constant.slope"

func (m *Model) hasSlope() bool { return m.goalInputs() > 0 && m.Config.Encoder == NoEncoder }

// IgnoresWeight reports whether a conditioned model takes no notice of the weight that it is given, as one with
// [NoEncoder] does if the first release trained it.
func (m *Model) IgnoresWeight() bool {
	width := m.Config.Hidden
	return m.hasSlope() && !slices.ContainsFunc(m.Params[width:2*width], func(v float32) bool { return v != 0 })
}
