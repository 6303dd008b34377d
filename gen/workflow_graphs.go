package gen

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
)

// graphBuilder is a workflow being drawn, a stage at a time. The tasks of a stage run the same program, so they are more
// alike in work and output than those of different stages.
type graphBuilder struct {
	rng       *rand.Rand
	remaining int // tasks still to add
	w         Workflow
	outputs   []float64 // of each task, in arbitrary units
	stages    [][]int32
	// The deviations of the logarithm of work, between stages and within one.
	across, within float64
}

// staged completes a graph with a platform, and with data sizes that give a ratio of transfer to work.
func staged(shape func(*graphBuilder)) drawFunc {
	return func(g *WorkflowGenerator, rng *rand.Rand, tasks, devices int) *Workflow {
		s := &graphBuilder{rng: rng, remaining: tasks, across: 0.2 + 1.8*rng.Float64(), within: logUniform(rng, 0.05, 1.5)}
		for s.remaining > 0 {
			shape(s)
		}
		w := &s.w
		var kinds []int
		if g.Machines > 0 && rng.Float64() < g.Machines {
			w.Devices, kinds = drawMachines(rng, devices)
			w.Links = drawLinks(rng, w.Devices, kinds)
			s.drawRequests()
		} else {
			w.Devices, kinds = drawPlatform(rng, devices)
		}

		var work, output, secondsPerWork, secondsPerByte float64
		for _, t := range w.Tasks {
			work += t.Work / float64(tasks)
		}
		for _, d := range w.Dependencies {
			output += d.Bytes / float64(len(w.Dependencies))
		}
		for _, d := range w.Devices {
			secondsPerWork += 1 / d.Speed
			secondsPerByte += 1e-6 / d.Bandwidth
		}
		unit := logUniform(rng, slices.Min(g.Transfer), slices.Max(g.Transfer)) * work * secondsPerWork / secondsPerByte / output
		for i := range w.Dependencies {
			w.Dependencies[i].Bytes = min(math.Round(w.Dependencies[i].Bytes*unit), MaxBytes)
		}
		if rng.Float64() < g.Tables {
			drawTable(rng, w, kinds)
		}
		return w
	}
}

// stage adds up to count tasks, and returns them. parents names each one's parents, and may repeat them.
func (s *graphBuilder) stage(count int, parents func(i int) []int32) (tasks []int32) {
	work := 20 * logNormal(s.rng, s.across)
	output := logNormal(s.rng, 1.5)
	within := s.within * 1.5 * s.rng.Float64()
	if s.rng.IntN(20) == 0 && len(s.w.Tasks) > 0 {
		work = 0 // as when a trace rounds runtimes down
	}
	for i := range min(count, s.remaining) {
		task := int32(len(s.w.Tasks))
		for _, parent := range slices.Compact(slices.Sorted(slices.Values(parents(i)))) {
			s.w.Dependencies = append(s.w.Dependencies, Dependency{Parent: parent, Child: task, Bytes: s.outputs[parent]})
		}
		s.w.Tasks = append(s.w.Tasks, Task{ID: "t" + strconv.Itoa(int(task)), Work: work * logNormal(s.rng, within)})
		s.outputs = append(s.outputs, output*logNormal(s.rng, within))
		tasks = append(tasks, task)
	}
	s.remaining -= len(tasks)
	s.stages = append(s.stages, tasks)
	return tasks
}

func all(tasks []int32) func(int) []int32 { return func(int) []int32 { return tasks } }

// shared divides tasks among count children in runs. If the children are more, several share a parent.
func shared(tasks []int32, count int) func(int) []int32 {
	return func(i int) []int32 {
		start := i * len(tasks) / count
		return tasks[start:min(max((i+1)*len(tasks)/count, start+1), len(tasks))]
	}
}

// some draws count of the tasks, with repeats.
func (s *graphBuilder) some(tasks []int32, count int) (drawn []int32) {
	for i := 0; i < count && len(tasks) > 0; i++ {
		drawn = append(drawn, tasks[s.rng.IntN(len(tasks))])
	}
	return drawn
}

// width draws a number of tasks between low and high, most often a small one.
func (s *graphBuilder) width(low, high int) int {
	return int(math.Round(logUniform(s.rng, float64(max(low, 1)), float64(max(high, low, 1)))))
}

// layered draws layers of uneven width, with edges from the layer above and a few from further up.
func (s *graphBuilder) layered() {
	typical := s.width(2, s.remaining/2)
	degree := between(s.rng, 1, 4)
	skip := 0.6 * s.rng.Float64()
	var above, earlier []int32
	for s.remaining > 0 {
		layer := s.stage(s.width(typical/3, typical*3/2), func(int) []int32 {
			parents := s.some(above, between(s.rng, 1, degree))
			if s.rng.Float64() < skip {
				parents = append(parents, s.some(earlier, 1)...)
			}
			return parents
		})
		earlier = append(earlier, above...)
		above = layer
	}
}

// forkJoin draws one to three rounds of a task that forks into many, which the next one joins.
func (s *graphBuilder) forkJoin() {
	join := s.stage(1, all(nil))
	for rounds := between(s.rng, 1, 3); rounds > 0; rounds-- {
		closing := between(s.rng, 1, 2)
		join = s.stage(max(s.remaining/rounds-closing, 1), all(join))
		for range closing {
			join = s.stage(1, all(join))
		}
	}
}

// pipelines draws chains of the same stages side by side, often with a common source and a common end.
func (s *graphBuilder) pipelines() {
	source := s.stage(s.rng.IntN(2), all(nil))
	closing := s.rng.IntN(4)
	length := between(s.rng, 2, 7)
	count := max((s.remaining-closing)/length, 1)
	tips := s.stage(count, all(source))
	for range length - 1 {
		tips = s.stage(count, shared(tips, count))
	}
	for s.remaining > 0 {
		tips = s.stage(1, all(tips))
	}
}

// maxShuffle bounds the parents of a reducer, so that edges stay in proportion to tasks.
const maxShuffle = 12

// mapReduce draws rounds of many tasks that feed fewer, by a shuffle or in groups. The next round may also read
// what the last one mapped.
func (s *graphBuilder) mapReduce() {
	var reducers, mapped []int32
	for rounds := between(s.rng, 1, 3); rounds > 0; rounds-- {
		tasks := max(s.remaining/rounds, 2)
		count := s.width(1, tasks/2)
		from, again := shared(reducers, tasks-count), shared(mapped, tasks-count)
		if s.rng.IntN(2) == 0 {
			again = all(nil)
		}
		mappers := s.stage(tasks-count, func(i int) []int32 { return slices.Concat(from(i), again(i)) })
		parents := shared(mappers, count)
		if degree := between(s.rng, 0, maxShuffle); degree > maxShuffle/2 {
			own := parents
			parents = func(i int) []int32 { return slices.Concat(own(i), s.some(mappers, degree)) }
		}
		reducers = s.stage(count, parents)
		mapped = mappers
	}
}
