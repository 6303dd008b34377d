package plain_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/envtest"
	"github.com/ppotrain/ppotrain/internal/reference"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/models"
	"github.com/ppotrain/ppotrain/plain"
	"github.com/ppotrain/ppotrain/ppo"
	"github.com/ppotrain/ppotrain/ppo/sweep"
)

// errands are each done slowly for nothing, or at once for their price.
type errands struct {
	left     map[int][2]float64 // time and price
	count    int
	totals   [2]float64
	fault    string
	unitsOff float64
}

func (e *errands) at(fault string) bool { return e.fault == fault && len(e.left) == e.count-2 }

func (e *errands) Candidates(offers *plain.Offers) {
	for i := range e.count {
		if _, found := e.left[i]; found {
			offers.Add(i, e.left[i][0])
		}
	}
	switch {
	case e.at("ragged"):
		offers.Add(e.count, 1, 2)
	case e.at("twice"):
		offers.Add(e.count, 1)
		offers.Add(e.count, 1)
	case e.at("nan"):
		offers.Add(e.count, math.NaN())
	}
}

func (e *errands) Options(i int, offers *plain.Offers) {
	offers.Add(0, e.left[i][0], 0)
	offers.Add(1, 0, e.left[i][1]*e.unitsOff)
}

func (e *errands) Step(i, option int) {
	e.totals[option] += e.left[i][option]
	if e.fault != "endless" {
		delete(e.left, i)
	}
}

func (e *errands) Totals() []float64 { return []float64{1e4 + e.totals[0], e.totals[1] * e.unitsOff} }

func define(fault string, unitsOff float64) plain.Problem[[][2]float64, *errands] {
	count := 6
	return plain.Problem[[][2]float64, *errands]{
		Objectives: []string{"hours", "euros"},
		Flags:      func(flags *flag.FlagSet) { flags.IntVar(&count, "errands", count, "how many") },
		Generate: func(rng *rand.Rand) (all [][2]float64) {
			for range count {
				all = append(all, [2]float64{1 + 9*rng.Float64(), 1 + 9*rng.Float64()})
			}
			return all
		},
		Start: func(all [][2]float64) *errands {
			e := &errands{left: map[int][2]float64{}, count: len(all), fault: fault, unitsOff: unitsOff}
			for i, errand := range all {
				e.left[i] = errand
			}
			return e
		},
	}
}

func settingsOf(fault string, unitsOff float64) envs.Settings {
	return plain.Defaults("errands", func() plain.Problem[[][2]float64, *errands] { return define(fault, unitsOff) })()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAGraphAndRewardsOfOnesOwnKeepTheContract(t *testing.T) {
	envtest.Run(t, plain.Defaults("linked", func() plain.Problem[[][2]float64, *errands] {
		p := define("", 1)
		p.Rewards = func(e *errands) []float64 { return []float64{float64(len(e.left)), -3} }
		p.Graph = func(all [][2]float64) (nodes [][]float64, edges []envs.Edge) {
			for _, errand := range all {
				nodes = append(nodes, errand[:])
			}
			return nodes, []envs.Edge{{From: 0, To: 1}}
		}
		return p
	})())
}

func TestAFaultIsNamed(t *testing.T) {
	for fault, want := range map[string]string{
		"ragged": "gives 2 features for 6, but 1 for", "twice": "gives an ID twice",
		"nan": "gives NaN as feature 0 of candidate 6", "endless": "has not ended after 10000 steps",
	} {
		_, err := settingsOf(fault, 1).Problem()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %q", fault, err, want)
		}
	}
}

func TestTheDefaultsLearnInAnyUnits(t *testing.T) {
	for _, unitsOff := range []float64{1e-9, 1e12} {
		name := fmt.Sprint("errands", unitsOff)
		plain.Register(name, func() plain.Problem[[][2]float64, *errands] { return define("", unitsOff) })
		settings, err := sweep.DefaultSettings(name)
		must(t, err)
		problem, err := settings.Check()
		must(t, err)
		model, err := models.New(settings.Network, problem.Shape(), rand.New(rand.NewPCG(1, 1)))
		must(t, err)
		trainer, err := ppo.NewTrainer(problem, model, envs.Conditioned, settings.PPO, 1)
		must(t, err)
		for range 40 {
			_, err := trainer.Update(t.Context())
			must(t, err)
		}
		if excess := excessOf(t, problem, ppo.NewPlayer(model, 0)); excess > 0.01 {
			t.Errorf("with euros times %g, the policy is %.3f units above the optimum", unitsOff, excess)
		}
	}
}

// excessOf returns the mean by which a chooser's weighted objective passes the best of all 64 choices'.
func excessOf(t *testing.T, problem envs.Problem, chooser envs.Chooser) (excess float64) {
	t.Helper()
	const games = 20
	for i := range games {
		instance, err := problem.Generate(rand.New(rand.NewPCG(7, uint64(i))))
		must(t, err)
		game := envs.Game{Instance: instance, Goal: envs.TimeWeight(float64(i) / games)}
		score := func(chooser envs.Chooser) float64 {
			solution, err := envs.Play(t.Context(), chooser, game)
			must(t, err)
			return game.Goal.Objective(solution.Over(instance.Scale()))
		}
		var all []float64
		for bits := range 64 {
			all = append(all, score(envs.Rule(func(turn envs.Turn) (int, error) { return bits >> turn.Node & 1, nil }).Chooser()))
		}
		excess += (score(chooser) - slices.Min(all)) / games
	}
	return excess
}

// A checkpoint holds its scales, and its network is only of use if they go on giving the same features.
func TestStoredScalesGiveTheFeaturesThatTheyAlwaysGave(t *testing.T) {
	stored, err := os.ReadFile(filepath.Join("testdata", "scales-v1.json"))
	must(t, err)
	settings := settingsOf("", 1)
	must(t, setting.Apply(map[string]string{envs.ViewFlag: strings.TrimSpace(string(stored)), "errands": "3"}, settings))
	problem, err := settings.Problem()
	must(t, err)
	instance, err := problem.Generate(rand.New(rand.NewPCG(1, 1)))
	must(t, err)
	episode, err := instance.Start(t.Context(), envs.TimeWeight(0.8))
	must(t, err)
	episode.Options(0)
	_, err = episode.Step(t.Context(), 0, 0)
	must(t, err)
	shown := fmt.Sprintln(instance.Scale(), episode.Candidates().Features, episode.Options(0).Features)
	shown = strings.NewReplacer("[", "\n", "]", "").Replace(shown)
	reference.Golden(t, filepath.Join("testdata", "scales-v1.txt"), shown)
}

func TestADatasetThatIsNoListOfInstancesIsRefused(t *testing.T) {
	problem, err := settingsOf("", 1).Problem()
	must(t, err)
	for text, want := range map[string]string{
		"":                     "line 1",
		"[[[1,null]]]":         "instance 0: it has a null",
		"[]":                   "at least one instance",
		"[[[1,2]],\n[[1,2]":    "line 2",
		`[[[1,2]], "errand"]`:  "instance 1",
		"\ufeff[[[1, 2]]]\r\n": "",
	} {
		path := filepath.Join(t.TempDir(), "data.json")
		must(t, os.WriteFile(path, []byte(text), 0o600))
		_, err := envs.DatasetsOf(problem).ReadDataset(path)
		if (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}
