package workflow_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/envtest"
	"github.com/ppotrain/ppotrain/envs/workflow"
)

const everyShop = "jobshop,flexible-jobshop,staged-shop,bottleneck-shop,parallel-shop"

func TestOtherFeaturesConform(t *testing.T) {
	for _, flags := range []map[string]string{
		{"features": "myopic"}, {"features": "shop", "graphs": everyShop},
		{"features": "shop", "graphs": everyShop, "devices": "1"}, {"features": "shop", "graphs": everyShop, "tasks": "1"},
		{"features": "shop", "graphs": "jobshop", "devices": "40", "tasks": "80"},
	} {
		t.Run(fmt.Sprint(flags), func(t *testing.T) { envtest.Run(t, settingsOf(t, flags)) })
	}
}

func inView(t *testing.T, instance envs.Instance, view string) envs.Instance {
	t.Helper()
	shown, err := envs.Describe(instance).InView(view)
	if err != nil {
		t.Fatal(err)
	}
	return shown
}

// shortest tries every candidate and option after some choices, and counts the episodes.
func shortest(t *testing.T, instance envs.Instance, choices [][2]int) (makespan float64, episodes int) {
	t.Helper()
	episode, err := instance.Start(t.Context(), envs.TimeWeight(1))
	if err != nil {
		t.Fatal(err)
	}
	for _, choice := range choices {
		episode.Candidates()
		episode.Options(choice[0])
		if outcome, _ := episode.Step(t.Context(), choice[0], choice[1]); outcome.Done {
			return episode.Objectives().Time, 1
		}
	}
	makespan = math.Inf(1)
	for candidate := range episode.Candidates().Nodes {
		for option := range episode.Options(candidate).IDs {
			best, count := shortest(t, instance, append(choices, [2]int{candidate, option}))
			makespan, episodes = min(makespan, best), episodes+count
		}
	}
	return makespan, episodes
}

func TestContestantsAreFewerButNeverHideTheShortestSchedule(t *testing.T) {
	rng, contested, all := rand.New(rand.NewPCG(1, 1)), 0, 0
	for i := range 30 {
		flags := map[string]string{"graphs": "jobshop,bottleneck-shop", "tasks": "7", "devices": "3"}
		if i%2 == 0 {
			flags["graphs"], flags["tasks"] = "flexible-jobshop,parallel-shop", "5"
		}
		instance := newInstance(t, settingsOf(t, flags).Generator.Generate(rng), workflow.Rules{})
		want, some := shortest(t, instance, nil)
		got, few := shortest(t, inView(t, instance, "shop"), nil)
		contested, all = contested+few, all+some
		if got != want {
			t.Errorf("shop %d: the contestants reach %g, and all the ready operations %g", i, got, want)
		}
	}
	if contested > all/2 {
		t.Errorf("the contestants allow %d of %d episodes", contested, all)
	}
}

func TestMyopicFeaturesLackTheLookAheadAlone(t *testing.T) {
	settings := settingsOf(t, map[string]string{"tasks": "30"})
	problem, _ := settings.Problem()
	names, err := envs.AboutOf(problem).Features()
	if err != nil {
		t.Fatal(err)
	}
	instance, _ := problem.Generate(rand.New(rand.NewPCG(1, 1)))
	options := func(instance envs.Instance) []float32 {
		episode, _ := instance.Start(t.Context(), envs.TimeWeight(0.5))
		episode.Candidates()
		return episode.Options(0).Features
	}
	standard, blanked := options(instance), []string{}
	for i, v := range options(inView(t, instance, "myopic")) {
		if v != standard[i] && v == 0 {
			blanked = append(blanked, names.Option[i%len(names.Option)])
		} else if v != standard[i] {
			t.Fatalf("%s is %g, and not %g", names.Option[i%len(names.Option)], v, standard[i])
		}
	}
	if !slices.Contains(blanked, "regret") || slices.Contains(blanked, "myopic_regret") {
		t.Errorf("these are blanked: %v", blanked)
	}
}

func TestEveryShopFeatureHasItsOwnName(t *testing.T) {
	problem, _ := settingsOf(t, map[string]string{"features": "shop"}).Problem()
	names, err := envs.AboutOf(problem).Features()
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range [][]string{names.Node, names.Candidate, names.Option, names.State} {
		unnamed := slices.ContainsFunc(row, func(name string) bool { return name == "" || strings.HasSuffix(name, "_") })
		if unnamed || len(slices.Compact(slices.Sorted(slices.Values(row)))) != len(row) {
			t.Errorf("the names are %q", row)
		}
	}
}

func TestAViewThatDoesNotApplyIsRefused(t *testing.T) {
	instance := newInstance(t, settingsOf(t, nil).Generator.Generate(rand.New(rand.NewPCG(1, 1))), workflow.Rules{})
	for view, want := range map[string]string{"shop": "for job shops alone", "other": `"other"`} {
		if _, err := instance.Describe().InView(view); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", view, err)
		}
	}
}
