package gen

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
)

// routesFunc draws the routes and durations of one kind of shop.
type routesFunc func(rng *rand.Rand, operations, machines int) *Workflow

// shopDraft is a job shop being drawn.
type shopDraft struct {
	Workflow
	jobs int
}

func newShop(machines int) *shopDraft {
	s := new(shopDraft)
	for m := range machines {
		s.Devices = append(s.Devices, ShopDevice(strconv.Itoa(m)))
	}
	return s
}

// refused returns a row of the table in which no machine can run the operation.
func (s *shopDraft) refused() []float64 { return slices.Repeat([]float64{Forbidden}, len(s.Devices)) }

// addJob appends a chain of operations, each given by its row of the table.
func (s *shopDraft) addJob(length int, row func(operation int) []float64) {
	for operation := range length {
		task := int32(len(s.Tasks))
		durations := row(operation)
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
func drawJobShop(rng *rand.Rand, tasks, machines int) *Workflow {
	s := newShop(machines)
	for len(s.Tasks) < tasks {
		route := rng.Perm(machines)
		s.addJob(min(machines, tasks-len(s.Tasks)), func(operation int) []float64 {
			return s.only(route[operation], between(rng, 1, 99))
		})
	}
	return &s.Workflow
}

// drawFlexibleShop gives each operation a few machines, with a duration on each. Some machines are in more demand
// than others, and in half the shops the operations come from a small catalogue.
func drawFlexibleShop(rng *rand.Rand, tasks, machines int) *Workflow {
	s := newShop(machines)
	choices := between(rng, min(2, machines), min(6, machines))
	longest := between(rng, 6, 20)
	shortest := between(rng, 1, max(longest*rng.IntN(2)/2, 1))
	skew := rng.Float64()
	demand := make([]float64, machines)
	for m := range demand {
		demand[m] = logNormal(rng, skew)
	}
	draw := func(int) []float64 {
		// The machines that win a race of exponential clocks are a weighted sample without repeats.
		row := s.refused()
		clocks := make([]float64, machines)
		for m := range clocks {
			clocks[m] = rng.ExpFloat64() / demand[m]
		}
		for range between(rng, 1, choices) {
			m := slices.Index(clocks, slices.Min(clocks))
			row[m] = float64(between(rng, shortest, longest))
			clocks[m] = math.Inf(1)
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

// only returns a row of the table in which one machine can run the operation.
func (s *shopDraft) only(machine, seconds int) []float64 {
	row := s.refused()
	row[machine] = float64(seconds)
	return row
}

// drawSeconds returns a source of durations up to 99 s. In half the shops the shortest is up to 50 s, and not 1.
func drawSeconds(rng *rand.Rand) func() int {
	shortest := between(rng, 1, 50*rng.IntN(2))
	return func() int { return between(rng, shortest, 99) }
}

// drawStagedShop divides the machines into stages. A job visits all of one stage, in a random order, before the next.
// Three shops in four have two stages, and the others up to one for each machine, which is a flow shop.
func drawStagedShop(rng *rand.Rand, tasks, machines int) *Workflow {
	s := newShop(machines)
	stages := 2
	seconds := drawSeconds(rng)
	if rng.IntN(4) == 0 {
		stages = between(rng, 3, machines)
	}
	for len(s.Tasks) < tasks {
		route := rng.Perm(machines)
		slices.SortStableFunc(route, func(a, b int) int { return a*stages/machines - b*stages/machines })
		s.addJob(min(machines, tasks-len(s.Tasks)), func(operation int) []float64 {
			return s.only(route[operation], seconds())
		})
	}
	return &s.Workflow
}

// drawBottleneckShop has slow machines and heavy jobs. Its routes are from half to twice as long as there are machines,
// so they skip some and come back to others.
func drawBottleneckShop(rng *rand.Rand, tasks, machines int) *Workflow {
	s := newShop(machines)
	seconds := drawSeconds(rng)
	slowness := make([]float64, machines)
	machineSpread, jobSpread := 0.3*rng.Float64(), 0.4*rng.Float64()
	for m := range slowness {
		slowness[m] = logNormal(rng, machineSpread)
	}
	for length := max(int(float64(machines)*logUniform(rng, 0.5, 2)), 1); len(s.Tasks) < tasks; {
		route := slices.Concat(rng.Perm(machines), rng.Perm(machines))
		weight := logNormal(rng, jobSpread)
		s.addJob(min(between(rng, length-length/4, length), tasks-len(s.Tasks)), func(operation int) []float64 {
			machine := route[operation]
			return s.only(machine, 1+int(float64(seconds())*weight*slowness[machine]))
		})
	}
	return &s.Workflow
}

// drawParallelShop is a job shop in which an operation may also run on other machines, on average on up to three. In
// half the shops it takes as long on each, and in the others up to half as long again.
func drawParallelShop(rng *rand.Rand, tasks, machines int) *Workflow {
	w := drawJobShop(rng, tasks, machines)
	chance, spread := logUniform(rng, 0.1, 3)/float64(machines), 0.5*float64(rng.IntN(2))
	for t := range w.Tasks {
		row, own := w.Durations[t*machines:][:machines], w.Tasks[t].Work
		for m := range row {
			if row[m] == Forbidden && rng.Float64() < chance {
				row[m] = math.Round(own * (1 + spread*rng.Float64()))
			}
		}
		w.Tasks[t].Work = slices.Max(row)
	}
	return w
}

// drawFactory has many short jobs. Its machines have speeds, and each operation can run on a few of them, for about its
// work over the speed.
func drawFactory(rng *rand.Rand, tasks, machines int) *Workflow {
	s := newShop(machines)
	speeds := make([]float64, machines)
	speedSpread := 0.1 + 0.25*rng.Float64()
	for m := range speeds {
		speeds[m] = logNormal(rng, speedSpread)
	}
	length := between(rng, 4, 9)
	choices := min(between(rng, 2, 5), machines)
	least := between(rng, 2, 8)
	noise := 0.1 + 0.2*rng.Float64()
	for len(s.Tasks) < tasks {
		s.addJob(min(between(rng, length-length/3, length+length/3), tasks-len(s.Tasks)), func(int) []float64 {
			row := s.refused()
			work := float64(between(rng, least, 25))
			for _, m := range rng.Perm(machines)[:between(rng, 1, choices)] {
				row[m] = max(math.Round(work/speeds[m]*uniform(rng, 1-noise, 1+noise)), 1)
			}
			return row
		})
	}
	return &s.Workflow
}

// drawVersatileShop lets an operation run on any number of the machines, for about the same time on each.
func drawVersatileShop(rng *rand.Rand, tasks, machines int) *Workflow {
	s := newShop(machines)
	length := between(rng, 5, 12)
	longest := between(rng, 12, 40)
	noise := uniform(rng, 0.1, 0.4)
	for len(s.Tasks) < tasks {
		s.addJob(min(between(rng, length-length/4, length+length/4), tasks-len(s.Tasks)), func(int) []float64 {
			row := s.refused()
			work := float64(between(rng, 1, longest))
			for _, m := range rng.Perm(machines)[:between(rng, 1, machines)] {
				row[m] = max(math.Round(work*uniform(rng, 1-noise, 1+noise)), 1)
			}
			return row
		})
	}
	return &s.Workflow
}
