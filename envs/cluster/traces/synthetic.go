package traces

import (
	"crypto/sha256"
	"math"
)

// formula describes a made-up application. A pass takes a fixed time and a time for each sample, synchronisation
// takes longer across nodes, and the gradient grows noisier as training goes, which favours larger batches.
type formula struct {
	name               string
	epochs             int
	steps              float64 // of an epoch, at the smallest batch
	batch, doublings   int     // the smallest batch, and how often it was doubled
	minLocal, maxLocal int
	perPass, perSample float64 // seconds
	nearSync, farSync  float64 // seconds within a node, and across nodes
	noise              float64 // the batch at which a step is half as efficient, at the end
}

var formulas = []formula{
	{"synthetic-large", 60, 6000, 128, 6, 16, 128, 0.03, 0.005, 0.02, 0.12, 12000},
	{"synthetic-medium", 40, 700, 32, 5, 8, 64, 0.1, 0.014, 0.04, 0.3, 1200},
	{"synthetic-small", 30, 900, 128, 5, 32, 1024, 0.02, 0.0006, 0.008, 0.06, 4000},
	{"synthetic-tiny", 5, 2000, 256, 3, 32, 2048, 0.006, 0.000004, 0.01, 0.04, 9000},
	{inferenceFolder, 1, 500, 1, 0, 1, 1, 0.04, 0.01, 0, 0, 1},
}

// Synthetic returns four applications and an inference job that come from a formula and not from any measurement,
// for trying things out. overrides is as in [Read].
func Synthetic(overrides string) (*Set, error) {
	var all []*recording
	for _, f := range formulas {
		all = append(all, f.record())
	}
	return (&reader{hash: sha256.New()}).assemble("the synthetic set", all, []string{overrides})
}

func (f formula) record() *recording {
	rec := &recording{name: f.name}
	for batch := f.batch; batch <= f.batch<<f.doublings; batch *= 2 {
		var rows []Epoch
		scale := float64(batch / f.batch)
		iteration := 0.0
		for e := range f.epochs {
			done := float64(e+1) / float64(f.epochs)
			variance := f.noise * (0.15 + 0.85*done) / float64(f.batch) // in units of the squared gradient
			iteration += f.steps * (variance/scale + 1) / (variance + 1)
			rows = append(rows, Epoch{f.steps * float64(e+1), math.Round(iteration), 0.9 * (1 - math.Exp(-4*done)), 1, variance})
		}
		rec.batches = append(rec.batches, batch)
		rec.validations = append(rec.validations, rows)
	}
	var placements, scalability []measurement
	for local := f.minLocal; local <= f.maxLocal; local *= 2 {
		for _, gpus := range []int{1, 2, 3, 4, 8} {
			placements = append(placements, f.measure(Placement{gpus}.rotation(), shape{1, gpus, local}))
		}
		for _, nodes := range []int{2, 3, 4, 8, 16} {
			for _, perNode := range []int{1, 2, 4, 8} {
				scalability = append(scalability, f.measure("", shape{nodes, nodes * perNode, local}))
			}
		}
	}
	rec.throughput = newThroughput(placements, scalability)
	return rec
}

func (f formula) measure(placement string, s shape) measurement {
	sync := f.nearSync * (1 - 1/float64(s.gpus))
	if s.nodes > 1 {
		sync += f.farSync * (1 + 0.15*math.Log2(float64(s.gpus)))
	}
	return measurement{placement, s, Step{f.perPass + f.perSample*float64(s.local) + sync, sync}}
}
