package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/fleet"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/gen/importer"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/place"
	"github.com/ppotrain/ppotrain/replay"
	"github.com/ppotrain/ppotrain/solve"
)

// engineJob is a workflow that is planned for an engine.
type engineJob struct {
	*importer.Input
	uses []fleet.Use
	// observed is the plan that would be chosen with --requests observed, if that could save anything.
	observed *fleet.Point
}

// timetableFlags ask for the methods that make timetables.
var timetableFlags = []string{"methods", "dir", "episodes", "samples"}

// wantsEngine reports whether a workflow is to be planned for an engine, and not as a timetable.
func (o *placeOptions) wantsEngine(c *cli.Context, input *importer.Input) (bool, error) {
	reason := givenFleetFlag(c)
	switch {
	case c.IsSet("by-engine") && !o.byEngine && reason != "":
		return false, fmt.Errorf("--%s applies to a plan for an engine, and --by-engine=false asks for a timetable", reason)
	case c.IsSet("by-engine") && !o.byEngine:
		return false, nil
	case o.byEngine:
		reason = "by-engine"
	}
	isWorkflow := input.Shop == nil && input.Workflow != nil && !input.Workflow.IsShop()
	if !isWorkflow && reason != "" {
		return false, fmt.Errorf("--%s applies only to a workflow", reason)
	}
	exports := slices.Contains(o.exports, importer.Nextflow) || slices.Contains(o.exports, importer.Snakemake)
	asksForTimetable := slices.ContainsFunc(timetableFlags, c.IsSet) || c.IsSet("objectives")
	return isWorkflow && (reason != "" || exports || input.Engine != "" && !asksForTimetable), nil
}

// loadForEngine takes over a workflow if it is to be planned for an engine.
func (o *placeOptions) loadForEngine(c *cli.Context, input *importer.Input) (taken bool, err error) {
	taken, err = o.wantsEngine(c, input)
	if err == nil && taken {
		err = o.setEngineRules(c, input)
	}
	if err != nil || !taken {
		return false, fault.Input(err)
	}
	for _, name := range slices.Concat(timetableFlags, []string{"search-seconds"}) {
		if c.IsSet(name) {
			o.noteOnce("warning: --" + name + " has no effect on a plan for an engine; --by-engine=false gives the timetable")
		}
	}
	o.job = &engineJob{Input: input, uses: fleet.Uses(input.Workflow.Tasks)}
	o.solveFile = func(ctx context.Context, options place.Options) (*place.Result, error) {
		result, err := place.ForEngine(ctx, input.Workflow, o.rules.Rules, options)
		if err == nil {
			o.job.observed = o.tryObserved(ctx, options)
		}
		return result, cmp.Or(err, ctx.Err())
	}
	return true, nil
}

// setRules completes the rules with a timetable's own, the engine's constants and the limits.
func (o *placeOptions) setRules(timetable workflow.Rules) {
	own := place.RulesOf(timetable, o.engine)
	r := &o.rules
	r.Objectives = own.Objectives
	r.Partial = o.partial
	r.Billing = own.Billing
	r.CostKind = own.CostKind
	r.Overhead = own.Overhead
	r.Dispatch = own.Dispatch
	r.Store = own.Store
	r.Deadline = o.Deadline
	r.Confidence = o.Confidence
	r.Noise = o.Noise
	if o.Budget != nil {
		r.Budget = max(*o.Budget, tiny) // zero would be none
	}
}

// setEngineRules gives a plan for an engine its margin, and the overhead that the record shows, unless flags say otherwise.
func (o *placeOptions) setEngineRules(c *cli.Context, input *importer.Input) error {
	settings, err := o.EnvSettings(workflow.Name)
	if err != nil {
		return err
	}
	o.setRules(settings.(*workflow.Settings).Rules())
	if o.rules.Objectives == "time,energy" {
		o.rules.Objectives = ""
		o.rules.CostKind = "energy"
	}
	if o.rules.Objectives != "" {
		return errors.New("a plan for an engine has the objectives time,cost or time,energy; --by-engine=false gives a timetable")
	}
	if most, limited := o.Limits["energy"]; limited && o.rules.CostKind == "energy" {
		o.rules.Budget = max(most, tiny)
	}
	usual := fleet.DefaultRules()
	o.rules.Confidence = cmp.Or(o.Confidence, usual.Confidence)
	if !c.IsSet("noise") {
		o.rules.Noise = usual.Noise
	}
	if o.rules.Spot && input.Workflow.Offers == nil {
		o.noteOnce("--spot takes the platform's prices for those of spot machines")
	}
	if o.calibrated() || o.rules.Overhead > 0 {
		return nil
	}
	overhead, found := replay.Run{Workflow: input.Workflow, Starts: input.Starts}.Handover()
	o.rules.Overhead = overhead
	if found {
		notef("%s: the engine is taken to lose %s s on each task, as the record shows; --overhead or --calibration replaces that",
			o.file, significant(overhead))
	} else {
		o.noteOnce("the engine is taken to lose no time on a task; a real one does, so see --overhead and --calibration")
	}
	return nil
}

// tryObserved returns nil if there is nothing to cut, or no plan with what is left.
func (o *placeOptions) tryObserved(ctx context.Context, options place.Options) *fleet.Point {
	rules := o.rules.Rules
	if rules.Requests == fleet.Observed || !fleet.CanBeCut(o.job.uses) {
		return nil
	}
	rules.Requests = fleet.Observed
	problem, err := fleet.NewProblem(o.job.Workflow, rules)
	if err != nil {
		return nil
	}
	brief := options.ForFleet()
	brief.Brief = true
	brief.Progress = func(string) { options.Progress(solve.Progress{Method: "the search with observed requests"}) }
	result, err := problem.Search(ctx, brief)
	if err != nil {
		return nil
	}
	return result.Chosen
}

// chooseForEngine is choose for an engine's plans.
func (o *placeOptions) chooseForEngine(r *place.Result) (c choice, err error) {
	c = choice{Schedule: r.ScheduleOf(r.Fleet.Chosen), limited: o.given() || o.Weights != nil}
	switch {
	case o.pick > 0:
		c, err = o.picked(r)
	case o.Weights != nil && c.Point.Meets():
		meeting := place.Front(slices.DeleteFunc(r.Numbered(), func(s place.Schedule) bool { return !s.Point.Meets() }))
		c.Schedule = meeting[solve.Choose(meeting.Points(), r.Goal, r.Scale)]
	default:
		c.missed = o.missedByEngine(r.Fleet)
	}
	if err != nil {
		return c, err
	}
	plan, err := place.NewPlan(r.Workflow, c.Schedule)
	if err != nil {
		return c, err
	}
	c.answer = &answer{Answer: plan.Answer(), plan: plan}
	c.answer.Deadline = o.Deadline
	c.answer.Spread = c.Point.Spread
	c.answer.Recorded = &c.Point.Recorded
	c.answer.OneType = place.AlternativeOf(r.Fleet.OneType)
	c.answer.Observed = place.AlternativeOf(o.job.observed)
	if hasUse(o.job.uses) {
		c.answer.Requests = o.job.uses
	}
	if o.rules.Scale > 1 {
		c.answer.Shared = fleet.FindSamples(o.job.Workflow).Shared
	}
	return c, nil
}

func hasUse(uses []fleet.Use) bool {
	return slices.ContainsFunc(uses, func(u fleet.Use) bool { return u.Used != gen.Resources{} })
}
