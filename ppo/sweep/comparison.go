package sweep

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/models"
	"github.com/ppotrain/ppotrain/search"
	"github.com/ppotrain/ppotrain/solve"
	"github.com/ppotrain/ppotrain/validate"
	"github.com/ppotrain/ppotrain/validate/baseline"
)

const (
	// A comparison takes the first validation instances, and fewer once their sizes add up to comparedSize.
	comparedInstances, comparedSize = 16, 8000
	comparedMoves                   = 2500 // of the search, for a task; that takes about as long as nsga2
	// comparedSeed is the same for every run, so that runs with the same validation instances have the same baselines.
	comparedSeed = 1
)

// comparison sets a policy for a whole front beside the best rule and NSGA-II.
type comparison struct {
	request    *solve.Request
	evaluation validate.Evaluation
	// short says that NSGA-II would play an episode for each child, and so gets a twentieth of its usual effort.
	short bool
}

// hasFronts reports whether the run can afford to solve its validation instances by other methods. One that exports its
// only instance's solutions pays an outside program for each episode.
func (r *run) hasFronts() bool {
	return r.validation != nil && r.options.Remote == nil && envs.AboutOf(r.problem).Export == nil &&
		len(envs.Describe(r.validation[0]).Objectives) > 1
}

// compare measures the best checkpoint as a method, for the run's verdict and its report.
func (t *training) compare(ctx context.Context, policy string) error {
	c, err := t.newComparison()
	if err != nil {
		return err
	}
	rules, err := c.rules(ctx)
	if err != nil {
		return err
	}
	methods := solve.Methods{{Name: policy}, {Name: policy, Search: true}}
	learnt, err := c.entries(ctx, methods)
	if err != nil {
		return err
	}
	others, err := c.entries(ctx, solve.Methods{{Name: rules[0].Method, Search: true}, {Name: "nsga2"}})
	if err != nil {
		return err
	}
	var result logs.Comparison
	for _, m := range c.evaluation.Compare(nil, slices.Concat(learnt, rules, others), nil, nil).Methods {
		result.Methods = append(result.Methods, logs.Compared{
			Method: m.Method, Instances: len(c.evaluation.Instances),
			Points: m.FrontSize.Mean, Hypervolume: m.Hypervolume.Mean, Seconds: m.Seconds.Mean,
		})
	}
	drawn := slices.Concat(learnt, rules[:1])
	further := c.request.Search.AtBudgets()
	if c.short || len(t.objectives) > 2 {
		drawn = append(drawn, others[min(len(others), 1):]...)
		further = nil
	}
	result.Example, err = c.evaluation.Example(ctx, typical(rules[0].Runs[0]), drawn, further)
	if err != nil {
		return err
	}
	return t.folder.WriteComparison(t.code, result)
}

func (t *training) newComparison() (*comparison, error) {
	var best models.Checkpoint
	if err := best.UnmarshalBinary(t.state.best); err != nil {
		return nil, err
	}
	policy, err := validate.PolicyOf(&best, t.settings.Env, best.Model.Shape)
	if err != nil {
		return nil, err
	}
	d := envs.Describe(t.validation[0])
	c := &comparison{request: t.request(policy), short: d.Genome == nil && d.Breeder == nil}
	c.request.Episodes = search.FrontEpisodes * (len(t.objectives) - 1)
	if !d.Online() {
		c.request.Moves = min(comparedMoves*int(max(d.Size, 1)), search.DefaultEffort(d).Moves)
	}
	if c.short {
		c.request.Search.Population /= 5
		c.request.Search.Generations /= 4
	}
	c.evaluation = validate.Evaluation{Weights: envs.Goals(len(t.objectives)), Seed: comparedSeed, Threads: t.options.Threads}
	size := 0.0
	for _, instance := range t.validation[:min(len(t.validation), comparedInstances)] {
		if size < comparedSize {
			c.evaluation.Instances = append(c.evaluation.Instances, instance)
		}
		size += envs.Describe(instance).Size
	}
	return c, nil
}

// entries leaves out the methods that do not apply.
func (c *comparison) entries(ctx context.Context, methods solve.Methods) (entries []validate.Entry, _ error) {
	for _, method := range methods {
		answers, err := c.request.Evaluate(ctx, method, c.evaluation)
		if errors.Is(err, envs.ErrNotApplicable) {
			continue
		}
		if err != nil {
			return nil, err
		}
		name := method.String()
		if name == "nsga2" && c.short {
			name += "-short"
		}
		entries = append(entries, validate.Entry{Method: name, Runs: [][]validate.Answer{answers}})
	}
	return entries, nil
}

// rules returns the rule with the most hypervolume, and then the best single device if that is another. Random choices
// stand in where no rule applies.
func (c *comparison) rules(ctx context.Context) ([]validate.Entry, error) {
	names := validate.Names(baseline.QuickRules(c.evaluation.Instances[0]))
	all, err := c.entries(ctx, solve.ParseMethods(append(names, solve.FrontRule)...))
	if err == nil && all == nil {
		all, err = c.entries(ctx, solve.ParseMethods("random"))
	}
	if err != nil {
		return nil, err
	}
	measured := c.evaluation.Compare(nil, all, nil, nil).Methods
	best := slices.MaxFunc(measured, func(a, b validate.Measures) int { return cmp.Compare(a.Hypervolume.Mean, b.Hypervolume.Mean) })
	var kept []validate.Entry
	for _, name := range slices.Compact([]string{best.Method, "single"}) {
		if i := slices.IndexFunc(all, func(e validate.Entry) bool { return e.Method == name }); i >= 0 {
			kept = append(kept, all[i])
		}
	}
	return kept, nil
}

// typical returns the index of the answer whose front has the median size.
func typical(answers []validate.Answer) int {
	order, sizes := make([]int, len(answers)), make([]int, len(answers))
	for i, answer := range answers {
		order[i] = i
		sizes[i] = len(pareto.Points(answer.Solutions()))
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(sizes[a], sizes[b]) })
	return order[len(order)/2]
}
