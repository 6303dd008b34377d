package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/solve"
	"github.com/ppotrain/ppotrain/validate"
)

// singleMethod is the baseline that eval always reports beside a policy, where it applies.
const singleMethod = "single"

func methodsUsage() string {
	return "`LIST` of " + strings.Join(solve.Known(nil).Names(), ", ") + " and the environment's rules, such as single, heft or fifo; " +
		"or all that apply; X+search is the method X and then search"
}

const movesUsage = "`N` moves of each search; the result is then repeatable"

// row is a line of a table of results: one method, with a run for each seed of a policy.
type row struct {
	name     string
	kind     string // the method, if the name is a variant's
	runs     []validate.Method
	optional bool // it is left out if it does not apply
}

// request returns the request for one source's policies. Instances are solved side by side, each on one thread.
func (o *evalOptions) request(policies *solve.Policies) *solve.Request {
	request := &solve.Request{Settings: o.Settings, Policies: policies}
	request.Threads = 1
	return request
}

// rowOf binds a method. A learnt one has a run for each source, or none if it is optional and some source lacks it.
func (o *evalOptions) rowOf(method solve.Method, sources []*solve.Policies, e validate.Evaluation) (row, error) {
	r := row{name: method.String(), optional: !slices.Contains(o.methods, method)}
	if !method.Learnt() {
		sources = []*solve.Policies{o.aiming(sources)}
	}
	for _, policies := range sources {
		bound, err := o.request(policies).Bind(method, e)
		if r.optional && (errors.Is(err, solve.ErrNoPolicy) || errors.Is(err, envs.ErrNotApplicable)) {
			return row{}, nil
		}
		if err != nil {
			return r, err
		}
		r.runs = append(r.runs, bound)
	}
	return r, nil
}

// aiming returns any source whose decoding aims at limits, so that the rules get the same decoding, or nil.
func (o *evalOptions) aiming(sources []*solve.Policies) *solve.Policies {
	for _, policies := range sources {
		if o.Episodes > 0 && policies.Aims() {
			return policies
		}
	}
	return nil
}

// rows returns one for each of some methods.
func (o *evalOptions) rows(methods solve.Methods, sources []*solve.Policies, e validate.Evaluation) (rows []row, _ error) {
	for _, method := range methods {
		r, err := o.rowOf(method, sources, e)
		if err != nil {
			return nil, fault.Input(err)
		}
		rows = append(rows, r)
	}
	return rows, nil
}

// answerAll returns an entry for each row that applies. Beside an error, it may return the entries that were complete.
func answerAll(c *cli.Context, evaluation validate.Evaluation, rows []row) (entries []validate.Entry, _ error) {
	beat := startHeartbeat()
	defer beat.stop()
	for _, r := range rows {
		evaluation.Progress = func(done float64) { beat.tellf("%s is %.0f%% done", r.name, 100*done) }
		entry := validate.Entry{Method: r.name, Kind: r.kind}
		for _, method := range r.runs {
			evaluation.Progress(0)
			answers, err := evaluation.Evaluate(c.Context, method)
			switch {
			case err == nil:
				entry.Runs = append(entry.Runs, answers)
			case !errors.Is(err, envs.ErrNotApplicable):
				return entries, err
			case !r.optional:
				return nil, fault.Input(err)
			}
		}
		if len(entry.Runs) > 0 {
			notef("evaluated %s on %s", r.name, count(len(evaluation.Instances), "instance"))
			entries = append(entries, entry)
		}
	}
	return entries, nil
}
