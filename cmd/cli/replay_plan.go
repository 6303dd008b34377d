package cli

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"math"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/gen/importer"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/place"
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
	flags.Var((*share)(&o.Noise), "noise", noiseUsage+" (default: the plan's)")
	flags.BoolVar(&o.byEngine, "by-engine", false, "score an engine's runs on a timetable's machines and routes")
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
		if name := firstGiven(c, declare("", o), "threads"); name != "" {
			return fmt.Errorf("--%s applies to a saved plan; give the file that place wrote with --plan", name)
		}
	case c.NArg() != 1 || c.IsSet("fit"):
		return errors.New("--plan takes the one workflow that it was made for, and no --fit")
	case c.IsSet("overhead") && c.IsSet("calibration"):
		return errors.New("a calibration has its own overhead; give --overhead or --calibration, not both")
	case c.IsSet("requests"):
		return errors.New("a saved plan has its own requests; --requests applies to place")
	}
	return nil
}

// scorer replays saved schedules on one workflow.
type scorer struct {
	*replayOptions
	rules    place.Rules
	workflow *gen.Workflow
	instance *workflow.Instance // nil until a timetable needs it
}

func (o *replayOptions) scorePlans(c *cli.Context) error {
	saved, err := place.ReadSaved(o.plan)
	if err != nil {
		return fault.Inputf("--plan: %w", err)
	}
	s := scorer{replayOptions: o}
	if err := s.setRules(c, saved); err != nil {
		return fault.Input(err)
	}
	if err := s.load(c, saved); err != nil {
		return fault.Input(err)
	}
	report := plansReport{FormatVersion: reportVersion, Deadline: s.rules.Deadline}
	for i, schedule := range saved.Front {
		spread, err := s.score(c, schedule, i == 0)
		if err != nil {
			return cmp.Or(c.Err(), fault.Inputf("%s: schedule %d does not fit %s and its platform: %w", o.plan, i+1, o.files[0], err))
		}
		report.Plans = append(report.Plans, scoredPlan{schedule.Objectives, spread})
	}
	if c.Bool("json") {
		return printJSON(report)
	}
	return report.print()
}

// setRules takes the plan's rules, unless flags replace them.
func (s *scorer) setRules(c *cli.Context, saved place.Saved) error {
	r := &s.rules
	*r = saved.RulesOrAnswer()
	r.Billing = cmp.Or(s.billing, r.Billing)
	r.CostKind = cmp.Or(s.cost, r.CostKind)
	if c.IsSet("overhead") {
		r.Overhead = float64(s.overhead)
	}
	if c.IsSet("calibration") {
		engine, err := calibrationFlag(s.calibration)
		if err != nil {
			return err
		}
		r.Overhead = engine.Overhead
		r.Dispatch = engine.Dispatch
		r.Store = engine.Bandwidth
	}
	if c.IsSet("deadline") {
		r.Deadline = max(float64(s.deadline), math.SmallestNonzeroFloat64)
	}
	if c.IsSet("noise") {
		r.Noise = s.Noise
	}
	s.Noise, s.Deadline = r.Noise, r.Deadline
	forEngine := saved.Front[0].Fleet != nil
	flag := givenFleetFlag(c)
	switch {
	case !c.IsSet("by-engine"):
		s.byEngine = flag != "" || saved.Answer != nil && saved.Answer.Spread != nil && saved.Answer.Spread.OnEngine
	case !s.byEngine && (forEngine || flag != ""):
		return errors.New("--by-engine=false scores a timetable, but this is an engine's run")
	}
	const mostReplays = 1_000_000
	return cmp.Or(applyFleet(c, &r.Rules), setting.Within("replays", s.Replays, 0, mostReplays))
}

// load reads the workflow as place did.
func (s *scorer) load(c *cli.Context, saved place.Saved) error {
	selection := selectionOf(s.rules.Rules)
	selection.WholeMemory = saved.Rules == nil
	platform, err := platformFlag(c, s.platform, selection)
	if err != nil {
		return err
	}
	options := importer.Options{Platform: platform, Partial: s.partial || s.rules.Partial}
	if len(s.dags) > 0 {
		options.DAG = s.dags[0]
	}
	input, err := loadWorkflow(s.files[0], resizing(options, s.rules.Rules))
	if err != nil {
		return err
	}
	s.workflow = input.Workflow
	if s.workflow.Offers != nil {
		place.AddDevices(s.workflow, platform, saved.Front)
	}
	return nil
}

func (s *scorer) score(c *cli.Context, schedule place.Schedule, first bool) (*place.Spread, error) {
	if schedule.Fleet != nil {
		if c.IsSet("renting") || c.IsSet("executor") {
			schedule.Fleet.Renting = s.rules.Way()
		}
		point, err := schedule.Fleet.On(c.Context, s.workflow, s.rules.Rules, s.Trial)
		if err != nil {
			return nil, err
		}
		return point.Spread, nil
	}
	plan, err := s.timetable(schedule)
	if err != nil {
		return nil, err
	}
	if first {
		noteOtherInputs(c, plan)
	}
	if !s.byEngine {
		return plan.Spread(c.Context, s.Trial)
	}
	point, err := plan.ReplayOnEngine(c.Context, s.rules.Rules, s.Trial)
	if err != nil {
		return nil, err
	}
	return point.Spread, nil
}

func (s *scorer) timetable(schedule place.Schedule) (*place.Plan, error) {
	if s.instance == nil {
		rules, err := s.rules.Timetable()
		if err != nil {
			return nil, err
		}
		rules.Criteria = s.rules.Objectives
		throttle(s.workflow, s.rules.Engine())
		s.instance, err = rules.NewInstance(s.workflow)
		if err != nil {
			return nil, err
		}
	}
	return place.NewPlan(s.instance, schedule)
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
