package cli

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"strconv"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/gen/importer"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/place"
	"github.com/ppotrain/ppotrain/replay"
)

// planOptions are replay's flags for scoring a saved plan under noise.
type planOptions struct {
	place.Trial
	plan, billing, cost string
	deadline, overhead  setting.Seconds
	byEngine            bool
}

func (o *planOptions) Flags(flags *flag.FlagSet) {
	flags.StringVar(&o.plan, "plan", "", "JSON `FILE` from place, whose schedules to score")
	flags.Var((*share)(&o.Noise), "noise", noiseUsage)
	flags.BoolVar(&o.byEngine, "by-engine", false, "score an engine's runs on the plan's machines and routes")
	flags.Var(&o.deadline, "deadline", "count the replays that end within this `TIME` (default: the plan's)")
	flags.Var(setting.Value(&o.Replays), "replays", "`N` replays of each schedule; 0 is 2000, or fewer if large")
	flags.Var(setting.Value(&o.Seed), "seed", "`SEED` of the noise")
	flags.StringVar(&o.billing, "billing", "", "`KIND` of billing: lease or busy (default: the plan's, or lease)")
	flags.StringVar(&o.cost, "cost", "", "`KIND` of cost: money or energy (default: the plan's, or money)")
	flags.Var(&o.overhead, "overhead", "`TIME` that is added to every task (default: the plan's)")
	threadsFlag(flags, &o.Threads)
}

// check refuses the flags that do not go with the kind of replay.
func (o *planOptions) check(c *cli.Context) error {
	switch {
	case !c.IsSet("plan"):
		for _, f := range declare("", o) {
			if name := f.Names()[0]; c.IsSet(name) && name != "threads" {
				return fmt.Errorf("--%s applies to a saved plan; give the file that place wrote with --plan", name)
			}
		}
	case c.NArg() != 1 || c.IsSet("fit"):
		return errors.New("--plan takes the one workflow that it was made for, and no --fit")
	case c.IsSet("overhead") && c.IsSet("calibration"):
		return errors.New("a calibration has its own overhead; give --overhead or --calibration, not both")
	}
	return nil
}

type plansReport struct {
	FormatVersion int          `json:"format_version"`
	Deadline      float64      `json:"deadline,omitempty"`
	Plans         []scoredPlan `json:"plans"`
}

type scoredPlan struct {
	Planned envs.Objectives `json:"planned"`
	*place.Spread
}

func (o *replayOptions) scorePlans(c *cli.Context) error {
	saved, err := place.ReadSaved(o.plan)
	if err != nil {
		return fault.Inputf("--plan: %w", err)
	}
	answer := cmp.Or(saved.Answer, new(place.Answer))
	instance, err := o.planInstance(c, answer)
	if err != nil {
		return fault.Input(err)
	}
	o.Deadline = max(answer.Deadline, 0)
	if c.IsSet("deadline") {
		o.Deadline = max(float64(o.deadline), math.SmallestNonzeroFloat64)
	}
	report := plansReport{FormatVersion: reportVersion, Deadline: o.Deadline}
	for i, schedule := range saved.Front {
		plan, err := place.NewPlan(instance, schedule)
		if err != nil {
			return fault.Inputf("%s: schedule %d does not fit %s and its platform: %w", o.plan, i+1, o.files[0], err)
		}
		spread, err := plan.Spread(c.Context, o.Trial)
		if err != nil {
			return cmp.Or(c.Err(), fault.Input(err))
		}
		report.Plans = append(report.Plans, scoredPlan{schedule.Objectives, spread})
		if i == 0 {
			noteOtherInputs(c, plan)
		}
	}
	if c.Bool("json") {
		return printJSON(report)
	}
	return report.print()
}

// planInstance reads the workflow as place did, under the plan's rules unless flags replace them.
func (o *replayOptions) planInstance(c *cli.Context, answer *place.Answer) (*workflow.Instance, error) {
	rules := workflow.Rules{Overhead: answer.Overhead}
	if billing := cmp.Or(o.billing, answer.Billing, "lease"); rules.Billing.Set(billing) != nil {
		return nil, fmt.Errorf("the billing is %.40q; it must be lease or busy", billing)
	}
	if cost := cmp.Or(o.cost, answer.CostKind, "money"); rules.Cost.Set(cost) != nil {
		return nil, fmt.Errorf("the kind of cost is %.40q; it must be money or energy", cost)
	}
	if c.IsSet("overhead") {
		rules.Overhead = float64(o.overhead)
	}
	platform, err := platformFlag(c, o.platform)
	if err != nil {
		return nil, err
	}
	options := importer.Options{Platform: platform, DAG: append(o.dags, "")[0], Partial: o.partial}
	input, err := loadWorkflow(o.files[0], options)
	if err != nil {
		return nil, err
	}
	var engine replay.Engine
	if o.byEngine {
		o.Engine = &engine
	}
	if c.IsSet("calibration") {
		engine, err = calibrationFlag(o.calibration)
		if err != nil {
			return nil, err
		}
		rules.Overhead = engine.Overhead
		noteLine(throttle(input.Workflow, engine))
	}
	return rules.NewInstance(input.Workflow)
}

// noteOtherInputs speaks up if a plan does not have its saved totals even without noise.
func noteOtherInputs(c *cli.Context, plan *place.Plan) {
	calm, err := plan.Spread(c.Context, place.Trial{Replays: 1})
	differ := func(a, b float64) bool { return !reaches(a, b) || !reaches(b, a) }
	if err == nil && (differ(calm.Time.Max, plan.Time) || differ(calm.Cost.Max, plan.Cost)) {
		notef("warning: without noise the first schedule takes %s and costs %s, but it was saved with %s and %s; "+
			"so the runtimes, the platform, --billing, --cost, --overhead or --calibration differ from those of place",
			significant(calm.Time.Max), significant(calm.Cost.Max), significant(plan.Time), significant(plan.Cost))
	}
}

func (r plansReport) print() error {
	fmt.Printf("%s with runtimes off by up to %s\n\n", replays(r.Plans[0].Spread, ""), percent(r.Plans[0].Noise))
	rows := [][]string{{"planned time", "median", "95%", "worst", "planned cost", "median", "95%", "worst"}}
	if r.Deadline > 0 {
		rows[0] = append(rows[0], "within "+strconv.FormatFloat(r.Deadline, 'g', 7, 64))
	}
	for _, p := range r.Plans {
		var row []string
		for _, v := range []float64{p.Planned.Time, p.Time.P50, p.Time.P95, p.Time.Max, p.Planned.Cost, p.Cost.P50, p.Cost.P95, p.Cost.Max} {
			row = append(row, significant(v))
		}
		if p.OnTime != nil {
			row = append(row, onTime(*p.OnTime))
		}
		rows = append(rows, row)
	}
	return printTable(os.Stdout, rows)
}
