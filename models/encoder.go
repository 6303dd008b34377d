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
	// NoEncoder gives every node the same embedding, which shows what the others are worth.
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
func (c *Config) layers(batch *gnn.Batch, inputs int) (layers []*part) {
	if c.Encoder == NoEncoder {
		constant := &gnn.Constant{Batch: batch, Width: c.Hidden}
		return []*part{{Block: constant, name: "constant", tensors: constant.Params()}}
	}
	for i := range c.Layers {
		gin := &gnn.GIN{Batch: batch, In: inputs, Width: c.Hidden, Leaf: i == 0}
		layers = append(layers, &part{Block: gin, name: "gin" + strconv.Itoa(i), tensors: gin.Params()})
		inputs = c.Hidden
	}
	return layers
}
