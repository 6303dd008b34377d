package workflow

import (
	"math/rand/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/internal/tabu"
)

// shopWalker is a tabu search. A shop has only time to gain, so it needs no goal.
type shopWalker struct {
	instance *Instance
	search   *tabu.Search
	decode   func(*envs.Solution)
}

// hasJobs reports whether this is a shop whose graph is a set of chains.
func (in *Instance) hasJobs() bool {
	for task := range int32(in.Tasks()) {
		if len(in.parents.of(task)) > 1 || len(in.children.of(task)) > 1 {
			return false
		}
	}
	return in.shop
}

func (in *Instance) newShopWalker() *shopWalker {
	var seconds [][]float64
	var jobs [][]int32
	for task := range int32(in.Tasks()) {
		if seconds = append(seconds, in.durationsOf(task)); len(in.parents.of(task)) > 0 {
			continue
		}
		job := []int32{task}
		for i := 0; i < len(job); i++ {
			job = append(job, in.children.of(job[i])...)
		}
		jobs = append(jobs, job)
	}
	return &shopWalker{instance: in, search: tabu.NewShop(seconds, jobs).NewSearch(), decode: in.Decoder()}
}

func (w *shopWalker) Begin(start envs.Solution, _ envs.Goal, _ envs.Objectives, rng *rand.Rand) int {
	w.search.Begin(w.instance.byStart(start), start.Choices, rng)
	const movesForATask = 10_000
	return movesForATask * w.instance.Tasks()
}

// Step counts at least the moves that take as long to weigh as the schedule takes to update, so that a count of moves
// bounds the time for a shop of any shape.
func (w *shopWalker) Step(float64) (envs.Objectives, int) {
	const tasksForAMove = 32
	moves := w.search.Step()
	if moves > 0 {
		moves = max(moves, w.instance.Tasks()/tasksForAMove)
	}
	return envs.Objectives{Time: w.search.Makespan()}, moves
}

// Solution may be faster than the search's schedule, since a timetable moves operations into gaps.
func (w *shopWalker) Solution() (s envs.Solution) {
	s.Order, s.Choices = w.search.Schedule()
	w.decode(&s)
	return s
}
