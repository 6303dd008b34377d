package sweep

import (
	"context"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/solve"
	"github.com/ppotrain/ppotrain/validate"
)

// validationEpisodes is how many a front policy plays on an instance.
const validationEpisodes = 12

// frontJudge validates the front policy on its hypervolume over that of a baseline. Under strict limits that is the
// greedy rule under the same ones. Otherwise it is all the quick rules together.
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
		s.Objective -= relativeVolume(front, j.rule[i], j.leastRange(i))
		for _, point := range front {
			s.Objectives = s.Plus(point.Divided(float64(len(front) * len(fronts))))
		}
	}
	s.Objective /= float64(len(fronts))
	return s
}

// leastRange returns what counts as the range of an instance's front, if that is less. Without it, a policy that is a
// little behind a narrow front of good rules would score nothing at every validation.
func (j *frontJudge) leastRange(instance int) envs.Objectives {
	if j.strict {
		return envs.Objectives{}
	}
	_, worst := pareto.Bounds(j.rule[instance])
	return worst.Max(j.validation[instance].Scale())
}

// relativeVolume is a front's hypervolume over another's, up to a corner that is a tenth of the other's range beyond
// its worst. It is at most 2, so that no instance with a tiny range decides a mean.
func relativeVolume(front, other []envs.Objectives, leastRange envs.Objectives) float64 {
	best, worst := pareto.Bounds(other)
	extent := worst.Minus(best).Max(leastRange)
	if extent == (envs.Objectives{}) {
		reaches := func(p envs.Objectives) bool { return pareto.Covers(p, best) }
		if slices.ContainsFunc(front, reaches) {
			return 1
		}
		return 0
	}
	corner := worst.Plus(extent.Divided(10))
	return min(pareto.Hypervolume(front, corner)/pareto.Hypervolume(other, corner), 2)
}

func (j *frontJudge) logBaselines(ctx context.Context) (err error) {
	rule := solve.Method{Name: solve.FrontRule}
	if !j.strict {
		rule.Name = solve.AllRules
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

func (j *frontJudge) conclude(ctx context.Context) error { return j.compare(ctx, solve.FrontPolicy) }
