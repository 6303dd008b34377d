package ppo

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/envtest/toy"
	"github.com/ppotrain/ppotrain/envs/placement"
	"github.com/ppotrain/ppotrain/models"
)

func train(t testing.TB, trainer *Trainer, updates int) (last Stats) {
	t.Helper()
	for range updates {
		var err error
		last, err = trainer.Update(t.Context())
		if err != nil {
			t.Fatal(err)
		}
	}
	return last
}

// matches returns how often the greedy policy picks an item's colour, on new instances.
func matches(t *testing.T, problem *toy.Settings, model *models.Model) float64 {
	t.Helper()
	rng, player := rand.New(rand.NewPCG(9, 9)), NewPlayer(model, 0)
	var right, all float64
	for range 100 {
		instance, _ := problem.Generate(rng)
		solution, err := envs.Play(t.Context(), player, envs.Game{Instance: instance, Goal: envs.TimeWeight(0.5)})
		if err != nil {
			t.Fatal(err)
		}
		for item, colour := range instance.(*toy.Instance).Colours {
			all++
			if solution.Choices[3*item+2]%2 == colour {
				right++
			}
		}
	}
	return right / all
}

func TestLearnsWhatOnlyMessagePassingCanTell(t *testing.T) {
	for _, c := range []struct {
		name      string
		layers    int
		noEdges   bool
		low, high float64
	}{
		{"two layers reach the colour", 2, false, 1, 1},
		// Pooling still shows which colour is the commoner, so these do somewhat better than a coin.
		{"one layer does not", 1, false, 0, 0.85},
		{"nor do two without edges", 2, true, 0, 0.85},
	} {
		problem, network := &toy.Settings{Items: 9, Paces: 1, NoEdges: c.noEdges}, models.DefaultConfig()
		network.Layers, network.Hidden = c.layers, 16
		trainer := newTrainer(t, problem, network, DefaultConfig(), 2)
		train(t, trainer, 25)
		if got := matches(t, problem, trainer.model); got < c.low || got > c.high {
			t.Errorf("%s: %.2f of the colours are right, want %g to %g", c.name, got, c.low, c.high)
		}
	}
}

func TestThreadsAndResumingDoNotChangeTheParameters(t *testing.T) {
	config := DefaultConfig()
	config.Envs, config.EncodeEvery, config.DecayEvery, config.Minibatches = 12, 9, 2, 2
	start := func(threads int) *Trainer {
		return newTrainer(t, smallPlacement(t, 6, 10), models.DefaultConfig(), config, threads)
	}
	unbroken, first, second := start(1), start(2), start(5)
	want := train(t, unbroken, 3)
	train(t, first, 1)
	copy(second.model.Params, first.model.Params)
	if err := second.Resume(first.Optimizer()); err != nil {
		t.Fatal(err)
	}
	if got := train(t, second, 2); got != want || !slices.Equal(second.model.Params, unbroken.model.Params) {
		t.Errorf("got %+v, want %+v and the same parameters", got, want)
	}
}

func TestATruncatedEpisodeIsValuedAsItsNextStepWouldHaveBeen(t *testing.T) {
	// The toy's graph grows after every third step, so these are cut with a new graph, a graph that is due, and neither.
	for _, c := range []struct{ limit, encodeEvery int }{{3, 0}, {2, 2}, {4, 0}} {
		collect := func(limit int) []trajectory {
			config := DefaultConfig()
			config.EncodeEvery = c.encodeEvery
			trainer := newTrainer(t, &toy.Settings{Items: 8, Paces: 2, Cap: limit}, models.DefaultConfig(), config, 1)
			if err := trainer.collect(t.Context()); err != nil {
				t.Fatal(err)
			}
			advantages(trainer.episodes, &config)
			return trainer.episodes
		}
		whole, truncated := collect(0), 0
		for i, episode := range collect(c.limit) {
			last := episode.steps[len(episode.steps)-1]
			want := float64(last.reward)
			if len(whole[i].steps) > c.limit {
				want += DefaultConfig().Gamma * float64(whole[i].steps[c.limit].decisions[candidateActor].value)
			}
			if !near([]float32{last.reward}, want) {
				truncated++
			}
			if !near([]float32{last.target}, want) {
				t.Errorf("%+v, episode %d: the last target is %v, want %v", c, i, last.target, want)
			}
		}
		if truncated == 0 {
			t.Errorf("%+v: no episode has a final value", c)
		}
	}
}

func TestDegenerateBatchesStayFinite(t *testing.T) {
	// Of 2,000 devices that are all alike, one is offered.
	alike := placement.DefaultSettings()
	alike.Generator.Jobs, alike.Generator.Devices = 1, 1999
	alike.Generator.Costs, alike.Generator.Latencies = []float32{20}, []float32{50}
	oneOption, err := alike.Problem()
	if err != nil {
		t.Fatal(err)
	}
	manyOptions := &toy.Settings{Items: 1, Paces: 1000}
	for name, problem := range map[string]envs.Problem{"one option": oneOption, "2,000 options": manyOptions} {
		config := DefaultConfig()
		config.Envs, config.NormalizeAdvantages = 1, true
		trainer := newTrainer(t, problem, models.DefaultConfig(), config, 2)
		s := train(t, trainer, 3)
		if s.Steps != 1 || !finite(s.PolicyLoss+s.ValueLoss+s.Entropy+s.ApproxKL+s.ExplainedVariance) ||
			(name == "one option") != (s.Entropy == 0) {
			t.Errorf("%s: %+v", name, s)
		}
	}
}

func TestReturnRunsFromMinusTheInitialObjective(t *testing.T) {
	s := train(t, newTrainer(t, smallPlacement(t, 3, 0), models.DefaultConfig(), DefaultConfig(), 1), 1)
	got := fmt.Sprintf("%.6f %.6f %v %d", s.InitialReturn, s.Return, s.Initial.Cost, s.Steps)
	if want := fmt.Sprintf("%.6f %.6f 180 360", -(s.Initial.Time+180)/2, -(s.Final.Time+s.Final.Cost)/2); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFailedUpdateChangesNothing(t *testing.T) {
	crash := errors.New("the simulator crashed")
	for _, want := range []error{crash, context.Canceled, ErrNonFinite} {
		ctx, cancel := context.WithCancel(t.Context())
		problem := toy.Default()
		trainer := newTrainer(t, problem, models.DefaultConfig(), DefaultConfig(), 2)
		train(t, trainer, 1)
		params, optimizer := slices.Clone(trainer.model.Params), trainer.Optimizer()

		var steps atomic.Int64
		problem.BeforeStep = func(ctx context.Context) error {
			n := steps.Add(1)
			switch {
			case n == 20 && errors.Is(want, crash):
				return crash
			case n == 20 && errors.Is(want, context.Canceled):
				cancel()
			case n == 19 && !errors.Is(want, ErrNonFinite):
				<-ctx.Done() // a slow step, which the other worker's trouble must end
			}
			return ctx.Err()
		}
		trainer.config.LearningRate = 1e30
		if _, err := trainer.Update(ctx); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
		if !slices.Equal(trainer.model.Params, params) || !reflect.DeepEqual(trainer.Optimizer(), optimizer) {
			t.Errorf("after %v the parameters or the optimiser had changed", want)
		}
		cancel()
	}
}
