package baseline_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/envs/shop"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/gen/importer"
	"github.com/ppotrain/ppotrain/internal/reference"
	"github.com/ppotrain/ppotrain/internal/table"
	"github.com/ppotrain/ppotrain/search"
	"github.com/ppotrain/ppotrain/validate"
	"github.com/ppotrain/ppotrain/validate/baseline"
)

func named(config baseline.Config, instance envs.Instance, name string) validate.Method {
	all := config.For(instance)
	return all[slices.Index(validate.Names(all), name)]
}

// frontOf also checks that each solution's steps give its totals.
func frontOf(t *testing.T, method validate.Method, instance envs.Instance) []envs.Objectives {
	t.Helper()
	answer, err := solve(t, method, instance, 1)
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range answer.Solutions() {
		if s.Steps == nil {
			continue // it was bred without an episode
		}
		again, err := envs.Replay(t.Context(), instance, s)
		if err != nil || again.Objectives != s.Objectives {
			t.Fatalf("%s claims %v, and its steps give %v: %v", method.Name, s.Objectives, again.Objectives, err)
		}
	}
	return pareto.Points(answer.Solutions())
}

// share is the hypervolume of some points over a front's, up to 1.1 times that front's worst.
func share(points, front []envs.Objectives) float64 {
	_, worst := pareto.Bounds(front)
	corner := worst.Times(envs.ObjectivesOf(1.1, 1.1))
	return pareto.Hypervolume(points, corner) / pareto.Hypervolume(front, corner)
}

// exactFront plays every episode.
func exactFront(t *testing.T, instance envs.Instance, opening [][2]int) (points []envs.Objectives) {
	t.Helper()
	episode, _ := instance.Start(t.Context(), envs.Even(2))
	for _, step := range opening {
		outcome, _ := episode.Step(t.Context(), step[0], step[1])
		if outcome.Done {
			return []envs.Objectives{pareto.Rounded(episode.Objectives())}
		}
	}
	for candidate := range episode.Candidates().Nodes {
		for option := range episode.Options(candidate).IDs {
			points = append(points, exactFront(t, instance, append(slices.Clip(opening), [2]int{candidate, option}))...)
		}
	}
	return pareto.NonDominated(points)
}

func smallShop(t *testing.T, operations int) *gen.Shop {
	t.Helper()
	rng := rand.New(rand.NewPCG(1, 1))
	data := &gen.Shop{Machines: []gen.Machine{{Power: 1}, {Power: 5}}}
	for range operations / 2 {
		job := gen.ShopJob{Due: new(4 * rng.Float64()), Weight: 1 + rng.Float64()}
		for range 2 {
			modes := []gen.Mode{{Machine: 0, Duration: 2 + 2*rng.Float64()}, {Machine: 1, Duration: 1 + rng.Float64()}}
			job.Operations = append(job.Operations, gen.Operation{Modes: modes})
		}
		data.Jobs = append(data.Jobs, job)
	}
	return data
}

func TestWithNothingButEpisodesTheSearchesReachTheExactFront(t *testing.T) {
	for name, instance := range map[string]envs.Instance{
		"a shop by operations": newBareShop(smallShop(t, 6), false),
		"a shop by jobs":       newBareShop(smallShop(t, 6), true),
		"a tour by candidates": newTour(8, false, rand.New(rand.NewPCG(1, 1))),
		"a tour by options":    newTour(8, true, rand.New(rand.NewPCG(1, 1))),
	} {
		exact := exactFront(t, instance, nil)
		config := baseline.Config{Population: 50, Generations: 40, Draws: 5}
		searching := validate.Searching{Improving: search.Improving{Moves: 2000, Threads: 1}}
		chance := named(config, instance, "random")
		if got := share(frontOf(t, chance, instance), exact); got > 0.9 {
			t.Errorf("%s is too easy: chance has %.3f of the exact front", name, got)
		}
		for _, method := range []validate.Method{
			named(config, instance, "nsga2"), validate.Searched(chance, searching), baseline.Reference(),
		} {
			if got := share(frontOf(t, method, instance), exact); got < 0.97 {
				t.Errorf("on %s, %s has %.3f of the exact front", name, method.Name, got)
			}
		}
	}
}

// ruledTour has a rule of one line.
type ruledTour struct{ *tour }

func (ruledTour) Describe() envs.Description {
	nearest := envs.Priority("nearest", func(t envs.Turn, option int) float64 {
		return t.Goal.Objective(t.Episode.(*tourEpisode).leg(t.Candidate, option))
	})
	return envs.Description{Rules: []envs.NamedRule{nearest}}
}

func TestAPriorityRuleFollowsTheGoalAndSeedsNSGA2(t *testing.T) {
	var fronts [][]envs.Objectives
	for _, byOptions := range []bool{false, true} {
		instance := ruledTour{newTour(30, byOptions, rand.New(rand.NewPCG(1, 1)))}
		config := baseline.Config{Population: 50}
		rule := frontOf(t, named(config, instance, "nearest"), instance)
		fronts = append(fronts, rule)
		seeded := frontOf(t, named(config, instance, "nsga2"), instance)
		config.RandomStart = true
		unseeded := frontOf(t, named(config, instance, "nsga2"), instance)
		if len(rule) < 3 || share(seeded, rule) < 1 || share(unseeded, rule) > 0.5 {
			t.Errorf("the rule has %v, and the first generation %.2f of that, or %.2f from chance",
				rule, share(seeded, rule), share(unseeded, rule))
		}
	}
	if !reflect.DeepEqual(fronts[0], fronts[1]) {
		t.Errorf("the rule gives %v among candidates, and %v among options", fronts[0], fronts[1])
	}
}

// With PPOTRAIN_GENERATIONS this measures all the shops. Otherwise it takes the four smallest.
func TestOnShopsTheGenericNSGA2KeepsUpWithOneMadeForThem(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(reference.Data(t, "shops/due"), "due??.json"))
	config := baseline.DefaultConfig()
	config.RandomStart = true
	generations, err := strconv.Atoi(os.Getenv("PPOTRAIN_GENERATIONS"))
	if err == nil {
		config.Generations = generations
	} else {
		files = files[:4]
	}
	var generic, special float64
	for _, file := range files {
		input, err := importer.ReadShop(file, importer.ShopOptions{})
		if err != nil {
			t.Fatal(err)
		}
		own, err := shop.NewInstance(input.Shop, "tardiness,energy")
		if err != nil {
			t.Fatal(err)
		}
		bare, best := newBareShop(input.Shop, false), storedFront(t, strings.TrimSuffix(file, ".json")+".front.csv")
		a, b := share(frontOf(t, named(config, bare, "nsga2"), bare), best), share(frontOf(t, named(config, own, "nsga2"), own), best)
		t.Logf("%s: %.3f and %.3f", filepath.Base(file), a, b)
		generic += a / float64(len(files))
		special += b / float64(len(files))
	}
	t.Logf("after %d generations the generic one has %.3f of the stored fronts, and the shops' own %.3f",
		config.Generations, generic, special)
	if generic < special-0.03 {
		t.Fail()
	}
}

func storedFront(t *testing.T, path string) (front []envs.Objectives) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	err = table.Each(path, text, []string{"tardiness", "energy"}, func(row *table.Row) error {
		front = append(front, envs.ObjectivesOf(row.Float("tardiness"), row.Float("energy")))
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return front
}
