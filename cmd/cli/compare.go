package cli

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/output"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/validate"
)

type compareOptions struct {
	evalOptions
	format, metric string
}

func (o *compareOptions) Flags(flags *flag.FlagSet) {
	some(&o.evalOptions, "data", "platform", "weights", "episodes", "samples", "moves", "seed", "threads")(flags)
	flags.Var(setting.Names(&o.methods), "methods", "`LIST` of eval's methods: ppo and ppo-front are each variant's, "+
		"and the others get a row each (default: ppo and the quick heuristics)")
	flags.StringVar(&o.metric, "metric", "",
		"`MEASURE` to test: hypervolume, igd or objective (default: hypervolume, or objective for one weight or a job shop)")
	flags.StringVar(&o.format, "format", o.format, "`FORMAT` of the tables: "+strings.Join(tableFormats, ", "))
	o.front.Flags(flags)
	o.search.Flags(flags)
}

func compareCommand() *cli.Command {
	options := &compareOptions{evalOptions: *newEvalOptions(), format: tableFormats[0]}
	options.methods, options.front.source = nil, fixedFront
	return command(anyNumber, &cli.Command{
		Name:      "compare",
		Usage:     "test trained variants against each other and the baselines, instance by instance",
		ArgsUsage: "NAME=DIR...",
		Description: "DIR is a run, a folder of seeds, a checkpoint file, or builtin. A NAME that is repeated pools its runs.\n\n" +
			"Example:\n  ppotrain compare plain=runs/plain wide=runs/wide --data runs/test.npz --methods single,nsga2",
		Flags:  slices.Concat(declare("", options), []cli.Flag{jsonFlag(), dataEnvFlag()}, declareRules()),
		Action: options.compare,
	})
}

func (o *compareOptions) compare(c *cli.Context) error {
	filesWritten := outliveClosedPipes()
	defer filesWritten()
	if err := cmp.Or(apply(c, o), fault.Input(o.check(c))); err != nil {
		return err
	}
	variants, err := parseVariants(c.Args().Slice())
	if err != nil {
		return fault.Input(err)
	}
	shared, err := o.loadVariants(c, variants)
	if err != nil {
		return fault.Input(err)
	}
	names, methods, kinds, err := o.rows(shared, variants)
	if err != nil {
		return fault.Input(err)
	}
	if err := checkOutputs(c, []output.File{frontsFile.At(o.front.save)}, o.inputs(shared)...); err != nil {
		return err
	}
	printNote(shared.problem)
	if err := o.front.prepare(c, shared, o.threads); err != nil {
		return err
	}
	e := shared.evaluation(shared.weights, o.seed, o.threads)
	counted := shared.counted(e)
	entries, err := answerAll(c, e, names, methods, !c.IsSet("methods") || slices.Contains(o.methods, everyMethod))
	if err != nil {
		return err
	}
	for i := range entries {
		entries[i].Kind = kinds[entries[i].Method]
	}
	unwritten := o.front.settle(shared, e, entries, nil)
	filesWritten()
	study := e.Study(o.front.fronts, entries, len(kinds), o.tested(shared))
	report := newCompareReport(shared, counted, variants, &o.front, study)
	if c.Bool("json") {
		return errors.Join(printJSON(report), unwritten)
	}
	return errors.Join(report.print(os.Stdout, o.format), unwritten)
}

func (o *compareOptions) check(c *cli.Context) error {
	o.format, o.metric = strings.ToLower(o.format), strings.ToLower(o.metric)
	errs := []error{o.checkEffort(), setting.Among("format", []string{o.format}, tableFormats)}
	if o.metric != "" {
		metrics := []string{string(validate.ByHypervolume), string(validate.ByIGD), string(validate.ByObjective)}
		errs = append(errs, setting.Among("metric", []string{o.metric}, metrics))
	}
	if c.Bool("json") && c.IsSet("format") {
		errs = append(errs, errors.New("give --json or --format, not both"))
	}
	return errors.Join(errs...)
}

// tested returns the metric. One point for one weight is not meant to cover a front.
func (o *compareOptions) tested(s *subject) validate.Metric {
	switch {
	case o.metric != "":
		return validate.Metric(o.metric)
	case len(envs.Describe(s.instances[0]).Objectives) == 1, len(s.weights) == 1 && !o.asksFor(validate.FrontMethod):
		return validate.ByObjective
	}
	return validate.ByHypervolume
}

// isLearnt reports whether a method is one that each variant has.
func isLearnt(method string) bool {
	plain := strings.TrimSuffix(method, validate.SearchSuffix)
	return plain == policyMethod || plain == validate.FrontMethod
}

// rows returns the names of the rows, of which the first few are the variants', and the methods by those names.
// kinds has the method of each of the variants' rows.
func (o *compareOptions) rows(
	shared *subject, variants []variant,
) (names []string, methods []validate.Method, kinds map[string]string, err error) {
	baselines, others, err := o.choose(shared)
	if err != nil {
		return nil, nil, nil, err
	}
	kinds = map[string]string{}
	asked := slices.DeleteFunc(slices.Clone(baselines), func(name string) bool { return !isLearnt(name) })
	for _, v := range variants {
		_, own, _ := o.choose(v.subject) // the names are checked
		for _, name := range asked {
			row := v.name + strings.TrimPrefix(name, policyMethod)
			if len(asked) == 1 {
				row = v.name + strings.TrimPrefix(strings.TrimPrefix(name, validate.FrontMethod), policyMethod)
			}
			runs := slices.DeleteFunc(slices.Clone(own), func(m validate.Method) bool { return m.Name != name })
			for _, m := range runs {
				m.Name = row
				methods = append(methods, m)
			}
			if len(runs) > 0 { // "all" goes without a front policy that is not there
				names = append(names, row)
				kinds[row] = name
			}
		}
	}
	baselines = slices.DeleteFunc(baselines, isLearnt)
	names = append(names, baselines...)
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return nil, nil, nil, fmt.Errorf("two rows would be called %s; give the variant another NAME", name)
		}
	}
	others = slices.DeleteFunc(others, func(m validate.Method) bool { return !slices.Contains(baselines, m.Name) })
	return names, append(methods, others...), kinds, nil
}
