package sweep

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/envtest/toy"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/tensorfile"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/models"
	"github.com/ppotrain/ppotrain/ppo"
	"github.com/ppotrain/ppotrain/validate"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// small returns a quick run of four updates a weight, in a new folder.
func small(t *testing.T) (*Settings, Options) {
	t.Helper()
	s, err := DefaultSettings(toy.Name)
	must(t, err)
	s.Network.Hidden, s.Network.Layers, s.PPO.Envs, s.ValidateEvery, s.ValidationCount = 8, 2, 6, 3, 8
	o := DefaultOptions(t.TempDir())
	o.Updates = 4
	return s, o
}

func noJobs(int) ([]*job, error) { return nil, nil }

// at returns the scope of each weight of time.
func at(weights ...float64) (scopes []envs.Scope) {
	for _, weight := range weights {
		scopes = append(scopes, envs.At(envs.TimeWeight(weight)))
	}
	return scopes
}

func swept(t *testing.T, s *Settings, o Options, weights ...float64) *logs.Run {
	t.Helper()
	run, err := Pareto(t.Context(), s, o, at(weights...)...)
	must(t, err)
	return run
}

// outcome is what must not depend on stops: each checkpoint's bytes, and the logs without their timings.
func outcome(t *testing.T, dir string) map[string]string {
	t.Helper()
	run, err := logs.Read(logs.Folder(dir))
	must(t, err)
	all := map[string]string{}
	for _, h := range run.Histories() {
		_, hash, err := models.Load(run.Folder.Model(h.Code))
		must(t, err)
		for i := range h.Updates {
			h.Updates[i].Seconds, h.Updates[i].StepsPerSecond = 0, 0
		}
		all[h.Code] = fmt.Sprint(hash, h.Updates, h.Validations, h.Placements)
	}
	return all
}

