package place

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/placement"
	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/validate"
)

// Result is a front, and how it was found.
type Result struct {
	Front Front
	// Devices names every device, used or not.
	Devices []string
	// Efforts has an entry for each method that ran.
	Efforts []Effort
	// Greedy and Sampled count the policy's episodes.
	Greedy, Sampled int
}

// Effort is what one method found on its own.
type Effort struct {
	Method  string
	Points  []envs.Objectives // its own front
	Seconds float64
}

// Workflow schedules a workflow or a job shop.
func Workflow(ctx context.Context, w *gen.Workflow, options Options) (*Result, error) {
	source, err := options.source()
	if err != nil {
		return nil, fault.Input(err)
	}
	return source.workflow(ctx, w)
}

// Placement places an instance of the fog problem, for which the policy needs [Options.Dir]. Its time is a sum over
// tasks, so they are laid end to end.
func Placement(ctx context.Context, data gen.Placement, options Options) (*Result, error) {
	source, err := options.source()
	if err != nil {
		return nil, fault.Input(err)
	}
	return source.placement(ctx, data)
}

// Dataset schedules one instance of an npz dataset of either kind, counted from 0.
func Dataset(ctx context.Context, path string, index int, options Options) (*Result, error) {
	env, err := gen.DatasetEnv(path)
	if err != nil {
		return nil, fault.Input(err)
	}
	if env == workflow.Name {
		w, err := pick(gen.ReadWorkflows, path, index)
		if err != nil {
			return nil, err
		}
		return Workflow(ctx, w, options)
	}
	data, err := pick(gen.ReadPlacements, path, index)
	if err != nil {
		return nil, err
	}
	return Placement(ctx, data, options)
}

func pick[T gen.Placement | *gen.Workflow](read func(string) ([]T, error), path string, index int) (instance T, err error) {
	all, err := read(path)
	if err != nil {
		return instance, fault.Input(err)
	}
	if index < 0 || index >= len(all) {
		return instance, fault.Inputf("--instance is %d, but %s has the instances 0 to %d", index, path, len(all)-1)
	}
	return all[index], nil
}

// subject is an instance, with what it takes to solve it and to write its schedules down.
type subject struct {
	instance       envs.Instance
	env            string
	shop           bool
	rules          []string // the default heuristics
	tasks, devices []string
	slots          func(envs.Solution) []envs.Slot // by task
}

// maxMOHEFT bounds the tasks for which MOHEFT is a default, since its time grows with their square.
const maxMOHEFT = 20_000

func (s *source) workflow(ctx context.Context, w *gen.Workflow) (*Result, error) {
	billing := workflow.Lease
	if own, ok := s.trained.(*workflow.Settings); ok {
		billing = own.Billing
	}
	if s.Billing != "" {
		if err := billing.Set(s.Billing); err != nil {
			return nil, fault.Inputf("--billing %q: %w", s.Billing, err)
		}
	}
	instance, err := workflow.NewInstance(w, billing)
	if err != nil {
		return nil, fault.Input(err)
	}
	sub := subject{instance: instance, env: workflow.Name, shop: w.IsShop(), rules: []string{"heft", "single"}}
	if sub.shop {
		sub.rules = []string{"heft", "spt", "mwkr", "mopnr"}
	} else if len(w.Tasks) <= maxMOHEFT {
		sub.rules = append(sub.rules, "moheft")
	}
	for _, t := range w.Tasks {
		sub.tasks = append(sub.tasks, t.ID)
	}
	for _, d := range w.Devices {
		sub.devices = append(sub.devices, d.Name)
	}
	sub.slots = func(solution envs.Solution) []envs.Slot {
		table, slots := instance.NewTimetable(), make([]envs.Slot, len(w.Tasks))
		for _, task := range solution.Order {
			slots[task] = table.Place(task, solution.Choices[task])
		}
		return slots
	}
	return s.solve(ctx, sub)
}

func (s *source) placement(ctx context.Context, data gen.Placement) (*Result, error) {
	capacity := 0
	if own, ok := s.trained.(*placement.Settings); ok {
		capacity = own.Capacity
	}
	if s.Billing != "" {
		return nil, fault.Inputf("--billing does not apply to a placement instance")
	}
	instance, err := placement.NewInstance(data, capacity)
	if err != nil {
		return nil, fault.Input(err)
	}
	indices := func(count int) (names []string) {
		for i := range count {
			names = append(names, strconv.Itoa(i))
		}
		return names
	}
	return s.solve(ctx, subject{
		instance: instance, env: placement.Name, rules: []string{"single", "greedy"}, tasks: indices(len(data.Work)), devices: indices(len(data.Devices)),
		slots: func(solution envs.Solution) (slots []envs.Slot) {
			now := 0.0
			for task := range int32(len(data.Work)) {
				slots = append(slots, envs.Slot{Start: now, Finish: now + instance.TaskTime(solution.Choices, task)})
				now = slots[task].Finish
			}
			return slots
		},
	})
}

// episodes is the default number of greedy episodes, and of sampled ones. It falls as the instance grows, so that
// the time grows only with the square root of its size.
func (sub *subject) episodes() int {
	const forOne, fewest, most, usualDevices = 9000, 11, 2000, 12
	size := float64(len(sub.tasks))
	if sub.env == workflow.Name {
		size *= max(float64(len(sub.devices))/usualDevices, 1)
	}
	return min(max(int(forOne/math.Sqrt(size)), fewest), most)
}

// found is a solution and the method that found it.
type found struct {
	envs.Solution
	method string
}

// merge keeps the non-dominated solutions. Where several are equal, the first gets the credit.
func (sub *subject) merge(all []found) (front Front, err error) {
	points := make([]envs.Objectives, len(all))
	for i, f := range all {
		points[i] = validate.Rounded(f.Objectives)
	}
	for _, point := range validate.NonDominated(points) {
		f := all[slices.Index(points, point)]
		if len(f.Choices) != len(sub.tasks) {
			return nil, fmt.Errorf("method %s placed %d of the %d tasks", f.method, len(f.Choices), len(sub.tasks))
		}
		schedule := Schedule{Objectives: f.Objectives, Method: f.method, Tasks: make([]Assignment, len(sub.tasks))}
		for task, slot := range sub.slots(f.Solution) {
			schedule.Tasks[task] = Assignment{sub.tasks[task], sub.devices[f.Choices[task]], slot.Start, slot.Finish}
		}
		front = append(front, schedule)
	}
	return front, nil
}
