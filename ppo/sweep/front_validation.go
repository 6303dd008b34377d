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
)

const (
	validationEpisodes = 12   // episodes for an instance
	comparedInstances  = 16   // the first of the validation set
	comparedMoves      = 2500 // of the search, for a task; that takes about as long as nsga2
)

// frontJudge validates the front policy on its hypervolume over that of a baseline. Under strict limits that is the
// greedy rule under the same ones. Otherwise it is [baseline.Reference], which every environment has.
type frontJudge struct {
	*training
	strict bool
	rule   [][]envs.Objectives // its front for each instance
}

func (j *frontJudge) evaluation(instances []envs.Instance) validate.Evaluation {
	return validate.Evaluation{
		Instances: instances, Weights: envs.Goals(2), Seed: j.settings.PPO.Seed, Threads: j.options.Threads,
	}
}

func (j *frontJudge) fronts(ctx context.Context, method solve.Method) (fronts [][]envs.Objectives, _ error) {
	request := j.request(j.policy)
	request.Episodes = validationEpisodes
	answers, err := request.Evaluate(ctx, method, j.evaluation(j.validation))
	for _, a := range answers {
		fronts = append(fronts, pareto.Points(a.Solutions()))
	}
	return fronts, err
}

func (j *frontJudge) mean(fronts [][]envs.Objectives) (s logs.Score) {
	for i, front := range fronts {
		s.Objective -= relativeVolume(front, j.rule[i])
		for _, point := range front {
			s.Objectives = s.Plus(point.Divided(float64(len(front) * len(fronts))))
		}
	}
	s.Objective /= float64(len(fronts))
	return s
}

// relativeVolume is a front's hypervolume over another's, up to a corner that is a tenth of the other's range beyond
// its worst. It is at most 2, so that no instance with a tiny range decides a mean.
func relativeVolume(front, other []envs.Objectives) float64 {
	fastest, cheapest := other[0], other[len(other)-1]
	if len(other) == 1 {
		reaches := func(p envs.Objectives) bool { return p == fastest || pareto.Dominates(p, fastest) }
		if slices.ContainsFunc(front, reaches) {
			return 1
		}
		return 0
	}
	corner := envs.Objectives{
		Time: cheapest.Time + (cheapest.Time-fastest.Time)/10, Cost: fastest.Cost + (fastest.Cost-cheapest.Cost)/10,
	}
	return min(pareto.Hypervolume(front, corner)/pareto.Hypervolume(other, corner), 2)
}

func (j *frontJudge) logBaselines(ctx context.Context) (err error) {
	rule := solve.Method{Name: solve.FrontRule}
	if !j.strict {
		rule.Name = solve.Reference
	}
	j.rule, err = j.fronts(ctx, rule)
	if err != nil {
		return err
	}
	return j.folder.WriteBaselines(j.code, []logs.Baseline{{Method: rule.Name, Score: j.mean(j.rule)}})
}

// logPlacement logs none, since one placement says little of a front.
func (*frontJudge) logPlacement(context.Context) error { return nil }

func (j *frontJudge) assess(ctx context.Context) (score logs.Score, best bool, _ error) {
	fronts, err := j.fronts(ctx, solve.Method{Name: solve.FrontPolicy})
	if err != nil {
		return score, false, err
	}
	score = j.mean(fronts)
	best = j.state.best == nil || -score.Objective >= j.state.BestVolume
	if best {
		j.state.BestVolume = -score.Objective
	}
	return score, best, nil
}

// conclude compares the best checkpoint with other methods, for the run's last table and its report.
func (j *frontJudge) conclude(ctx context.Context) error {
	var best models.Checkpoint
	if err := best.UnmarshalBinary(j.state.best); err != nil {
		return err
	}
	request := j.request(validate.NewPolicy(best.Model, j.settings.PPO.EncodeEvery))
	d := envs.Describe(j.validation[0])
	request.Moves = min(comparedMoves*int(max(d.Size, 1)), search.DefaultEffort(d).Moves)
	methods := solve.Methods{
		{Name: solve.FrontPolicy}, {Name: solve.FrontPolicy, Search: true}, {Name: solve.FrontRule}, {Name: "single"}, {Name: "nsga2"},
	}
	e := j.evaluation(j.validation[:min(len(j.validation), comparedInstances)])
	var entries []validate.Entry
	for _, method := range methods {
		answers, err := request.Evaluate(ctx, method, e)
		switch {
		case err == nil:
			entries = append(entries, validate.Entry{Method: method.String(), Runs: [][]validate.Answer{answers}})
		case !errors.Is(err, envs.ErrNotApplicable):
			return err
		}
	}
	var c logs.Comparison
	for _, m := range e.Compare(nil, entries, nil, nil).Methods {
		c.Methods = append(c.Methods, logs.Compared{
			Method: m.Method, Instances: len(e.Instances),
			Points: m.FrontSize.Mean, Hypervolume: m.Hypervolume.Mean, Seconds: m.Seconds.Mean,
		})
	}
	var err error
	if c.Example, err = e.Example(ctx, typical(entries[1].Runs[0]), entries[:2], request.Search.AtBudgets()); err != nil {
		return err
	}
	return j.folder.WriteComparison(j.code, c)
}

// typical returns the index of the answer with the median number of solutions.
func typical(answers []validate.Answer) int {
	order := make([]int, len(answers))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(len(answers[a].Others), len(answers[b].Others)) })
	return order[len(order)/2]
}
