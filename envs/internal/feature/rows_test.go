package feature_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/cluster"
	"github.com/ppotrain/ppotrain/envs/internal/feature"
	"github.com/ppotrain/ppotrain/envs/placement"
	"github.com/ppotrain/ppotrain/envs/workflow"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEveryFeatureHasItsOwnName(t *testing.T) {
	for _, env := range []string{placement.Name, workflow.Name, cluster.Name} {
		settings, err := envs.Defaults(env)
		must(t, err)
		problem, err := settings.Problem()
		must(t, err)
		n, err := envs.AboutOf(problem).Features()
		must(t, err)
		for _, names := range [][]string{n.Node, n.Candidate, n.Option, n.State} {
			for i, name := range names {
				if name == "" || slices.Index(names, name) != i {
					t.Errorf("%s: column %d of %q has no name of its own", env, i, names)
				}
			}
		}
	}
}

// The episodes write is_placed by its column, after the row is made.
func TestANameGivesItsValuesColumn(t *testing.T) {
	for _, settings := range []envs.Settings{placement.DefaultSettings(), workflow.DefaultSettings()} {
		problem, err := settings.Problem()
		must(t, err)
		names, err := feature.Names(problem)
		must(t, err)
		instance, err := problem.Generate(rand.New(rand.NewPCG(2, 2)))
		must(t, err)
		episode, err := instance.Start(t.Context(), envs.TimeWeight(0.5))
		must(t, err)
		at := int(episode.Candidates().Nodes[0])*len(names.Node) + slices.Index(names.Node, "is_placed")
		before := episode.Graph().Features[at]
		episode.Options(0)
		_, err = episode.Step(t.Context(), 0, 0)
		must(t, err)
		if after := episode.Graph().Features[at]; before != 0 || after != 1 {
			t.Errorf("%T: is_placed went from %v to %v, want from 0 to 1", settings, before, after)
		}
	}
}