func TestPlan(t *testing.T) {
	for _, c := range []struct {
		weights []envs.Scope
		chain   bool
		want    string
	}{
		{envs.AtEach(envs.Goals(2)), false, "55 64<55 73<55 82<55 91<55 100<55 46<55 37<55 28<55 19<55 010<55 "},
		{envs.AtEach(envs.Goals(2)), true, "55 64<55 73<64 82<73 91<82 100<91 46<55 37<46 28<37 19<28 010<19 "},
		{at(0, 0.7), false, "55 73<55 010<55 "},
		{at(0.25, 0.55), true, "55 t0.55<55 46<55 37<46 t0.25<37 "},
	} {
		got := ""
		for _, j := range plan(c.weights, c.chain, 1) {
			got += j.scope.Code()
			if j.parent != nil {
				got += "<" + j.parent.scope.Code()
			}
			got += " "
		}
		if got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestFineTuningMovesTowardsItsOwnWeight(t *testing.T) {
	s, o := small(t)
	s.Network.Hidden, s.PPO.Envs, s.PPO.EntropyCoef, s.ValidationCount, o.Updates = 16, 30, 0.05, 30, 24
	run := swept(t, s, o, 0.9, 0.1)
	fast, _ := run.Weights[0].Best()
	base, _ := run.Weights[1].Best()
	cheap, _ := run.Weights[2].Best()
	if !(fast.Time < 0.5*base.Time && fast.Cost > base.Cost && cheap.Cost < 0.5*base.Cost && cheap.Time > base.Time) {
		t.Errorf("91 gives %+v, 55 gives %+v and 19 gives %+v", fast, base, cheap)
	}
	for _, h := range []logs.History{run.Weights[0], run.Weights[2]} {
		best, _ := h.Best()
		if start := h.Validations[0]; start.Objectives != base.Objectives || best.Objective > 0.7*start.Objective {
			t.Errorf("weight %s went from %+v to %+v; it should start from the base and gain", h.Code, start, best)
		}
	}
}

func TestCheckpointIsTheBestValidatedAndNamesItsParent(t *testing.T) {
	s, o := small(t)
	s.Chain, s.PPO.LearningRate, s.ValidateEvery, o.Updates = true, 0.3, 1, 8 // a rate at which training goes up and down
	run := swept(t, s, o, 0.7)
	r, _, err := newRun(t.Context(), s, o, noJobs)
	must(t, err)
	parent, notLast := "", false
	for _, h := range slices.Backward(run.Weights) {
		c, hash, err := models.Load(run.Folder.Model(h.Code))
		must(t, err)
		goal, _ := h.Scope.Goal()
		answers, err := validate.Evaluation{Instances: r.validation, Weights: []envs.Goal{goal}}.
			Evaluate(t.Context(), validate.PPO(validate.PolicySet{h.Scope: validate.NewPolicy(c.Model, 0)}, 0))
		must(t, err)
		_, scaled := validate.Mean(answers, 0)
		best, _ := h.Best()
		if slices.ContainsFunc(h.Validations, func(v logs.Validation) bool { return v.Objective < goal.Objective(scaled)-1e-9 }) || c.Update != best.Update || c.Parent != parent {
			t.Errorf("weight %s keeps update %d with the parent %q, of %+v", h.Code, c.Update, c.Parent, h.Validations)
		}
		parent, notLast = hash, notLast || c.Update < o.Updates
	}
	if !notLast {
		t.Error("every weight was best at its last update, so this run shows nothing")
	}
}

func TestASlightGainAtAnEndDoesNotOutscoreALossInTheOtherObjective(t *testing.T) {
	for _, c := range []struct {
		weight        envs.Goal
		better, worse envs.Objectives
	}{
		{envs.TimeWeight(0), envs.Objectives{Time: 4, Cost: 1}, envs.Objectives{Time: 10, Cost: 0.999999}},
		{envs.TimeWeight(0), envs.Objectives{Time: 10, Cost: 0.9999}, envs.Objectives{Time: 4, Cost: 1}},
		{envs.TimeWeight(0), envs.Objectives{Time: 4, Cost: 0.999999}, envs.Objectives{Time: 4, Cost: 1}},
		{envs.TimeWeight(1), envs.Objectives{Time: 1, Cost: 4}, envs.Objectives{Time: 0.999999, Cost: 10}},
		{envs.TimeWeight(0.5), envs.Objectives{Time: 0.999999, Cost: 1}, envs.Objectives{Time: 1, Cost: 1}},
	} {
		if !outscores(c.weight, c.better, c.worse) || outscores(c.weight, c.worse, c.better) || outscores(c.weight, c.worse, c.worse) {
			t.Errorf("at %v, %+v should outscore %+v, and neither itself", c.weight, c.better, c.worse)
		}
	}
}

func TestInterruptAtEveryPointGivesTheUnbrokenRun(t *testing.T) {
	s, o := small(t)
	s.Chain = true
	swept(t, s, o, 0.7)
	want := outcome(t, o.Dir)

	o.Dir = t.TempDir()
	for stops := 0; ; stops++ {
		ctx, cancel := context.WithCancel(t.Context())
		o.Threads, o.Hooks = 1+stops%3, Hooks{Updated: func(string, logs.Update) { cancel() }, Validated: func(string, logs.Validation) { cancel() }}
		_, err := Pareto(ctx, s, o, envs.At(envs.TimeWeight(0.7)))
		cancel()
		if err == nil && stops >= 3*o.Updates {
			break
		}
		if !errors.Is(err, context.Canceled) || stops > 100 {
			t.Fatalf("after %d stops: %v", stops, err)
		}
	}
	if got := outcome(t, o.Dir); !maps.Equal(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
}

func TestExtendingContinuesEachWeightFromItsOwnState(t *testing.T) {
	s, o := small(t)
	o.Updates = 3
	swept(t, s, o, 0.6)
	before, _, err := models.Load(logs.Folder(o.Dir).Model("64"))
	must(t, err)

	// Asking for 64 alone leaves the finished base as it is.
	o.Updates = 6
	if run := swept(t, s, o, 0.6); len(run.Weights[0].Updates) != 6 || len(run.Weights[1].Updates) != 3 {
		t.Errorf("64 has %d updates and 55 has %d", len(run.Weights[0].Updates), len(run.Weights[1].Updates))
	}
	o.Updates = 9
	swept(t, s, o, 0.5, 0.6)
	if after, _, err := models.Load(logs.Folder(o.Dir).Model("64")); err != nil || after.Parent != before.Parent {
		t.Errorf("the parent changed: %v", err)
	}
	extended := outcome(t, o.Dir)
	o.Dir, o.PlacementUpdates = t.TempDir(), []int{0, 1, 3, 5}
	swept(t, s, o, 0.5)
	if outcome(t, o.Dir)["55"] != extended["55"] {
		t.Error("the extended base differs from one trained in one go")
	}
}

func TestSecondProcessIsRefusedOnlyOnTheSameWeight(t *testing.T) {
	s, o := small(t)
	swept(t, s, o, 0.5)
	first, checked := o, false
	first.Hooks.Started = func(Task) {
		fresh := o
		fresh.Fresh = true
		_, same := Pareto(t.Context(), s, o, envs.At(envs.TimeWeight(0.7)))
		_, restart := Pareto(t.Context(), s, fresh, envs.At(envs.TimeWeight(0.2)))
		_, other := Pareto(t.Context(), s, o, envs.At(envs.TimeWeight(0.2)))
		checked = true
		if !errors.Is(same, ErrBusy) || !errors.Is(restart, ErrBusy) || other != nil {
			t.Errorf("the same weight: %v; --fresh: %v; another weight: %v", same, restart, other)
		}
	}
	if run := swept(t, s, first, 0.7); !checked || len(run.Weights) != 3 {
		t.Errorf("the run has %d weights", len(run.Weights))
	}
}

func TestDivergenceLeavesTheLastGoodCheckpoint(t *testing.T) {
	s, o := small(t)
	s.PPO.LearningRate = 1e30
	_, err := Pareto(t.Context(), s, o)
	c, _, loadErr := models.Load(logs.Folder(o.Dir).Model("55"))
	if !errors.Is(err, ppo.ErrNonFinite) || !strings.Contains(err.Error(), "weight 55: update 1") || loadErr != nil || c.Update != 0 {
		t.Errorf("got %v, and loading gave %v", err, loadErr)
	}
}

func TestDamagedFiles(t *testing.T) {
	s, o := small(t)
	swept(t, s, o, 0.5)
	want, model, state := outcome(t, o.Dir), logs.Folder(o.Dir).Model("55"), filepath.Join(o.Dir, "state", "w55.safetensors")

	for _, path := range []string{model, filepath.Join(o.Dir, "logs", "w55.train.csv"), filepath.Join(o.Dir, "logs", "w55.validation.csv")} {
		info, err := os.Stat(path)
		must(t, err)
		must(t, os.Truncate(path, info.Size()-5))
		swept(t, s, o, 0.5)
		if !maps.Equal(outcome(t, o.Dir), want) {
			t.Errorf("%s was truncated, and is not restored", path)
		}
	}
	for _, damage := range []func() error{func() error { return os.Truncate(state, 100) }, func() error { return os.Remove(state) }} {
		must(t, damage())
		if _, err := Pareto(t.Context(), s, o, envs.At(envs.TimeWeight(0.5))); !fault.IsInput(err) || !strings.Contains(err.Error(), state) || !maps.Equal(outcome(t, o.Dir), want) {
			t.Errorf("a lost state should be named, and change nothing: %v", err)
		}
	}
}

// A save can fail at each file, as on a disk that fills up. Here a folder stands in the file's place.
func TestFailedSaveLosesNothing(t *testing.T) {
	s, o := small(t)
	o.Updates = 6
	swept(t, s, o, 0.5)
	want := outcome(t, o.Dir)
	for _, name := range []string{"state/w55.safetensors", "models/w55.safetensors", "logs/w55.progress.json"} {
		o.Dir = t.TempDir()
		path, failing := filepath.Join(o.Dir, name), o
		failing.Hooks.Updated = func(_ string, u logs.Update) {
			if u.Update == 4 {
				must(t, os.Rename(path, path+".kept"), os.Mkdir(path, 0o700))
			}
		}
		if _, err := Pareto(t.Context(), s, failing, envs.At(envs.TimeWeight(0.5))); err == nil || !strings.Contains(err.Error(), "cannot write "+path) {
			t.Errorf("%s: got %v", name, err)
		}
		must(t, os.Remove(path), os.Rename(path+".kept", path))
		swept(t, s, o, 0.5)
		if !maps.Equal(outcome(t, o.Dir), want) {
			t.Errorf("%s: the run did not recover", name)
		}
	}
}

func TestFreshFinishesAMoveThatWasCutShort(t *testing.T) {
	s, o := small(t)
	swept(t, s, o, 0.5)
	want, moving := outcome(t, o.Dir), filepath.Join(o.Dir, "previous", "moving")
	must(t, os.MkdirAll(moving, 0o700), os.Rename(filepath.Join(o.Dir, "models"), filepath.Join(moving, "models")))
	s.PPO.Seed++
	swept(t, s, o, 0.5)
	if !maps.Equal(outcome(t, filepath.Join(o.Dir, "previous", "1")), want) || maps.Equal(outcome(t, o.Dir), want) {
		t.Error("the earlier run should be whole in previous/1, beside a new one")
	}
}

func TestBaseFileIsTakenAsItIs(t *testing.T) {
	s, o := small(t)
	swept(t, s, o, 0.5)
	o.Base, o.Dir = logs.Folder(o.Dir).Model("55"), t.TempDir()
	run := swept(t, s, o, 0.6)
	data, readErr := tensorfile.Read(o.Base)
	base, _, baseErr := models.Load(o.Base)
	adopted, _, err := models.Load(run.Folder.Model("55"))
	must(t, readErr, baseErr, err)
	if !slices.Equal(adopted.Model.Params, base.Model.Params) || adopted.Parent != tensorfile.Hash(data) || len(run.Weights[0].Updates) != 4 {
		t.Errorf("55 is at update %d with the parent %q", adopted.Update, adopted.Parent)
	}
	s.Network.Hidden, o.Dir = 16, t.TempDir()
	if _, err := Pareto(t.Context(), s, o); !fault.IsInput(err) || !strings.Contains(err.Error(), "--hidden 8") {
		t.Errorf("got %v", err)
	}
}
