package solve_test

import (
	"context"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/envs/shop"
	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/solve"
	"github.com/ppotrain/ppotrain/validate"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func builtinFor(t *testing.T, instance envs.Instance) *solve.Policies {
	t.Helper()
	name, err := solve.SuitedBuiltin(instance)
	must(t, err)
	d := envs.Describe(instance)
	return solve.Load(name, solve.Target{Env: d.Env, Shape: d.Shape, Instance: instance})
}

func newShop(t *testing.T, objectives string) envs.Instance {
	t.Helper()
	generator := gen.DefaultShopGenerator()
	generator.Operations = []int{20}
	data, err := generator.Generate(rand.New(rand.NewPCG(1, 1)))
	must(t, err)
	instance, err := shop.NewInstance(data, objectives)
	must(t, err)
	return instance
}

func brief(t *testing.T, instance envs.Instance) solve.Request {
	t.Helper()
	r := solve.Request{Settings: solve.DefaultSettings(), Policies: builtinFor(t, instance)}
	r.Episodes, r.Samples, r.Moves = 8, 0, 4000
	return r
}

func run(t *testing.T, instance envs.Instance, request solve.Request) (points []envs.Objectives) {
	t.Helper()
	result, err := solve.Run(t.Context(), instance, request)
	must(t, err)
	for _, s := range result.Front {
		points = append(points, pareto.Rounded(s.Objectives))
	}
	return points
}

// counted counts the episodes of an instance, in whatever view.
type counted struct {
	envs.Instance
	episodes *atomic.Int32
}

func (c counted) Start(ctx context.Context, goal envs.Goal) (envs.Episode, error) {
	c.episodes.Add(1)
	return c.Instance.Start(ctx, goal)
}

func (c counted) Describe() envs.Description {
	d := envs.Describe(c.Instance)
	inView := d.InView
	d.InView = func(view string) (envs.Instance, error) {
		shown, err := inView(view)
		return counted{shown, c.episodes}, err
	}
	return d
}

func TestThePolicyPlaysNoMoreEpisodesThanAreAskedFor(t *testing.T) {
	generator := gen.DefaultWorkflowGenerator()
	generator.Tasks = []int{12}
	flow, err := workflow.Rules{}.NewInstance(generator.Generate(rand.New(rand.NewPCG(1, 1))))
	must(t, err)
	conditioned, err := builtinFor(t, flow).Weighted()
	must(t, err)
	sweep := validate.PolicySet{}
	for _, goal := range envs.Goals(2) {
		sweep[envs.At(goal)] = conditioned[envs.Conditioned]
	}
	threeWays := newShop(t, "makespan,tardiness,energy")
	for name, test := range map[string]struct {
		instance envs.Instance
		policies *solve.Policies
	}{
		"a conditioned policy": {flow, builtinFor(t, flow)},
		"a sweep":              {flow, &solve.Policies{Weighted: func() (validate.PolicySet, error) { return sweep, nil }}},
		"three objectives":     {threeWays, builtinFor(t, threeWays)},
	} {
		for _, episodes := range []int{1, 2, 3, 10, 11, 40} {
			instance := counted{test.instance, new(atomic.Int32)}
			request := brief(t, instance)
			request.Methods, request.Policies, request.Episodes = solve.ParseMethods("ppo"), test.policies, episodes
			request.Goal = envs.Goal{}.Within(0, 100)
			run(t, instance, request)
			if got := instance.episodes.Load(); int(got) != episodes {
				t.Errorf("%s played %d episodes for %d", name, got, episodes)
			}
		}
	}
}

func TestAGoalHoldsInOneToFourObjectives(t *testing.T) {
	names := []string{"tardiness", "energy", "makespan", "workload"}
	for count := 1; count <= len(names); count++ {
		instance := newShop(t, strings.Join(names[:count], ","))
		request := brief(t, instance)
		front := run(t, instance, request)
		if !slices.Equal(front, pareto.NonDominated(front)) || (len(front) == 1) != (count == 1) {
			t.Fatalf("%d objectives give the front %v", count, front)
		}
		last := count - 1
		least, most := pareto.Bounds(front)
		request.Goal = envs.Goal{}.Within(last, (least.At(last)+most.At(last))/2)
		limited := run(t, instance, request)
		for _, p := range front {
			if !slices.ContainsFunc(limited, func(q envs.Objectives) bool { return pareto.Covers(q, p) }) {
				t.Errorf("in %d objectives, a limit lost %v", count, p)
			}
		}
		request.Goal.Weights = envs.Only(0).Weights
		if one := run(t, instance, request); len(one) != 1 || !request.Goal.Met(one[0]) {
			t.Errorf("the goal %+v gave %v", request.Goal, one)
		}
	}
}

func TestAMethodMeansTheSameInARunAndInAnEvaluation(t *testing.T) {
	instance := newShop(t, "tardiness,energy")
	e := validate.Evaluation{Instances: []envs.Instance{instance}, Weights: envs.Goals(2), Seed: 1}
	for _, method := range solve.ParseMethods("ppo", "PPO+search", "atcs", "atcs+search", "random") {
		request := brief(t, instance)
		request.Methods = solve.Methods{method}
		answers, err := request.Evaluate(t.Context(), method, e)
		must(t, err)
		if got, want := run(t, instance, request), pareto.Points(answers[0].Solutions()); !reflect.DeepEqual(got, want) {
			t.Errorf("%s runs to %v, and is evaluated at %v", method, got, want)
		}
	}
}

func TestChoose(t *testing.T) {
	points := []envs.Objectives{{Time: 1, Cost: 9}, {Time: 1.000001, Cost: 8}, {Time: 4, Cost: 4}, {Time: 9, Cost: 2}}
	for want, goal := range map[int]envs.Goal{
		1: envs.Only(0), // a millionth of the time is not worth a ninth of the cost
		2: envs.Goal{}.Within(0, 5),
		3: envs.Goal{}.Within(1, 1), // the nearest
	} {
		if got := solve.Choose(points, solve.Completed(goal, 2), envs.Objectives{Time: 1, Cost: 1}); got != want {
			t.Errorf("%+v chose %d, not %d", goal, got, want)
		}
	}
}
