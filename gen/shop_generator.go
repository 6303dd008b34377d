package gen

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/ppotrain/ppotrain/gen/internal/dag"
)

// shop is a job shop being drawn.
type shop struct {
	Workflow
	jobs int
}

func newShop(machines int) *shop {
	s := new(shop)
	for m := range machines {
		s.Devices = append(s.Devices, dag.Machine(strconv.Itoa(m)))
	}
	return s
}

// refused returns a row of the table in which no machine can run the operation.
func (s *shop) refused() []float64 { return slices.Repeat([]float64{Forbidden}, len(s.Devices)) }

// addJob appends a chain of operations, each given by its row of the table.
func (s *shop) addJob(length int, row func(operation int) []float64) {
	for operation := range length {
		task, durations := int32(len(s.Tasks)), row(operation)
		if operation > 0 {
			s.Dependencies = append(s.Dependencies, Dependency{Parent: task - 1, Child: task})
		}
		s.Tasks = append(s.Tasks, Task{ID: strconv.Itoa(s.jobs) + "." + strconv.Itoa(operation), Work: slices.Max(durations)})
		s.Durations = append(s.Durations, durations...)
	}
	s.jobs++
}

// drawJobShop lets each job visit every machine once, in a random order, for 1 to 99 seconds. The last job is cut
// short to give the number of tasks.
func drawJobShop(_ *WorkflowGenerator, rng *rand.Rand, tasks, machines int) *Workflow {
	s := newShop(machines)
	for len(s.Tasks) < tasks {
		route := rng.Perm(machines)
		s.addJob(min(machines, tasks-len(s.Tasks)), func(operation int) []float64 {
			row := s.refused()
			row[route[operation]] = float64(between(rng, 1, 99))
			return row
		})
	}
	return &s.Workflow
}

// drawFlexibleShop gives each operation a few machines, with a duration on each. Some machines are in more demand
// than others, and in half the shops the operations come from a small catalogue.
func drawFlexibleShop(_ *WorkflowGenerator, rng *rand.Rand, tasks, machines int) *Workflow {
	s := newShop(machines)
	choices, longest := between(rng, min(2, machines), min(6, machines)), between(rng, 6, 20)
	shortest, skew := between(rng, 1, max(longest*rng.IntN(2)/2, 1)), rng.Float64()
	demand := make([]float64, machines)
	for m := range demand {
		demand[m] = logNormal(rng, skew)
	}
	draw := func(int) []float64 {
		// The machines that win a race of exponential clocks are a weighted sample without repeats.
		row, clocks := s.refused(), make([]float64, machines)
		for m := range clocks {
			clocks[m] = rng.ExpFloat64() / demand[m]
		}
		for range between(rng, 1, choices) {
			m := slices.Index(clocks, slices.Min(clocks))
			row[m], clocks[m] = float64(between(rng, shortest, longest)), math.Inf(1)
		}
		return row
	}
	operation := draw
	if rng.IntN(2) == 0 {
		catalogue := make([][]float64, between(rng, 8, 30))
		for i := range catalogue {
			catalogue[i] = draw(0)
		}
		operation = func(int) []float64 { return catalogue[rng.IntN(len(catalogue))] }
	}
	length := max(tasks/between(rng, 8, 22), 2)
	for len(s.Tasks) < tasks {
		s.addJob(min(between(rng, length-length/4, length+length/4), tasks-len(s.Tasks)), operation)
	}
	return &s.Workflow
}
