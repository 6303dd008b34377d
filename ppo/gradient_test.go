package ppo

import (
	"fmt"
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
	trainer, err := NewTrainer(problem, model, 0.5, config, threads)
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
	return cutSegments(trainer.episodes)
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
				if _, sum := gradientOf(t, trainer, collected(t, trainer)); sum.kl != 0 || sum.clipped != 0 || sum.decisions == 0 {
					t.Errorf("%s, width %d, encoding every %d: %+v", name, hidden, encodeEvery, sum)
				}
			}
		}
	}
}

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	for _, pooling := range []gnn.Pooling{gnn.Sum, gnn.Average} {
		config := DefaultConfig()
		config.Envs, config.EncodeEvery, config.EntropyCoef, config.ValueCoef, config.Clip = 4, 2, 0.3, 0.5, 0.1
		trainer := newTrainer(t, toy.Default(), models.Config{Hidden: 8, Layers: 2, Neighbours: pooling, Readout: pooling}, config, 1)
		batch, params, rng := collected(t, trainer), trainer.model.Params, rand.New(rand.NewPCG(1, 1))
		// Moving away from the collecting policy brings the clipping into play.
		for i := range params {
			params[i] += float32(0.25 * rng.NormFloat64())
		}
		grad, sum := gradientOf(t, trainer, batch)
		if sum.clipped == 0 || sum.clipped == sum.decisions {
			t.Fatalf("some ratios, but not all, should be clipped: %+v", sum)
		}
		lossAt := func(i int, shift float32) float64 {
			defer func(old float32) { params[i] = old }(params[i])
			params[i] += shift
			_, sum := gradientOf(t, trainer, batch)
			return sum.loss(&config) / (sum.decisions / actors)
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

func TestAdvantagesMatchAWorkedExample(t *testing.T) {
	// With gamma 0.9 the errors are 1+0.9·1-0.5 = 1.4, 0+0.9·2-1 = 0.8 and 3-2 = 1. With lambda 0.5 each
	// advantage adds 0.45 of the next: 1, then 0.8+0.45 = 1.25, then 1.4+0.5625 = 1.9625.
	steps := make([]step, 3)
	for i, row := range [][3]float32{{1, 0.5, 2}, {0, 1, 2}, {3, 2, 4}} {
		steps[i].reward, steps[i].decisions[candidateActor].value, steps[i].decisions[optionActor].value = row[0], row[1], row[2]
	}
	check := func(want string) {
		t.Helper()
		got := ""
		for _, s := range steps {
			got += fmt.Sprintf("[%.4f %.4f %.4f]", s.target, s.decisions[candidateActor].advantage, s.decisions[optionActor].advantage)
		}
		if got != want {
			t.Errorf("targets and advantages are %s, want %s", got, want)
		}
	}
	gae(steps, 0.9, 0.5)
	check("[2.4625 1.9625 0.4625][2.2500 1.2500 0.2500][3.0000 1.0000 -1.0000]")
	advantages([]trajectory{{steps: steps}}, &Config{Group: 1, Gamma: 0.9, Lambda: 0.5})
	check("[2.4625 0.5583 0.5583][2.2500 -0.1542 0.3458][3.0000 -0.4042 -0.9042]")
}

func TestAGroupIsJudgedAgainstItselfAtEachStep(t *testing.T) {
	var episodes []trajectory
	for _, rewards := range [][]float32{{1, 2}, {1, 4}, {100, 0}, {104, 0}} {
		episodes = append(episodes, trajectory{steps: []step{{reward: rewards[0]}, {reward: rewards[1]}}})
	}
	advantages(episodes, &Config{Group: 2, Gamma: 1, Lambda: 1})
	var got []float32
	for _, e := range episodes {
		got = append(got, e.steps[0].decisions[optionActor].advantage, e.steps[1].decisions[optionActor].advantage)
	}
	if fmt.Sprint(got) != "[-1 -1 1 1 -2 0 2 0]" {
		t.Errorf("the advantages are %v", got)
	}
}

func TestAdamMatchesAWorkedExample(t *testing.T) {
	config := Config{LearningRate: 0.1, DecayFactor: 0.5, DecayEvery: 2, MaxGradNorm: 1, Beta1: 0.5, Beta2: 0.5, Epsilon: 1e-12}
	o, params := Optimizer{Mean: make([]float32, 2), Variance: make([]float32, 2)}, []float32{1, 1}
	// The first step is the rate against the sign, with the gradient clipped to (0.6, -0.8). In the second the
	// rate has halved, and the unbiased moments are (0.2, -0.8/3) and (0.12, 0.64/3): a step of 0.05/√3.
	for i, grad := range [][]float32{{3, -4}, {0, 0}} {
		o.Updates = 2 * i
		if err := o.step(params, grad, &config); err != nil {
			t.Fatal(err)
		}
	}
	if got := fmt.Sprintf("%.5f %.2f", params, o.Mean); got != "[0.87113 1.12887] [0.15 -0.20]" {
		t.Errorf("got %s", got)
	}
}

func TestGraphHistoryRebuildsEveryVersionFromLittle(t *testing.T) {
	const nodes, width, versions = 50, 4, 300
	rng := rand.New(rand.NewPCG(1, 1))
	g := envs.Graph{Nodes: nodes, Features: make([]float32, nodes*width)}
	var history graphHistory
	var stored []graphVersion
	var want []envs.Graph
	for i := range versions {
		g.Features[rng.IntN(len(g.Features))]++
		if i%100 == 99 {
			g.Edges = append(g.Edges, envs.Edge{From: 0, To: int32(i % nodes)})
		}
		stored, want = append(stored, history.add(g)), append(want, envs.Graph{Features: slices.Clone(g.Features), Edges: g.Edges})
	}
	for i, v := range stored {
		if got := history.rebuild(v, nil); !slices.Equal(got.Features, want[i].Features) || !slices.Equal(got.Edges, want[i].Edges) {
			t.Fatalf("version %d differs", i)
		}
	}
	if rows := len(history.features)/width + history.changes.Len(); rows > 3*versions {
		t.Errorf("%d versions that each change one row are stored in %d rows", versions, rows)
	}
}
