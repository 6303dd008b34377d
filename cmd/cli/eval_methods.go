package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/search"
	"github.com/ppotrain/ppotrain/validate"
	"github.com/ppotrain/ppotrain/validate/baseline"
)

const policyMethod, greedyMethod, singleMethod, everyMethod = "ppo", "greedy", "single", "all"

func methodsUsage() string {
	baselines := validate.Names(new(baseline.Config).For(nil))
	return "`LIST` of ppo, " + strings.Join(baselines, ", ") + " and the environment's own, such as fifo; or all that apply"
}

// choose returns the names of the chosen methods, and every method. A policy's name has a method for each run.
func (o *evalOptions) choose(s *subject) (names []string, methods []validate.Method, err error) {
	methods = o.search.For(s.instances[0])
	known := append([]string{policyMethod}, validate.Names(methods)...)
	if err := setting.Among("methods", o.methods, append(known, everyMethod)); err != nil {
		return nil, nil, err
	}
	names = slices.Clone(o.methods)
	if i := slices.Index(names, everyMethod); i >= 0 {
		names = append(names[:i], slices.DeleteFunc(known, func(name string) bool { return slices.Contains(o.methods[:i], name) })...)
	}
	for _, policies := range s.policies {
		method := validate.PPO(policies, o.samples)
		if o.episodes > 0 {
			method = validate.Filled(policyMethod, search.Filling{Greedy: o.episodes, Sampled: o.samples, Threads: 1}, validate.Players(policies))
		}
		methods = append(methods, method)
	}
	if o.episodes > 0 {
		rule := map[envs.Weight]search.Player{envs.AnyWeight: search.With(envs.Rule(baseline.Greedy).Chooser)}
		at := slices.Index(validate.Names(methods), greedyMethod)
		methods[at] = validate.Filled(greedyMethod, search.Filling{Greedy: o.episodes + o.samples, Threads: 1}, rule)
	}
	return names, methods, nil
}

// answerAll returns an entry for each name, with a run for each method of that name. If lenient, it leaves out the
// methods that do not apply.
func answerAll(c *cli.Context, evaluation validate.Evaluation, names []string, methods []validate.Method, lenient bool) (entries []validate.Entry, err error) {
	for _, name := range names {
		entry := validate.Entry{Method: name}
		for _, method := range methods {
			if method.Name != name {
				continue
			}
			answers, err := evaluation.Evaluate(c.Context, method)
			switch inapplicable := errors.Is(err, validate.ErrNotApplicable); {
			case err == nil:
				entry.Runs = append(entry.Runs, answers)
			case !inapplicable:
				return nil, err
			case !lenient:
				return nil, fault.Input(err)
			}
		}
		if len(entry.Runs) > 0 {
			notef("evaluated %s on %s", name, count(len(evaluation.Instances), "instance"))
			entries = append(entries, entry)
		}
	}
	return entries, nil
}
