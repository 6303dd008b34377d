package place_test

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/place"
	"github.com/ppotrain/ppotrain/solve"
)

func generate(seed uint64, graphs ...string) *gen.Workflow {
	g := gen.DefaultWorkflowGenerator()
	g.Tasks, g.Devices = []int{60}, []int{6, 10}
	if len(graphs) > 0 {
		g.Graphs = graphs
	}
	return g.Generate(rand.New(rand.NewPCG(7, seed)))
}

func solved(t *testing.T, w *gen.Workflow, change func(*place.Options)) *place.Result {
	t.Helper()
	options := place.DefaultOptions()
	options.Episodes, options.Samples, options.Moves = 40, 20, 0
	change(&options)
	result, err := place.Workflow(t.Context(), w, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func effort(r *place.Result, method string) []envs.Objectives {
	return r.Efforts[slices.IndexFunc(r.Efforts, func(e solve.Effort) bool { return e.Method == method })].Points
}

// overHeuristics returns the policy's hypervolume over that of HEFT and MOHEFT.
func overHeuristics(r *place.Result) float64 {
	rules := pareto.NonDominated(slices.Concat(effort(r, "heft"), effort(r, "moheft")))
	corner := envs.Objectives{Time: 1.1 * rules[len(rules)-1].Time, Cost: 1.1 * rules[0].Cost}
	return pareto.Hypervolume(effort(r, "ppo"), corner) / pareto.Hypervolume(rules, corner)
}

func TestTheBuiltInPoliciesBeatTheHeuristics(t *testing.T) {
	const instances = 8
	var volume, makespan float64
	for seed := range uint64(instances) {
		r := solved(t, generate(seed), func(*place.Options) {})
		volume += overHeuristics(r) / instances

		shop := generate(seed, []string{"jobshop", "flexible-jobshop"}[seed%2])
		r = solved(t, shop, func(o *place.Options) { o.Samples = 0 })
		makespan += effort(r, "ppo")[0].Time / effort(r, "mwkr")[0].Time / instances
	}
	if volume < 1 || makespan > 0.97 {
		t.Errorf("the policies have %.3f of the heuristics' hypervolume, and %.3f of MWKR's makespan", volume, makespan)
	}
}

func TestTheBuiltInPolicyForMachinesBeatsTheHeuristics(t *testing.T) {
	const instances = 8
	g, volume := gen.DefaultWorkflowGenerator(), 0.0
	g.Tasks, g.Devices, g.Graphs, g.Machines = []int{60}, []int{6, 10}, []string{"samples"}, 1
	for seed := range uint64(instances) {
		r := solved(t, g.Generate(rand.New(rand.NewPCG(7, seed))), func(*place.Options) {})
		volume += overHeuristics(r) / instances
	}
	if volume < 1 {
		t.Errorf("the policy has %.3f of the heuristics' hypervolume", volume)
	}
}

func TestTheRuleGetsTheEpisodesThatThePolicyWould(t *testing.T) {
	points := func(episodes int) []envs.Objectives {
		options := func(o *place.Options) { o.Methods, o.Episodes, o.Samples = []string{"greedy"}, episodes, 0 }
		return effort(solved(t, generate(1), options), "greedy")
	}
	plain, few, many := points(solve.Auto), points(11), points(200)
	if len(plain) > len(envs.Goals(2)) || len(many) < 2*len(plain) {
		t.Errorf("the rule has %d points at the eleven weights, and %d with 200 episodes", len(plain), len(many))
	}
	if joint := pareto.NonDominated(slices.Concat(few, plain)); !slices.Equal(joint, few) {
		t.Errorf("filling lost some of %v: %v", plain, few)
	}
}

func TestEachScheduleIsCreditedToAMethodThatFoundIt(t *testing.T) {
	w := generate(1)
	merged := solved(t, w, func(*place.Options) {})
	for _, s := range merged.Front {
		if !slices.Contains(effort(merged, s.Method), pareto.Rounded(s.Objectives)) {
			t.Errorf("%s did not find %+v", s.Method, s.Objectives)
		}
	}
	alone := solved(t, w, func(o *place.Options) { o.Methods, o.Threads = []string{"ppo"}, 1 })
	if len(alone.Efforts) != 1 || !slices.Equal(effort(alone, "ppo"), effort(merged, "ppo")) {
		t.Errorf("the policy's front depends on the other methods or on the threads: %+v", alone.Efforts)
	}

	// With one task, the policy can only tie with the heuristics.
	w.Tasks, w.Dependencies, w.Durations = w.Tasks[:1], nil, nil
	for _, s := range solved(t, w, func(*place.Options) {}).Front {
		if s.Method == "ppo" {
			t.Errorf("the policy is credited with %+v", s.Objectives)
		}
	}
}

func TestOnlyWhatSearchTouchedSaysSo(t *testing.T) {
	w := generate(1)
	plain, searched := solved(t, w, func(*place.Options) {}), solved(t, w, func(o *place.Options) { o.Moves = 300 })
	touched := 0
	for _, s := range searched.Front {
		method, moved := strings.CutSuffix(s.Method, "+search")
		if own := slices.Contains(effort(searched, method), pareto.Rounded(s.Objectives)); own == moved {
			t.Errorf("%+v is labelled %s", s.Objectives, s.Method)
		}
		if moved {
			touched++
		}
	}
	for _, s := range plain.Front {
		if len(searched.Front.Within(s.Time, s.Cost)) == 0 {
			t.Errorf("the search lost %+v", s.Objectives)
		}
	}
	if touched == 0 {
		t.Error("the search added nothing")
	}
}

func TestAFrontSurvivesJSON(t *testing.T) {
	w := generate(2)
	w.Tasks[0].ID = "\"</script>\n漢"
	front := solved(t, w, func(o *place.Options) { o.Methods = []string{"moheft"} }).Front
	var text bytes.Buffer
	var read struct{ Front place.Front }
	if err := (place.Saved{Front: front}).WriteJSON(&text); err != nil || json.Unmarshal(text.Bytes(), &read) != nil || !reflect.DeepEqual(read.Front, front) {
		t.Errorf("the front of %d schedules came back as %d: %v", len(front), len(read.Front), err)
	}
	if middle := front[len(front)/2]; !reflect.DeepEqual(front.Within(middle.Time, middle.Cost), place.Front{middle}) ||
		len(front.Within(math.Inf(1), math.Inf(1))) != len(front) || len(front.Within(front[0].Time/2, math.Inf(1))) != 0 {
		t.Error("Within keeps the wrong schedules")
	}
}

func TestBadWorkflowsAndOptionsAreErrors(t *testing.T) {
	for want, spoil := range map[string]func(*gen.Workflow, *place.Options){
		"cycle": func(w *gen.Workflow, _ *place.Options) {
			w.Dependencies = append(w.Dependencies, gen.Dependency{Parent: w.Dependencies[0].Child, Child: w.Dependencies[0].Parent})
		},
		"--samples":      func(_ *gen.Workflow, o *place.Options) { o.Samples = -2 },
		"--billing":      func(_ *gen.Workflow, o *place.Options) { o.Rules = map[string]string{"billing": "hourly"} },
		"holds no run":   func(_ *gen.Workflow, o *place.Options) { o.Dir = t.TempDir() },
		"does not apply": func(_ *gen.Workflow, o *place.Options) { o.Methods = []string{"cloud"} },
	} {
		w, options := generate(3), place.DefaultOptions()
		spoil(w, &options)
		if _, err := place.Workflow(t.Context(), w, options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
