package logs_test

import (
	"slices"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/logs"
)

// addWeight gives a run a finished weight whose objective went from one score to another, beside two rules.
func addWeight(r *logs.Run, weight, from, to, rule float64) {
	goal := envs.TimeWeight(weight)
	h := logs.History{
		Code: goal.Code(), Scope: envs.At(goal), Progress: logs.Progress{Done: true},
		Validations: []logs.Validation{{Score: logs.Score{Objective: from}}, {Update: 5, Score: logs.Score{Objective: to}, BestUpdate: 5}},
		Baselines:   logs.Baselines{{Method: "single", Score: logs.Score{Objective: 1e3}}, {Method: "heft", Score: logs.Score{Objective: rule}}},
	}
	r.Weights = append(r.Weights, h)
	r.Front = append(r.Front, logs.Point{Code: h.Code, Validation: h.Validations[1], Baselines: h.Baselines})
}

func TestTheVerdictTellsOfLossesAsPlainlyAsOfWins(t *testing.T) {
	run := &logs.Run{Comparison: logs.Comparison{Methods: []logs.Compared{
		{Method: "ppo-front", Hypervolume: 0.9, Seconds: 0.002}, {Method: "ppo-front+search", Hypervolume: 0.9904, Seconds: 0.05},
		{Method: "single", Hypervolume: 0.5}, {Method: "heft", Hypervolume: 0.8, Seconds: 0.001},
		{Method: "heft+search", Hypervolume: 0.99, Seconds: 0.04}, {Method: "nsga2", Hypervolume: 0.995, Seconds: 0.3},
	}}}
	addWeight(run, 0.7, 10, 10, 10)
	addWeight(run, 0.6, 10, 9, 10)
	addWeight(run, 0.5, 40, 10, 10)
	addWeight(run, 0.4, 10, 10, 5)
	want := []string{
		"The policy's fronts reach 0.9000 of the best known hypervolume, in 2.0 ms an instance. That is ahead of the best rule, " +
			"heft (0.8000, in 1.0 ms), and behind NSGA-II (0.9950, in 300 ms).",
		"With search they reach 0.9904, in 50 ms: about level with that rule with the same search (0.9900, in 40 ms).",
		"Training lowered the objective of weight 55 by 75%, from 40.00 to 10.00. It also improved weight 64, by up to 10%.",
		"Of the 4 weights, the policy beats the best rule at 1, ties with it at 2 and loses to it at 1; on average it is behind by 10%.",
		"Training changed nothing for weight 73, since the policy that it began from was already as good there as every rule, " +
			"and no update found a better one. Training changed nothing for weight 46, although a rule does better there; " +
			"try more --updates.",
	}
	if got := run.Verdict(); !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	if c := run.Comparison; c.IsBest(c.Methods[1]) || !c.IsBest(c.Methods[5]) || run.Yardstick() != "heft" {
		t.Errorf("nsga2 should be the best method, and heft the yardstick, not %s", run.Yardstick())
	}
}
