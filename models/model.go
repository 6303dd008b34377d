package models

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gnn"
	"github.com/ppotrain/ppotrain/internal/setting"
)

// Config is the network's architecture.
type Config struct {
	Hidden     int         `json:"hidden"`            // the width of every embedding and hidden layer
	Layers     int         `json:"layers"`            // of the encoder, and so how many edges away a node can see
	Neighbours gnn.Pooling `json:"neighbour_pooling"` // over a node's predecessors, and over its successors
	Readout    gnn.Pooling `json:"graph_pooling"`     // over all the nodes, for the graph's embedding
	// Conditioned says that the network serves all weights. Unless the features show them, every node gets them as more
	// inputs: the first weight less the others, and then the third and the fourth.
	Conditioned bool `json:"conditioned,omitempty"`
	// Objectives is how many weights a conditioned network is told, or zero for two.
	Objectives int `json:"objectives,omitempty"`
	// Encoder is left out of a checkpoint if it is GIN, as in the first release.
	Encoder Encoder `json:"encoder,omitempty"`
}

// DefaultConfig returns three layers of width 32.
func DefaultConfig() Config {
	return Config{Hidden: 32, Layers: 3, Neighbours: gnn.Sum, Readout: gnn.Average}
}

// Flags declares a flag for each field.
func (c *Config) Flags(flags *flag.FlagSet) {
	flags.Var(setting.Value(&c.Hidden), "hidden", "`WIDTH` of every layer; multiples of 8 are fastest")
	flags.Var(&c.Encoder, "encoder",
		"`KIND` of encoder: gin; attention, which adds attention between the candidates at every step; or none")
	flags.Var(setting.Value(&c.Layers), "gnn-layers", "`N` GIN layers")
	flags.BoolVar(&c.Conditioned, "conditioned", c.Conditioned,
		"train one policy that takes the weight as an input, in place of one for each weight")
	flags.Var(&c.Neighbours, "neighbour-pooling", "`KIND` of pooling over a node's neighbours: sum or average")
	flags.Var(&c.Readout, "graph-pooling", "`KIND` of pooling over the graph: sum or average")
}

// Validate names each field that is out of range by its flag.
func (c *Config) Validate() error {
	pooling := func(name string, p gnn.Pooling) error {
		if p != gnn.Sum && p != gnn.Average {
			return fmt.Errorf("--%s is %q; it must be sum or average", name, p)
		}
		return nil
	}
	if !c.Encoder.valid() {
		return fmt.Errorf("--encoder is %v; it must be gin, attention or none", c.Encoder)
	}
	return errors.Join(
		setting.Within("objectives", c.Objectives, 0, envs.MaxObjectives),
		setting.Within("hidden", c.Hidden, 2, 512), setting.Within("gnn-layers", c.Layers, 1, 16),
		pooling("neighbour-pooling", c.Neighbours), pooling("graph-pooling", c.Readout))
}

const maxFeatures = 1024

// Model is a network's architecture and parameters.
type Model struct {
	Config Config
	Shape  envs.Shape
	// Params may be changed in place while no Scorer or Tape is running.
	Params []float32
}

// New returns a model with random parameters.
func New(config Config, shape envs.Shape, rng *rand.Rand) (*Model, error) {
	m := &Model{Config: config, Shape: shape}
	if err := m.validate(); err != nil {
		return nil, err
	}
	for _, p := range m.layout() {
		for range p.Size() {
			m.Params = append(m.Params, float32(p.Mean+p.Deviation*rng.NormFloat64()))
		}
	}
	return m, nil
}

func (m *Model) validate() error {
	s := m.Shape
	if min(s.Node, s.Candidate, s.Option, s.State) < 1 || max(s.Node, s.Candidate, s.Option, s.State) > maxFeatures {
		return fmt.Errorf("feature widths %+v must each be between 1 and %d", s, maxFeatures)
	}
	if min(s.Items, s.Item) < 0 || max(s.Items, s.Item) > maxFeatures || s.Items*s.Item >= s.Candidate {
		return fmt.Errorf("the items of the features %+v must leave a candidate at least one of its own", s)
	}
	return m.Config.Validate()
}

// nodeInputs is the width of a node's row in the graphs that the model encodes.
func (m *Model) nodeInputs() int { return m.Shape.Node + m.goalInputs() }

// layout lists the tensors of Params in order, under their names in a checkpoint.
func (m *Model) layout() (all []gnn.Param) {
	for _, part := range newNetwork(m, new(Inputs)).parts {
		for _, p := range part.tensors {
			p.Name = part.name + "." + p.Name
			all = append(all, p)
		}
	}
	return all
}
