package sweep

import (
	"context"
	"errors"
	"maps"
	"slices"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/placement"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/models"
)

func smallPlacement(t *testing.T) (*Settings, Options) {
	t.Helper()
	s, o := small(t)
	problem := placement.DefaultSettings()
	problem.Generator.Jobs, problem.Generator.Devices, problem.Capacity = 4, 4, 5
	s.Env, s.Problem, s.ValidateEvery, s.ValidationCount, o.Updates = placement.Name, problem, 1, 2, 2
	return s, o
}

func TestTheFrontPolicyResumesAndLeavesTheWeightsAlone(t *testing.T) {
	s, o := smallPlacement(t)
	if run := swept(t, s, o, 0.7); run.FrontPolicy != nil {
		t.Error("a front policy was trained unasked")
	}
	without := outcome(t, o.Dir)
	o.Front = true
	run := swept(t, s, o, 0.7)
	want := outcome(t, o.Dir)
	front, _, err := models.Load(run.Folder.Model("front"))
	_, base, other := models.Load(run.Folder.Model("55"))
	must(t, err, other)
	if want["55"] != without["55"] || want["73"] != without["73"] || len(want) != 3 || front.Parent != base {
		t.Errorf("the weights changed, or the front policy's parent %s is not the base", front.Parent)
	}
	searched := slices.DeleteFunc(slices.Clone(run.Comparison.Methods), func(m logs.Compared) bool { return !logs.IsSearched(m.Method) })
	if len(searched) != 2 || len(run.Comparison.Methods) < 5 || len(run.Comparison.Example) == 0 {
		t.Errorf("the comparison is %+v", run.Comparison)
	}

	o.Dir = t.TempDir()
	for stops := 0; ; stops++ {
		ctx, cancel := context.WithCancel(t.Context())
		o.Threads, o.Hooks.Updated = 1+stops%3, func(string, logs.Update) { cancel() }
		o.Hooks.Validated = func(string, logs.Validation) { cancel() }
		_, err := Pareto(ctx, s, o, envs.At(envs.TimeWeight(0.7)))
		cancel()
		if err == nil && stops >= frontStretch*o.Updates {
			break
		}
		if !errors.Is(err, context.Canceled) || stops > 100 {
			t.Fatalf("after %d stops: %v", stops, err)
		}
	}
	if got := outcome(t, o.Dir); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTheFrontPolicyLearns(t *testing.T) {
	s, o := smallPlacement(t)
	s.Network.Hidden, s.PPO.Envs, s.ValidateEvery, s.ValidationCount, o.Updates = 16, 20, 10, 20, 0
	swept(t, s, o, BaseWeight)
	o.Updates = 40
	o.Base = logs.Folder(o.Dir).Model("55") // which is untrained
	o.Dir = t.TempDir()
	resumed, err := Pareto(t.Context(), s, o, envs.Front)
	must(t, err)
	h := resumed.FrontPolicy
	if best, _ := h.Best(); -best.Objective < 0.9 || best.Objective > h.Validations[0].Objective-0.1 {
		t.Errorf("the hypervolumes over the rule's are minus %+v", h.Validations)
	}
}

func TestAnEnvironmentWithoutLimitsGetsAFrontPolicyThatIsToldTheWeights(t *testing.T) {
	s, o := small(t)
	o.Front = true
	run := swept(t, s, o, BaseWeight)
	front, _, err := models.Load(run.Folder.Model(envs.Front.Code()))
	must(t, err)
	if !front.Model.Config.Conditioned || len(run.FrontPolicy.Updates) != frontStretch*o.Updates {
		t.Errorf("the network %+v had %d updates", front.Model.Config, len(run.FrontPolicy.Updates))
	}
}

func TestRelativeVolume(t *testing.T) {
	// The corner is at 11, 11.
	rule := []envs.Objectives{{Time: 0, Cost: 10}, {Time: 10, Cost: 0}}
	for _, c := range []struct {
		front, rule []envs.Objectives
		want        float64
	}{
		{rule, rule, 1}, {rule[:1], rule, 11.0 / 21}, {[]envs.Objectives{{}}, rule, 2},
		{rule, rule[:1], 1}, {rule[1:], rule[:1], 0},
	} {
		if got := relativeVolume(c.front, c.rule, envs.Objectives{}); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
