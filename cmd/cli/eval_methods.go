package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/search"
	"github.com/ppotrain/ppotrain/validate"
	"github.com/ppotrain/ppotrain/validate/baseline"
)

const policyMethod, singleMethod, everyMethod = "ppo", "single", "all"

func methodsUsage() string {
	baselines := validate.Names(new(baseline.Config).For(nil))
	return "`LIST` of ppo, ppo-front, " + strings.Join(baselines, ", ") + ", " + baseline.FrontRule +
		" and the environment's own, such as fifo; or all that apply; X+search is the method X and then search"
}

const movesUsage = "`N` moves of each search; the result is then repeatable"

// asksFor reports whether --methods names a method, with or without search.
func (o *evalOptions) asksFor(name string) bool {
	return slices.Contains(o.methods, name) || slices.Contains(o.methods, name+validate.SearchSuffix)
}

// choose returns the names of the chosen methods, and every method. A policy's name has a method for each run.
func (o *evalOptions) choose(s *subject) (names []string, methods []validate.Method, err error) {
	known := append([]string{policyMethod}, validate.Names(o.baselines(s, &o.search, 0))...)
	known = append(known, validate.FrontMethod)
	if err := validate.CheckNames(o.methods, known); err != nil {
		return nil, nil, err
	}
	for _, name := range o.methods {
		meant := []string{name}
		if name == everyMethod {
			meant = known
		}
		names = append(names, slices.DeleteFunc(slices.Clone(meant), func(name string) bool { return slices.Contains(names, name) })...)
	}
	methods = o.baselines(s, &o.search, 0)
	before := o.search.BeforeSearch()
	searching := validate.Searching{Improving: search.Improving{Moves: o.moves, Threads: 1}, Seconds: o.search.Seconds, Weights: s.weights}
	for _, method := range o.baselines(s, before, before.Seconds) {
		methods = append(methods, validate.Searched(method, searching))
	}
	for _, policies := range s.policies {
		searching.Players = validate.Players(policies)
		methods = append(methods, o.policy(policies, 0), validate.Searched(o.policy(policies, before.Seconds), searching))
	}
	searching.Players = nil
	for _, front := range s.fronts {
		methods = append(methods, front.Front(o.limiting(0)))
		methods = append(methods, validate.Searched(front.Front(o.limiting(before.Seconds)), searching))
	}
	return names, methods, nil
}

// baselines returns every method but the policy. seconds is as in [search.Decoding].
func (o *evalOptions) baselines(s *subject, config *baseline.Config, seconds float64) []validate.Method {
	methods := config.For(s.instances[0])
	if o.episodes > 0 {
		baseline.FillGreedy(methods, o.filling(seconds, slices.ContainsFunc(s.policies, validate.Aims)))
	}
	return append(methods, baseline.GreedyFront(o.limiting(seconds)))
}

func (o *evalOptions) filling(seconds float64, aimed bool) search.Decoding {
	return search.Decoding{Greedy: o.episodes, Sampled: o.samples, Threads: 1, Seconds: seconds, Aimed: aimed}
}

func (o *evalOptions) limiting(seconds float64) search.Decoding {
	return search.Decoding{Greedy: o.episodes, Threads: 1, Seconds: seconds}
}

// policy returns the method ppo of one run. seconds is as in [search.Decoding].
func (o *evalOptions) policy(policies validate.PolicySet, seconds float64) validate.Method {
	if o.episodes == 0 {
		return validate.PPO(policies, o.samples)
	}
	return validate.Decoded(policyMethod, o.filling(seconds, validate.Aims(policies)), validate.Players(policies))
}

// answerAll returns an entry for each name, with a run for each method of that name. If lenient, it leaves out the
// methods that do not apply. Beside an error, it may return the entries that were complete.
func answerAll(c *cli.Context, evaluation validate.Evaluation, names []string, methods []validate.Method, lenient bool) (entries []validate.Entry, err error) {
	beat := startHeartbeat()
	defer beat.stop()
	for _, name := range names {
		evaluation.Progress = func(done float64) { beat.tellf("%s is %.0f%% done", name, 100*done) }
		entry := validate.Entry{Method: name}
		for _, method := range methods {
			if method.Name != name {
				continue
			}
			evaluation.Progress(0)
			answers, err := evaluation.Evaluate(c.Context, method)
			switch inapplicable := errors.Is(err, envs.ErrNotApplicable); {
			case err == nil:
				entry.Runs = append(entry.Runs, answers)
			case !inapplicable:
				return entries, err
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
