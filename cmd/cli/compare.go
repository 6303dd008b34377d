package cli

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/pictures"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/output"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/solve"
	"github.com/ppotrain/ppotrain/validate"
)

type compareOptions struct {
	evalOptions
	format, metric string
}

func (o *compareOptions) Flags(flags *flag.FlagSet) {
	some(&o.evalOptions, "data", "platform", "weights", "episodes", "samples", "moves", "seed", "threads")(flags)
	flags.Var(&o.methods, "methods", "`LIST` of eval's methods: ppo and ppo-front are each variant's, "+
		"and the others get a row each (default: ppo and the quick heuristics)")
	flags.StringVar(&o.metric, "metric", "",
		"`MEASURE` to test: hypervolume, igd or objective (default: hypervolume, or objective for one weight or one objective)")
	flags.StringVar(&o.format, "format", o.format, "`FORMAT` of the tables: "+strings.Join(tableFormats, ", "))
	o.plot.declare(flags, "each row's results and each pair's difference")
	o.front.Flags(flags)
	o.Search.Flags(flags)
}

func compareCommand() *cli.Command {
	options := &compareOptions{evalOptions: *newEvalOptions(), format: tableFormats[0]}
	options.methods = nil
	options.front.source = fixedFront
	return command(anyNumber, &cli.Command{
		Name:      "compare",
		Usage:     "test trained variants against each other and the baselines, instance by instance",
		ArgsUsage: "NAME=DIR...",
		Description: "DIR is a run, a folder of seeds, a checkpoint file, or builtin. A NAME that is repeated pools its runs.\n\n" +
			"Example:\n  ppotrain compare plain=runs/plain wide=runs/wide --data runs/test.npz --methods single,nsga2",
		Flags:  slices.Concat(declare("", options), []cli.Flag{importFlag(), jsonFlag(), dataEnvFlag()}, declareRules()),
		Action: options.compare,
	})
}

func (o *compareOptions) compare(c *cli.Context) error {
	filesWritten := outliveClosedPipes()
	defer filesWritten()
	if err := cmp.Or(apply(c, o), fault.Input(o.check(c))); err != nil {
		return err
	}
	variants, err := parseVariants(o.plot.takeName(c))
	if err != nil {
		return fault.Input(err)
	}
	shared, err := o.loadVariants(c, variants)
	if err != nil {
		return fault.Input(err)
	}
	e := shared.evaluation(shared.weights, o.Seed, o.Threads)
	rows, learnt, err := o.table(c, e, variants)
	if err != nil {
		return fault.Input(err)
	}
	imported, importedFiles, err := readImports(c, shared, e, rows)
	if err != nil {
		return fault.Input(err)
	}
	o.plot.beside(filepath.Join(runsFolder, "compare"), ".png")
	outputs := []output.File{frontsFile.At(o.front.save), o.plot.file()}
	if err := checkOutputs(c, outputs, append(o.inputs(shared), importedFiles...)...); err != nil {
		return err
	}
	printNote(shared.problem)
	frontless := o.needsNoFront(c, shared)
	if frontless {
		o.front.source = joinedFront // which costs nothing
	}
	if err := o.front.prepare(c, shared, o.Threads); err != nil {
		return err
	}
	counted := shared.counted(e)
	entries, err := answerAll(c, e, rows)
	if err != nil {
		return err
	}
	entries = append(entries, imported...)
	unwritten := o.front.settle(shared, e, entries, nil)
	study := e.Study(o.front.fronts, entries, learnt, o.tested(shared))
	picture := pictures.Study{Study: study, Variants: learnt}
	unwritten = errors.Join(unwritten, o.plot.draw(picture.Write))
	filesWritten()
	report := newCompareReport(shared, counted, variants, &o.front, study)
	report.frontless = frontless
	if c.Bool("json") {
		return errors.Join(printJSON(report), unwritten)
	}
	return errors.Join(report.print(os.Stdout, o.format), unwritten)
}

func (o *compareOptions) check(c *cli.Context) error {
	o.format = strings.ToLower(o.format)
	o.metric = strings.ToLower(o.metric)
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
func (o *compareOptions) tested(s *testbed) validate.Metric {
	switch {
	case o.metric != "":
		return validate.Metric(o.metric)
	case len(s.objectives()) == 1, len(s.weights) == 1 && !o.methods.Has(solve.FrontPolicy):
		return validate.ByObjective
	}
	return validate.ByHypervolume
}

// needsNoFront reports whether there is only one objective, and nothing asks for the measures of a front all the same.
func (o *compareOptions) needsNoFront(c *cli.Context, s *testbed) bool {
	asked := c.Bool("json") || c.IsSet("reference-front") || c.IsSet("save-front")
	return len(s.objectives()) == 1 && o.tested(s) == validate.ByObjective && !asked
}

// table returns the rows, and how many of them, at its top, are the variants'.
func (o *compareOptions) table(c *cli.Context, e validate.Evaluation, variants []variant) (rows []row, learnt int, _ error) {
	asked := o.methods
	if !c.IsSet("methods") {
		asked = asked.With(solve.Heuristics(e.Instances...)...)
	}
	methods, err := asked.For(e.Instances[0])
	if err != nil {
		return nil, 0, err
	}
	policies := slices.DeleteFunc(slices.Clone(methods), func(m solve.Method) bool { return !m.Learnt() })
	var sources []*solve.Policies
	for _, v := range variants {
		own, err := o.variantRows(v, policies, e)
		if err != nil {
			return nil, 0, fmt.Errorf("%s: %w", v.name, err)
		}
		rows = append(rows, own...)
		sources = append(sources, v.policies...)
	}
	learnt = len(rows)
	baselines, err := o.rows(slices.DeleteFunc(methods, solve.Method.Learnt), sources, e)
	if err != nil {
		return nil, 0, err
	}
	rows = append(rows, baselines...)
	for i, r := range rows {
		if len(r.runs) > 0 && slices.ContainsFunc(rows[:i], func(other row) bool { return other.name == r.name }) {
			return nil, 0, fmt.Errorf("two rows would be called %s; give the variant another NAME", r.name)
		}
	}
	return rows, learnt, nil
}

// variantRows names each row by the variant, and by as much of the method as tells it from the others.
func (o *compareOptions) variantRows(v variant, methods solve.Methods, e validate.Evaluation) (rows []row, _ error) {
	for _, method := range methods {
		r, err := o.rowOf(method, v.policies, e)
		if err != nil {
			return nil, err
		}
		named := solve.Method{Name: v.name, Search: method.Search}
		if method.Name == solve.FrontPolicy && len(methods) > 1 {
			named.Name += "-front"
		}
		r.name = named.String()
		r.kind = method.String()
		if len(r.runs) > 0 {
			rows = append(rows, r)
		}
	}
	return rows, v.checkFairness(methods)
}
