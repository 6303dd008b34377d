package serve_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/wire"
)

// shopRequest has one machine. Job b first takes 20 + 30 minutes, and a first a set-up of 10 more, but only then is
// no job late.
func shopRequest(change func(*wire.SolveRequest, *wire.Shop)) *wire.SolveRequest {
	shop := &wire.Shop{
		Start: "2027-03-15 06:00", TimeUnit: new("min"),
		Operations: []*wire.ShopOperation{
			{Job: "a", Machine: "line 1", Duration: new(30.0)}, {Job: "b", Machine: "line 1", Duration: new(20.0)},
		},
		Jobs:     []*wire.ShopJob{{Job: "a", LateAfter: &wire.ShopJob_DueDate{DueDate: "2027-03-15 06:30"}, Weight: new(2.0)}},
		Machines: []*wire.ShopMachine{{Machine: "line 1", Working: &wire.ShopMachine_PowerKw{PowerKw: 6}}},
		Setups:   []*wire.ShopSetup{{From: "a", To: "b", Duration: new(10.0)}},
	}
	request := &wire.SolveRequest{Instance: &wire.SolveRequest_Shop{Shop: shop}, Episodes: 4, SearchMoves: 200}
	change(request, shop)
	return request
}

func TestSolveTakesAShop(t *testing.T) {
	r := startSolver(t)
	for want, change := range map[string]func(*wire.SolveRequest, *wire.Shop){
		"from 2027-03-15 06:00; map[energy:6 tardiness:0] late 0 set-up 600; map[energy:5 tardiness:2400] late 1200 set-up 0.": func(*wire.SolveRequest, *wire.Shop) {},
		"06:00; map[makespan:3000] late 1200 set-up 0.": func(r *wire.SolveRequest, _ *wire.Shop) { r.Objectives = []string{"makespan"} },
		"06:00; map[energy:5 tardiness:2400] late":      func(r *wire.SolveRequest, _ *wire.Shop) { r.Weights = []float64{0, 1} },
		"06:00; map[energy:6 tardiness:0] late 0 set-up 600. met true": func(r *wire.SolveRequest, _ *wire.Shop) {
			r.Limits = map[string]float64{"tardiness": 0}
		},
		"met false": func(r *wire.SolveRequest, _ *wire.Shop) { r.Limits = map[string]float64{"energy": 1} },
		`invalid_argument: the objective cost needs an operation's "cost"`: func(r *wire.SolveRequest, _ *wire.Shop) {
			r.Objectives = []string{"cost"}
		},
		"invalid_argument: operations[1]: the row has no duration": func(_ *wire.SolveRequest, s *wire.Shop) { s.Operations[1].Duration = nil },
		`jobs[0]: unknown job "c"`:                                 func(_ *wire.SolveRequest, s *wire.Shop) { s.Jobs[0].Job = "c" },
		`machines[0]: unknown machine "line 2"`:                    func(_ *wire.SolveRequest, s *wire.Shop) { s.Machines[0].Machine = "line 2" },
		"the shop has no operations":                               func(_ *wire.SolveRequest, s *wire.Shop) { s.Reset() },
		"resource_exhausted: operations[0].job has": func(_ *wire.SolveRequest, s *wire.Shop) {
			s.Operations[0].Job = strings.Repeat("a", 5000)
		},
	} {
		reply, err := wire.NewAgentClient(r.client, r.client.URL).Solve(t.Context(), shopRequest(change))
		got := "from " + reply.GetStart()
		for _, s := range reply.GetFront() {
			got += fmt.Sprintf("; %s late %v set-up %v", named(s), s.GetJobs()[0].GetLateness(), s.GetTasks()[1].GetSetup())
		}
		got = fmt.Sprintf("%s. met %t %v", got, reply.GetMet(), err)
		if !strings.Contains(got, want) {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestSolveSaysWhatToStartNow(t *testing.T) {
	r := startSolver(t)
	busy := func(machine string) *wire.ShopMachine {
		return &wire.ShopMachine{Machine: machine, Free: &wire.ShopMachine_AvailableFrom{AvailableFrom: "2027-03-15 06:20"}}
	}
	for want, change := range map[string]func(*wire.SolveRequest, *wire.Shop){
		"[a.0 on line 1 at 60] <nil>": func(*wire.SolveRequest, *wire.Shop) {},
		"[b.0 on line 1 at 660] <nil>": func(_ *wire.SolveRequest, s *wire.Shop) {
			s.Operations, s.Jobs = s.GetOperations()[1:], nil
			s.Machines[0].Family = "a"
			s.Machines = append(s.Machines, &wire.ShopMachine{Machine: "spare"})
			s.Setups = append(s.Setups, &wire.ShopSetup{From: "b", To: "absent", Duration: new(1.0)})
		},
		": [] <nil>":                 func(_ *wire.SolveRequest, s *wire.Shop) { s.Machines[0] = busy("line 1") },
		"ppo: []":                    func(_ *wire.SolveRequest, s *wire.Shop) { s.Operations = nil },
		"name the objectives":        func(r *wire.SolveRequest, _ *wire.Shop) { r.Objectives = nil },
		"nothing may be tried twice": func(r *wire.SolveRequest, _ *wire.Shop) { r.SearchMoves = 9 },
		"now is -1":                  func(r *wire.SolveRequest, _ *wire.Shop) { r.Now = new(-1.0) },
	} {
		request := shopRequest(func(r *wire.SolveRequest, s *wire.Shop) {
			r.Now, r.SearchMoves, r.Objectives = new(60.0), 0, []string{"tardiness"}
			change(r, s)
		})
		reply, err := wire.NewAgentClient(r.client, r.client.URL).Solve(t.Context(), request)
		var started []string
		var method string
		for _, s := range reply.GetFront() {
			method = s.GetMethod()
			for _, task := range s.GetTasks() {
				started = append(started, fmt.Sprint(task.GetId(), " on ", task.GetDevice(), " at ", task.GetStart()))
			}
		}
		if got := fmt.Sprintf("%s: %v %v", method, started, err); !strings.Contains(got, want) {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func named(s *wire.Schedule) string {
	rounded := map[string]float64{}
	for name, total := range s.GetObjectives() {
		rounded[name] = math.Round(total*1e6) / 1e6
	}
	return fmt.Sprint(rounded)
}
