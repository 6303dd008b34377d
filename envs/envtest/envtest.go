// Package envtest checks that an environment keeps the contract of package envs.
//
//	func TestConformance(t *testing.T) { envtest.Run(t, mine.DefaultSettings()) }
package envtest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/internal/setting"
)

const (
	instances = 4
	episodes  = 6 // on each instance
)

// goalFor returns uneven weights, so that an environment which swaps two objectives is caught.
func goalFor(instance envs.Instance) envs.Goal {
	amounts := []float64{7, 3, 5, 2}
	return envs.Weighted(envs.ObjectivesOf(amounts[:len(envs.Describe(instance).Objectives)]...))
}

// Run plays random episodes on generated instances, and fails the test if the environment breaks the contract.
// Choose settings whose episodes are short.
func Run(t *testing.T, settings envs.Settings) {
	t.Helper()
	if err := check(t.Context(), settings, t.TempDir()); err != nil {
		t.Fatal(err)
	}
}

func check(ctx context.Context, settings envs.Settings, scratch string) error {
	text := setting.Text(settings)
	if err := setting.Apply(text, settings); err != nil {
		return fmt.Errorf("a flag refuses its own text: %w", err)
	}
	if again := setting.Text(settings); !maps.Equal(text, again) {
		return fmt.Errorf("the flags %v became %v when set to their own text", text, again)
	}
	problem, err := settings.Problem()
	if err == nil {
		err = envs.Prepare(ctx, problem, 0)
	}
	if err != nil {
		return err
	}
	if s := problem.Shape(); min(s.Node, s.Candidate, s.Option, s.State) < 1 {
		return fmt.Errorf("every width of the shape %+v must be at least 1", s)
	}
	generate := func(index int) (envs.Instance, error) {
		return problem.Generate(rand.New(rand.NewPCG(1, uint64(index))))
	}
	stored, err := throughDataset(problem, generate, scratch)
	if err != nil {
		return fmt.Errorf("datasets: %w", err)
	}
	for i := range instances {
		instance, instanceErr := generate(i)
		again, againErr := generate(i)
		err = errors.Join(instanceErr, againErr)
		if err == nil {
			copies := map[string]envs.Instance{"the same instance": instance, "an instance from the same seed": again}
			if stored != nil {
				copies["the instance read back from a dataset"] = stored[i]
			}
			err = checkInstance(ctx, problem, instance, copies)
		}
		if err != nil {
			return fmt.Errorf("instance %d: %w", i, err)
		}
	}
	return nil
}

func throughDataset(problem envs.Problem, generate func(int) (envs.Instance, error), scratch string) ([]envs.Instance, error) {
	datasets := envs.DatasetsOf(problem)
	if datasets == nil {
		return nil, nil
	}
	var content bytes.Buffer
	path := filepath.Join(scratch, "dataset")
	if err := errors.Join(datasets.WriteDataset(&content, instances, generate), os.WriteFile(path, content.Bytes(), 0o600)); err != nil {
		return nil, err
	}
	stored, err := datasets.ReadDataset(path)
	if err == nil && len(stored) != instances {
		err = fmt.Errorf("wrote %d instances and read %d", instances, len(stored))
	}
	return stored, err
}

func checkInstance(
	ctx context.Context, problem envs.Problem, instance envs.Instance, copies map[string]envs.Instance,
) error {
	shape := problem.Shape()
	scale := instance.Scale()
	for i, objective := range envs.Describe(instance).Objectives {
		if i == envs.MaxObjectives {
			return fmt.Errorf("there are more than %d objectives", envs.MaxObjectives)
		}
		if !(scale.At(i) > 0) {
			return fmt.Errorf("the scale %+v must be positive, and is not for %s", scale, objective.Name)
		}
	}
	// The episodes run at once, so that the race detector sees any state that they share.
	transcripts := make([]transcript, episodes)
	err := parallel.Each(ctx, episodes, episodes, func(ctx context.Context, _, i int) (err error) {
		transcripts[i], err = play(ctx, shape, instance, uint64(i), false)
		return err
	})
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(copies)) {
		replayed, err := play(ctx, shape, copies[name], 0, true)
		if err != nil {
			return err
		}
		if !reflect.DeepEqual(replayed, transcripts[0]) {
			return fmt.Errorf("the same choices, with more calls of Graph and Options, gave another episode on %s", name)
		}
	}
	return errors.Join(checkRewards(transcripts, goalFor(instance), scale), checkDecoder(instance, transcripts),
		checkWalker(ctx, instance, transcripts), checkSize("the problem", envs.AboutOf(problem).MostOffered, transcripts),
		checkSize("the instance", envs.Describe(instance).MostOffered, transcripts))
}

func checkSize(who string, mostOffered func() (int, int), transcripts []transcript) error {
	if mostOffered == nil {
		return nil
	}
	candidates, options := mostOffered()
	for _, t := range transcripts {
		if t.candidates > candidates || t.options > options {
			return fmt.Errorf("%s promises at most %d candidates and %d options, but an episode offered %d and %d",
				who, candidates, options, t.candidates, t.options)
		}
	}
	return nil
}

// checkRewards requires the sums of the rewards to lie on a falling line in the objective, or on any falling curve if
// only the last step is rewarded.
func checkRewards(transcripts []transcript, goal envs.Goal, scale envs.Objectives) error {
	objective := func(t transcript) float64 { return goal.Objective(t.result.Over(scale)) }
	best, worst := transcripts[0], transcripts[0]
	for _, t := range transcripts {
		if objective(t) < objective(best) {
			best = t
		} else if objective(t) > objective(worst) {
			worst = t
		}
	}
	slope := 0.0
	if spread := objective(worst) - objective(best); !near(spread+objective(best), objective(best)) {
		slope = (worst.reward - best.reward) / spread
		if slope >= 0 {
			return fmt.Errorf("a worse objective (%g against %g) must earn less reward, but earned %g against %g", objective(worst), objective(best), worst.reward, best.reward)
		}
	}
	if !slices.ContainsFunc(transcripts, func(t transcript) bool { return t.shaped }) {
		for _, t := range transcripts {
			if slices.ContainsFunc(transcripts, func(u transcript) bool { return objective(u) < objective(t) && u.reward < t.reward }) {
				return fmt.Errorf("the objective %g earns %g, which is more than a better one does", objective(t), t.reward)
			}
		}
		return nil
	}
	for _, t := range transcripts {
		if want := best.reward + slope*(objective(t)-objective(best)); !near(t.reward, want) {
			return fmt.Errorf("the rewards add up to %g, but the other episodes imply %g for that objective", t.reward, want)
		}
	}
	return nil
}

func checkDecoder(instance envs.Instance, transcripts []transcript) error {
	genome := envs.Describe(instance).Genome
	if genome == nil {
		return nil
	}
	decode := genome.Decoder()
	for _, t := range transcripts {
		got := envs.Solution{Choices: slices.Clone(t.result.Choices), Order: t.result.Order}
		decode(&got)
		if !allNear(got.Objectives, t.result.Objectives) || !slices.Equal(got.Choices, t.result.Choices) {
			return fmt.Errorf("the decoder turns an episode's choices into %+v, but the episode gave %+v", got.Objectives, t.result.Objectives)
		}
	}
	return nil
}

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-6*(1+math.Abs(b)) }

func allNear(a, b envs.Objectives) bool {
	x, y := a.Array(), b.Array()
	return slices.EqualFunc(x[:], y[:], near)
}
