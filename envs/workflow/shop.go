package workflow

import (
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/shop"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/fault"
)

// This file maps --features shop onto package shop. A workflow that is a job shop, with its tasks job after job, has
// the same nodes and options there, so episodes and walks are that package's and their solutions hold for both.

// shopProblem is what --features shop stands for.
var shopProblem = sync.OnceValue(func() envs.Problem {
	settings := shop.DefaultSettings()
	settings.Objectives = "makespan"
	settings.Features = Shop.String()
	problem, err := settings.Problem()
	if err != nil {
		panic(err)
	}
	return problem
})

var errNoShop = fault.Inputf("--features shop, and a policy that was trained with it, are for job shops alone, " +
	"and this is a workflow; to train on shops, give --env shop")

// findShop sets the instance's counterpart in package shop, if it has one.
func (in *Instance) findShop() error {
	if !in.shop || !listsJobAfterJob(in.data) {
		return nil
	}
	w := *in.data
	w.Durations = make([]float64, len(in.durations))
	for t := range w.Tasks {
		for d := range w.Devices {
			at := t*len(w.Devices) + d
			w.Durations[at] = gen.Forbidden
			if in.canRun(int32(t), int32(d)) {
				w.Durations[at] = in.durations[at] // with the overhead
			}
		}
	}
	data, err := gen.ShopOf(&w)
	if err != nil {
		return err
	}
	posed, err := shop.NewInstance(data, "makespan")
	if err != nil {
		return err
	}
	in.asShop, err = posed.Describe().InView(Shop.String())
	return err
}

func listsJobAfterJob(w *gen.Workflow) bool {
	for _, d := range w.Dependencies {
		if d.Child != d.Parent+1 {
			return false
		}
	}
	return true
}

// describeShop replaces the parts of a description that package shop does better.
func (in *Instance) describeShop(d *envs.Description) {
	own := envs.Describe(in.asShop)
	d.Builtin = "jobshop"
	d.Effort = own.Effort
	d.Walker = func() envs.Walker { return &shopWalker{own.Walker(), in, in.Decoder()} }
	if in.features == Shop {
		d.Guide = own.Guide
	}
}

// shopWalker allows for the one difference in the rules: a workflow's timetable moves a task into a gap that it fits.
type shopWalker struct {
	envs.Walker
	instance *Instance
	decode   func(*envs.Solution)
}

func (w *shopWalker) Begin(start envs.Solution, _ envs.Goal, scale envs.Objectives, rng *rand.Rand) int {
	start.Order = w.instance.byStart(start)
	return w.Walker.Begin(start, envs.Only(0), scale, rng)
}

func (w *shopWalker) Solution() envs.Solution {
	solution := w.Walker.Solution()
	w.decode(&solution)
	return solution
}

// byStart returns a solution's tasks in the order in which they run. Parents still come first.
func (in *Instance) byStart(s envs.Solution) []int32 {
	table := in.newTimetable()
	slots := make([]envs.Slot, in.Tasks())
	for _, task := range s.Order {
		slots[task] = table.Place(task, s.Choices[task])
	}
	order := slices.Clone(s.Order)
	sortByStart(order, slots)
	return order
}
