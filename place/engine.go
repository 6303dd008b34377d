package place

import (
	"context"
	"errors"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/fleet"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/replay"
	"github.com/ppotrain/ppotrain/solve"
)

// The methods of an engine's plans. No policy has a part in them.
const (
	oneTypeMethod = "one-type"
	fleetMethod   = "fleet+search"
)

// ForEngine plans a run of Nextflow or Snakemake, as package fleet does. Each schedule is the engine's typical run under
// one plan. Of the options it takes the seed, the threads, the moves, the weights and the progress.
func ForEngine(ctx context.Context, w *gen.Workflow, rules fleet.Rules, options Options) (*Result, error) {
	problem, err := fleet.NewProblem(w, rules)
	if err != nil {
		return nil, fault.Input(err)
	}
	r := new(Result)
	billing, _ := rules.Timetable() // it has been checked
	r.Workflow, err = billing.NewInstance(problem.Workflow)
	if err != nil {
		return nil, fault.Input(err)
	}
	r.Objectives = billing.Objectives()
	r.Scale = r.Workflow.Scale()
	r.Goal, err = options.goal(r.Objectives)
	if err != nil {
		return nil, fault.Input(err)
	}
	r.Fleet, err = problem.Search(ctx, options.ForFleet())
	if r.Fleet == nil && ctx.Err() == nil {
		return nil, fault.Input(err)
	}
	if r.Fleet == nil {
		return nil, err
	}
	for _, point := range r.Fleet.Front {
		r.Front = append(r.Front, r.ScheduleOf(point))
	}
	r.Efforts = []solve.Effort{{Method: fleetMethod, Points: r.Front.Points()}}
	if r.Fleet.OneType != nil {
		r.Efforts = append(r.Efforts, solve.Effort{Method: oneTypeMethod, Points: []envs.Objectives{r.Fleet.OneType.Objectives}})
	}
	return r, err
}

// ForFleet returns those of the options that a search for an engine's plans has too.
func (o Options) ForFleet() fleet.Options {
	const usualMoves = 7000
	options := fleet.Options{Seed: o.Seed, Threads: o.Threads, Effort: 1}
	if o.Moves != solve.Auto {
		options.Effort = float64(o.Moves) / usualMoves
	}
	if o.Progress != nil {
		options.Progress = func(stage string) { o.Progress(solve.Progress{Method: stage}) }
	}
	return options
}

// ScheduleOf returns one of the points of [Result.Fleet] as a schedule.
func (r *Result) ScheduleOf(point *fleet.Point) Schedule {
	s := Schedule{
		Objectives: point.Objectives, Named: r.Objectives.Map(point.Objectives), Method: fleetMethod,
		Fleet: point.Spec, Tasks: point.Tasks, Point: point,
	}
	if point.Spec.Renting == replay.Throughout && len(point.Spec.Pools) == 1 {
		s.Method = oneTypeMethod
	}
	return s
}

// Numbered returns the schedules that a user may pick by number: the front and, of an engine's plans, also the chosen
// one and the fleet of one type.
func (r *Result) Numbered() (all []Schedule) {
	if r.Fleet == nil {
		return r.Front
	}
	for _, point := range r.Fleet.Points() {
		all = append(all, r.ScheduleOf(point))
	}
	return all
}

func enginePlan(instance *workflow.Instance, s Schedule) *Plan {
	p := &Plan{Schedule: s, Workflow: s.Point.Workflow, Rules: instance.Rules(), critical: s.Point.CriticalPath}
	for _, l := range s.Point.Leases {
		p.rentals = append(p.rentals, Rental{l.Machine.Name, l.Kind, l.Start, l.End, l.Price, l.Energy, l.Tasks, l.Machine})
	}
	return p
}

// ToFleet returns what an engine is told: a plan for one as it is, and of a timetable the machines and the routes.
func (p *Plan) ToFleet(rules fleet.Rules) *fleet.Spec {
	if p.Fleet != nil {
		return p.Fleet
	}
	return fleet.FromTimetable(p.Workflow, p.Tasks, rules)
}

// ReplayOnEngine replays an engine's runs on a timetable's machines and routes.
func (p *Plan) ReplayOnEngine(ctx context.Context, rules fleet.Rules, t Trial) (*fleet.Point, error) {
	if p.timetable == nil {
		return nil, errors.New("the plan is an engine's already")
	}
	w := *p.Workflow
	w.Offers = nil // the timetable has chosen among them
	return p.ToFleet(rules).On(ctx, &w, rules, t)
}

// EngineRun is what an engine would make of a timetable's machines and routes.
type EngineRun struct {
	// Objectives are those under an autoscaler with the usual idle time.
	envs.Objectives
	// Throughout is the cost if all the machines are rented from the beginning to the end.
	Throughout float64 `json:"cost_throughout"`
}

// OnEngine predicts a run by an engine that is given a timetable's machines and routes, and not its times. The plan's
// overhead takes the place of the engine's.
func (p *Plan) OnEngine(engine replay.Engine) (EngineRun, error) {
	rules := RulesOf(p.Rules, engine).Rules
	rules.Noise = 0
	if p.Rules.Criteria == "time,energy" {
		rules.CostKind = "energy"
	}
	rented := func(way replay.Renting) (*fleet.Point, error) {
		rules.Renting = way
		return p.ReplayOnEngine(context.Background(), rules, Trial{Threads: 1})
	}
	autoscaled, err := rented(replay.Autoscale)
	if err != nil {
		return EngineRun{}, err
	}
	throughout, err := rented(replay.Throughout)
	if err != nil {
		return EngineRun{}, err
	}
	return EngineRun{autoscaled.Objectives, throughout.Cost}, nil
}
