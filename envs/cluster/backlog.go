package cluster

import (
	"cmp"
	"slices"

	"github.com/google/btree"

	"github.com/ppotrain/ppotrain/envs/cluster/sim"
)

// A round takes time in proportion to the jobs that the policy sees, and there is a round for each job that comes or
// goes. So a long queue is cut short: the policy goes through the jobs from the least work up, and runs out of GPUs
// long before its end.
const (
	// maxShown is the most active jobs that are all shown.
	maxShown = 1024
	// Beyond that, the policy sees the jobs that run or have just come, and the waiting ones with the least work: one
	// for each GPU, and at least leastWaitingShown.
	leastWaitingShown = 128
)

// backlog holds the waiting jobs that the policy does not see.
type backlog struct {
	jobs *btree.BTreeG[waitingJob] // by rising work; nil if there are none
	// Sums over the jobs:
	count                           int
	submitted, gpuSeconds, costToGo float64
}

// waitingJob is a job as the policy last saw it. It has made no progress since.
type waitingJob struct {
	*sim.Job
	work, costToGo float64
}

func bySubmission(a, b *sim.Job) int {
	return cmp.Or(cmp.Compare(a.Submitted, b.Submitted), a.Index-b.Index)
}

func (b *backlog) push(j waitingJob) {
	if b.jobs == nil {
		const degree = 16
		b.jobs = btree.NewG(degree, func(i, j waitingJob) bool {
			return i.work < j.work || (i.work == j.work && bySubmission(i.Job, j.Job) < 0)
		})
	}
	b.jobs.ReplaceOrInsert(j)
	b.tally(j, 1)
}

func (b *backlog) pop() *sim.Job {
	j, _ := b.jobs.DeleteMin()
	b.tally(j, -1)
	return j.Job
}

func (b *backlog) tally(j waitingJob, sign float64) {
	b.count += int(sign)
	b.submitted += sign * j.Submitted
	b.gpuSeconds += sign * j.GPUSeconds
	b.costToGo += sign * j.costToGo
}

// chooseShown finds the jobs that the policy sees in a new round, from those of the last.
func (e *episode) chooseShown() {
	waiting := max(leastWaitingShown, e.instance.config.GPUs())
	if active, _ := e.cluster.Count(); active <= max(maxShown, waiting) {
		e.shown = append(e.shown[:0], e.cluster.Active()...)
		e.backlog = backlog{}
		return
	}
	e.shown = append(e.shown[:0], e.cluster.Arrivals()...)
	for _, j := range e.jobs {
		if j.Held > 0 {
			e.shown = append(e.shown, j.Job)
		} else if j.Finished == 0 {
			e.backlog.push(waitingJob{j.Job, j.work, j.costToGo})
		}
	}
	for range min(waiting, e.backlog.count) {
		e.shown = append(e.shown, e.backlog.pop())
	}
	slices.SortFunc(e.shown, bySubmission)
}
