package place

import (
	"cmp"
	"errors"
	"slices"

	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/gen"
)

// Plan is a workflow's schedule as someone must act on it: what to rent, and what to run where.
type Plan struct {
	Schedule
	Workflow *gen.Workflow
	Rules    workflow.Rules

	timetable *workflow.Schedule // nil if it is an engine's run
	rentals   []Rental
	critical  []int32
}

// NewPlan takes a [Result]'s Workflow, and one of its schedules. It also takes a schedule that was made with other
// runtimes, if its devices and its order still fit.
func NewPlan(instance *workflow.Instance, s Schedule) (*Plan, error) {
	if s.Point != nil {
		return enginePlan(instance, s), nil
	}
	if s.Fleet != nil {
		return nil, errors.New("the schedule is a saved plan for an engine; replay it with its Fleet's On")
	}
	timetable, err := instance.NewSchedule(s.Tasks)
	if err != nil {
		return nil, err
	}
	return planOf(instance.Workflow(), instance.Rules(), timetable, s), nil
}

// planOf gives a schedule the tasks of a timetable.
func planOf(w *gen.Workflow, rules workflow.Rules, timetable *workflow.Schedule, s Schedule) *Plan {
	p := &Plan{Schedule: s, Workflow: w, Rules: rules, timetable: timetable, critical: timetable.CriticalPath()}
	p.Tasks = timetable.Assignments()
	tasks := make([]int, len(w.Devices))
	for _, device := range timetable.Devices {
		tasks[device]++
	}
	for _, r := range rules.Bill(w, timetable.Devices, timetable.Slots) {
		d := w.Devices[r.Device]
		p.rentals = append(p.rentals, Rental{d.Name, d.Kind(), r.Start, r.End, r.Price, r.Energy, tasks[r.Device], d})
	}
	return p
}

// Rental is one machine's line of the bill.
type Rental struct {
	Device string `json:"device"`
	Kind   string `json:"kind"`
	// Start is when it must begin to boot, and End is when its billed time is over. Under busy billing they are its
	// first task's start and its last task's finish.
	Start float64 `json:"start"`
	End   float64 `json:"end"`
	Price float64 `json:"price"`
	// Energy is in watt-hours. It is zero unless the platform gives the machine's power.
	Energy float64    `json:"energy_wh,omitempty"`
	Tasks  int        `json:"tasks"`
	Spec   gen.Device `json:"-"`
}

// Rentals returns the machines that the plan uses, in the platform's order. An engine may rent one several times.
func (p *Plan) Rentals() []Rental { return slices.Clone(p.rentals) }

// kinds returns that of each device that the plan uses.
func (p *Plan) kinds() map[string]string {
	kinds := map[string]string{}
	for _, r := range p.rentals {
		kinds[r.Device] = r.Kind
	}
	return kinds
}

// Route says where a group of tasks runs.
type Route struct {
	Group string  `json:"group"`
	Kinds []Share `json:"kinds"` // the one with the most tasks first
}

// Share is how many of a group's tasks run on a kind of machine.
type Share struct {
	Kind  string `json:"kind"`
	Tasks int    `json:"tasks"`
}

// Routes returns one for each group, in the workflow's order.
func (p *Plan) Routes() (routes []Route) {
	indices := map[string]int{}
	kinds := p.kinds()
	for t, task := range p.Workflow.Tasks {
		group := task.GroupName()
		kind := kinds[p.Tasks[t].Device]
		if _, seen := indices[group]; !seen {
			indices[group] = len(routes)
			routes = append(routes, Route{Group: group})
		}
		route := &routes[indices[group]]
		if i := slices.IndexFunc(route.Kinds, func(s Share) bool { return s.Kind == kind }); i >= 0 {
			route.Kinds[i].Tasks++
		} else {
			route.Kinds = append(route.Kinds, Share{kind, 1})
		}
	}
	for _, route := range routes {
		slices.SortStableFunc(route.Kinds, func(a, b Share) int { return cmp.Compare(b.Tasks, a.Tasks) })
	}
	return routes
}

// CriticalPath returns the IDs of tasks from the plan's beginning to its end, of which each waits for the one before
// it: for its output, or for the room that it holds.
func (p *Plan) CriticalPath() (ids []string) {
	for _, task := range p.critical {
		ids = append(ids, p.Tasks[task].ID)
	}
	return ids
}
