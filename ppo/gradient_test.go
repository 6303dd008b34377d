package ppo

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/envtest/toy"
	"github.com/ppotrain/ppotrain/envs/placement"
	"github.com/ppotrain/ppotrain/gnn"
	"github.com/ppotrain/ppotrain/models"
)

func smallPlacement(t testing.TB, jobs, capacity int) envs.Problem {
	t.Helper()
	s := placement.DefaultSettings()
	s.Generator.Jobs, s.Capacity = jobs, capacity
	problem, err := s.Problem()
	if err != nil {
		t.Fatal(err)
	}
	return problem
}

func newTrainer(t testing.TB, problem envs.Problem, network models.Config, config Config, threads int) *Trainer {
	t.Helper()
	model, err := models.New(network, problem.Shape(), rand.New(rand.NewPCG(config.Seed, 0)))
	if err != nil {
		t.Fatal(err)
	}
	trainer, err := NewTrainer(problem, model, envs.At(envs.TimeWeight(0.5)), config, threads)
	if err != nil {
		t.Fatal(err)
	}
	return trainer
}

// collected returns a trainer's first batch, ready for the loss.
func collected(t *testing.T, trainer *Trainer) []segment {
	t.Helper()
	if err := trainer.collect(t.Context()); err != nil {
		t.Fatal(err)
	}
	advantages(trainer.episodes, &trainer.config)
	examples, err := trainer.demonstrate(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return append(cutSegments(trainer.episodes), cutSegments(examples)...)
}

func gradientOf(t *testing.T, trainer *Trainer, minibatch []segment) ([]float32, terms) {
	t.Helper()
	grad, sum, err := trainer.gradient(t.Context(), minibatch)
	if err != nil {
		t.Fatal(err)
	}
	return slices.Clone(grad), sum
}

func TestFirstRatioIsExactlyOne(t *testing.T) {
	for name, problem := range map[string]envs.Problem{"placement": smallPlacement(t, 5, 7), "toy": toy.Default()} {
		for _, encodeEvery := range []int{0, 1, 3} {
			for _, hidden := range []int{13, 32} {
				config, network := DefaultConfig(), models.DefaultConfig()
				config.Envs, config.EncodeEvery, config.Clip, network.Hidden = 7, encodeEvery, 1e-6, hidden
				trainer := newTrainer(t, problem, network, config, 2)
				_, sum := gradientOf(t, trainer, collected(t, trainer))
				if sum.kl != 0 || sum.clipped != 0 || sum.decisions == 0 {
					t.Errorf("%s, width %d, encoding every %d: %+v", name, hidden, encodeEvery, sum)
				}
			}
		}
	}
}

func TestFirstRatioIsExactlyOneWithEveryEncoder(t *testing.T) {
	for _, encoder := range []models.Encoder{models.GIN, models.Attention, models.NoEncoder} {
		for name, problem := range map[string]envs.Problem{"placement": smallPlacement(t, 3, 0), "shop": smallShops(t)} {
			config, network := DefaultConfig(), models.DefaultConfig()
			config.Envs, config.EncodeEvery, config.Clip, network.Encoder = 5, 7, 1e-6, encoder
			trainer := newTrainer(t, problem, network, config, 2)
			if _, sum := gradientOf(t, trainer, collected(t, trainer)); sum.kl != 0 || sum.clipped != 0 || sum.entropy == 0 {
				t.Errorf("%s with %v: %+v", name, encoder, sum)
			}
		}
	}
}

func TestLeavingOutUnlikelyOptionsSavesRowsAndKeepsTheGradient(t *testing.T) {
	learn := func(least float64) (grad []float32, options int) {
		config := DefaultConfig()
		config.Envs = 8
		trainer := newTrainer(t, smallPlacement(t, 5, 0), models.DefaultConfig(), config, 2)
		for range 10 { // until the policy is sure of most choices
			if _, err := trainer.Update(t.Context()); err != nil {
				t.Fatal(err)
			}
		}
		config.LeastProbability, config.Clip = least, 1e-6
		trainer, err := NewTrainer(trainer.problem, trainer.model, envs.At(envs.TimeWeight(0.5)), config, 2)
		if err != nil {
			t.Fatal(err)
		}
		grad, sum := gradientOf(t, trainer, collected(t, trainer))
		if sum.kl != 0 || sum.clipped != 0 {
			t.Errorf("with the least probability %g, the first ratio is not 1: %+v", least, sum)
		}
		for i := range trainer.episodes {
			options += len(trainer.episodes[i].options)
		}
		return grad, options
	}
	whole, all := learn(0)
	part, kept := learn(1e-4)
	if off := distance(part, whole); kept > all*3/4 || off > 0.03 {
		t.Errorf("%d of %d features are kept, and the gradient is off by %.3f of its length", kept, all, off)
	}
}

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	for encoder, pooling := range []gnn.Pooling{gnn.Sum, gnn.Average, gnn.Average} {
		config := DefaultConfig()
		config.Imitation, config.Group = float64(encoder), 1+encoder
		config.Envs, config.EncodeEvery, config.EntropyCoef, config.ValueCoef, config.Clip = 4, 2, 0.3, 0.5, 0.1
		network := models.Config{Hidden: 8, Layers: 2, Neighbours: pooling, Readout: pooling}
		network.Encoder = models.Encoder(encoder)
		network.Conditioned = network.Encoder == models.NoEncoder
		trainer := newTrainer(t, toy.Default(), network, config, 1)
		batch, params, rng := collected(t, trainer), trainer.model.Params, rand.New(rand.NewPCG(1, 1))
		// Moving away from the collecting policy brings the clipping into play.
		for i := range params {
			params[i] += float32(0.25 * rng.NormFloat64())
		}
		grad, sum := gradientOf(t, trainer, batch)
		if sum.clipped == 0 || sum.clipped == sum.decisions {
			t.Fatalf("some ratios, but not all, should be clipped: %+v", sum)
		}
		steps := 0
		for _, s := range batch {
			steps += s.steps.len()
		}
		lossAt := func(i int, shift float32) float64 {
			defer func(old float32) { params[i] = old }(params[i])
			params[i] += shift
			_, sum := gradientOf(t, trainer, batch)
			return sum.loss(&config) / float64(steps)
		}
		var miss, size float64
		for i, g := range grad {
			// A difference across a ReLU's kink is wrong, so the closer of two step sizes counts.
			off := math.Inf(1)
			for _, h := range []float32{2e-3, 3e-4} {
				off = min(off, math.Abs((lossAt(i, h)-lossAt(i, -h))/float64(2*h)-float64(g)))
			}
			if off > 2e-3+0.05*math.Abs(float64(g)) {
				t.Errorf("%s pooling: parameter %d has the gradient %g, which is off by %g", pooling, i, g, off)
			}
			miss, size = miss+off*off, size+float64(g)*float64(g)
		}
		if relative := math.Sqrt(miss / size); !(relative < 0.005) {
			t.Errorf("%s pooling: the gradient's relative error is %g", pooling, relative)
		}
	}
}

func TestCuttingAnEncodingIntoSegmentsKeepsTheGradient(t *testing.T) {
	config := DefaultConfig()
	config.Envs = 3
	trainer := newTrainer(t, smallPlacement(t, 4, 0), models.DefaultConfig(), config, 2)
	whole := collected(t, trainer)
	var cut []segment
	for _, p := range whole {
		for at := p.steps.start; at < p.steps.end; at += 4 {
			cut = append(cut, segment{p.episode, p.encoding, span{at, at + 4}})
		}
	}
	want, _ := gradientOf(t, trainer, whole)
	got, _ := gradientOf(t, trainer, cut)
	for i := range want {
		if math.Abs(float64(got[i]-want[i])) > 1e-4*(1+math.Abs(float64(want[i]))) {
			t.Fatalf("parameter %d has the gradient %g, want %g", i, got[i], want[i])
		}
	}
}
