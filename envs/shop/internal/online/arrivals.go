package online

import (
	"cmp"
	"slices"
	"sort"

	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
)

// mostInView is the most jobs that a decision weighs in a shop of some machines. It bounds a decision's time where the
// machines cannot keep up, and the queues only grow.
func mostInView(machines int) int { return max(256, 16*machines) }

// nextToArrive returns the first job that has not been released, or nil.
func (f *Floor) nextToArrive() *floor.Job {
	if f.released == len(f.stream.arrivals) {
		return nil
	}
	return &f.stream.Jobs[f.stream.arrivals[f.released]]
}

func (f *Floor) release(job *floor.Job) {
	at := sort.Search(len(f.unseen), func(i int) bool { return f.unseen[i].Due > job.Due })
	f.unseen = slices.Insert(f.unseen, at, job)
	f.released++
}

// admit brings released jobs into view as far as there is room, the first due first. They keep the shop's order.
func (f *Floor) admit() {
	count := min(len(f.unseen), mostInView(len(f.Machines))-len(f.Jobs))
	admitted := f.unseen[:count]
	slices.SortFunc(admitted, func(a, b *floor.Job) int { return cmp.Compare(a.First, b.First) })
	for _, job := range admitted {
		f.Jobs = append(f.Jobs, &Job{Job: job, Next: job.First})
	}
	f.unseen = f.unseen[count:]
	f.Arrivals += count
}
