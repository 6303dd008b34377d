package serve_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/serve"
	"github.com/ppotrain/ppotrain/cmd/cli/internal/wire"
	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/placement"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/ppo/sweep"
)

func TestSolveSearchesOnlyIfAskedAndSaysSo(t *testing.T) {
	r := startSolver(t)
	w := &wire.Workflow{
		Tasks:   []*wire.Task{{Id: "a", Work: 80}, {Id: "b", Work: 800}},
		Devices: []*wire.Device{{Name: "slow", Speed: 1, PricePerHour: 1}, {Name: "fast", Speed: 8, PricePerHour: 20}},
	}
	for _, c := range []struct {
		moves   int32
		seconds float64
		want    string
	}{
		{0, 0, "ppo"}, {50, 0, "ppo+search"}, {0, 0.02, "ppo+search"},
		{-1, 0, "search_moves is -1"}, {0, 21, "search_seconds is 21"}, {1, 1, "not both"},
	} {
		request := &wire.SolveRequest{Instance: &wire.SolveRequest_Workflow{Workflow: w}, Episodes: 2}
		request.SearchMoves, request.SearchSeconds = c.moves, c.seconds
		reply, err := wire.NewAgentClient(r.client, r.client.URL).Solve(t.Context(), request)
		if err != nil && !strings.Contains(err.Error(), c.want) ||
			err == nil && reply.GetFront()[0].GetMethod() != c.want {
			t.Errorf("%+v: got %v and %v", c, reply, err)
		}
	}
}

func TestSolveFollowsTheRulesOfMachines(t *testing.T) {
	r := startSolver(t)
	// The tasks a and b share the small machine from 30 s to 52 s. After 3 s on the link, c ends at 67 s on the big one.
	for want, change := range map[string]func(*wire.Workflow){
		"67 s for 180":            func(*wire.Workflow) {},
		"67 s for 192":            func(w *wire.Workflow) { w.Cost = "energy" },
		"it must be money":        func(w *wire.Workflow) { w.Cost = "carbon" },
		`--overhead "-1"`:         func(w *wire.Workflow) { w.OverheadS = new(-1.0) },
		`links[0] ends at "none"`: func(w *wire.Workflow) { w.Links[0].To = "none" },
		"fits no machine":         func(w *wire.Workflow) { w.Tasks[2].MemoryGb = 99 },
	} {
		onSmall := map[string]float64{"small": 20}
		w := &wire.Workflow{
			Tasks: []*wire.Task{
				{Id: "a", Durations: onSmall, Cores: 2, OutputBytes: 4e6}, {Id: "b", Durations: onSmall, Cores: 2},
				{Id: "c", Work: 10, MemoryGb: 20, Parents: []string{"a"}},
			},
			Devices: []*wire.Device{
				{Name: "small", Speed: 1, PricePerHour: 3600, Cores: 4, MemoryGb: 8, BootS: 30, IncrementS: 60, PowerW: 7200, IdleW: 3600},
				{Name: "big", Speed: 1, PricePerHour: 3600, MemoryGb: 64, MinimumS: 120, PowerW: 6000, IdleW: 3000},
			},
			Links: []*wire.Link{{From: "small", To: "big", BandwidthMbS: 2, LatencyS: 1}}, OverheadS: new(2.0),
		}
		change(w)
		request := &wire.SolveRequest{Instance: &wire.SolveRequest_Workflow{Workflow: w}, Episodes: 2}
		reply, err := wire.NewAgentClient(r.client, r.client.URL).Solve(t.Context(), request)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("%g s for %.0f", reply.GetFront()[0].GetTime(), reply.GetFront()[0].GetCost())
		}
		if !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestSolveKeepsToABudgetWithTheFrontPolicy(t *testing.T) {
	settings, err := sweep.DefaultSettings(placement.Name)
	must(t, err)
	settings.Problem.(*placement.Settings).Generator.Jobs, settings.ValidationCount = 2, 1
	options := sweep.DefaultOptions(t.TempDir())
	options.Updates, options.Front = 0, true
	_, err = sweep.Pareto(t.Context(), settings, options, envs.At(envs.TimeWeight(sweep.BaseWeight)))
	problem, other := settings.Check()
	must(t, err, other)
	served := toySubject(t)
	served.Settings, served.Problem, served.Dir = logs.Settings{Env: placement.Name}, problem, options.Dir
	r := start(t, served, func(*serve.Config) {})
	instance := &wire.SolveRequest_Placement{Placement: &wire.Placement{
		Jobs: 2, Work: []float64{10, 10, 10, 10},
		Devices: []*wire.FogDevice{{Speed: 10, Cost: 5, Latency: 1}, {Speed: 1, Cost: 1, Latency: 1}},
	}}
	solve := func(request *wire.SolveRequest) ([]*wire.Schedule, error) {
		request.Instance = instance
		reply, err := wire.NewAgentClient(r.client, r.client.URL).Solve(t.Context(), request)
		return reply.GetFront(), err
	}
	for budget, most := range map[float64]float64{0: 4, 9: 8, 13: 12} {
		front, err := solve(&wire.SolveRequest{Budget: &budget})
		if err != nil || len(front) != 1 || front[0].GetCost() > most || front[0].GetMethod() != "ppo-front" {
			t.Errorf("budget %v: got %v and %v", budget, front, err)
		}
	}
	for want, request := range map[string]*wire.SolveRequest{
		"not negative": {Budget: new(-1.0)}, "not both": {Budget: new(1.0), TimeWeight: new(1.0)},
	} {
		if _, err := solve(request); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
}
