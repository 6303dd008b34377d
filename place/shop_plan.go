package place

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/table"
)

// ShopPlan is a shop's schedule as a planner reads it: job by job, and machine by machine.
type ShopPlan struct {
	Shop *gen.Shop
	// Tasks are those of one of the shop's schedules: job after job, each job's in order.
	Tasks []envs.Assignment
}

// JobTimes is how a job fares in a schedule.
type JobTimes struct {
	Job    string  `json:"job"`
	Start  float64 `json:"start"`
	Finish float64 `json:"finish"`
	// Due and Lateness are nil for a job with no due time. Lateness is the finish less that, and so negative if it is early.
	Due      *float64 `json:"due,omitempty"`
	Lateness *float64 `json:"lateness,omitempty"`
}

// Late reports whether the job finishes after its due time.
func (j JobTimes) Late() bool { return j.Lateness != nil && *j.Lateness > 0 }

// Jobs returns an entry for each job, in the shop's order.
func (p ShopPlan) Jobs() []JobTimes {
	const rounding = 1e-12 // of a sum of durations, which must not make a job late
	jobs := make([]JobTimes, 0, len(p.Shop.Jobs))
	first := 0
	for _, job := range p.Shop.Jobs {
		end := first + len(job.Operations)
		times := JobTimes{Job: job.Name, Start: p.Tasks[first].Start, Finish: p.Tasks[end-1].Finish, Due: job.Due}
		if job.Due != nil {
			times.Lateness = new(times.Finish - *job.Due)
			if math.Abs(*times.Lateness) <= rounding*times.Finish {
				*times.Lateness = 0
			}
		}
		jobs = append(jobs, times)
		first = end
	}
	return jobs
}

// JobOfTask returns the index of each task's job.
func (p ShopPlan) JobOfTask() []int {
	jobs := make([]int, 0, len(p.Tasks))
	for j, job := range p.Shop.Jobs {
		for range job.Operations {
			jobs = append(jobs, j)
		}
	}
	return jobs
}

// Queues returns, for each of the shop's machines, the indices of its tasks in the order in which it runs them.
func (p ShopPlan) Queues() [][]int {
	machines := make(map[string]int, len(p.Shop.Machines))
	for m, machine := range p.Shop.Machines {
		machines[machine.Name] = m
	}
	queues := make([][]int, len(p.Shop.Machines))
	for t, task := range p.Tasks {
		m := machines[task.Device]
		queues[m] = append(queues[m], t)
	}
	for _, queue := range queues {
		slices.SortStableFunc(queue, func(a, b int) int {
			return cmp.Or(cmp.Compare(p.Tasks[a].Start, p.Tasks[b].Start), cmp.Compare(p.Tasks[a].Finish, p.Tasks[b].Finish))
		})
	}
	return queues
}

// Critical says of each task whether it is on one path to the makespan, on which each waits for the one before it: in
// its job, or on its machine.
func (p ShopPlan) Critical() []bool {
	before := slices.Repeat([]int{-1}, len(p.Tasks)) // on its machine
	for _, queue := range p.Queues() {
		for i := 1; i < len(queue); i++ {
			before[queue[i]] = queue[i-1]
		}
	}
	task := 0
	for t := range p.Tasks {
		if p.Tasks[t].Finish >= p.Tasks[task].Finish {
			task = t
		}
	}
	jobs := p.JobOfTask()
	critical := make([]bool, len(p.Tasks))
	for task >= 0 && !critical[task] {
		critical[task] = true
		own := p.Tasks[task]
		switch {
		case task > 0 && jobs[task-1] == jobs[task] && p.Tasks[task-1].Finish >= own.Start:
			task--
		case before[task] >= 0 && p.Tasks[before[task]].Finish+own.Setup >= own.Start:
			task = before[task]
		default:
			task = -1 // it waits for a release, or for its machine to be available
		}
	}
	return critical
}

// JobsCSV returns a row for each job. Moments are dates if the shop has any; other times are minutes if it has units,
// which their columns' names then say.
func (p ShopPlan) JobsCSV() []byte {
	c := NewClock(p.Shop)
	rows := [][]string{{
		"job", c.momentColumn("start"), c.momentColumn("finish"), c.momentColumn("due"), c.lengthColumn("lateness"),
		"late", c.momentColumn("release"), "weight", "family",
	}}
	for j, times := range p.Jobs() {
		job := &p.Shop.Jobs[j]
		var due, lateness string
		if job.Due != nil {
			due = c.momentCell(*job.Due)
			lateness = c.lengthCell(*times.Lateness)
		}
		rows = append(rows, []string{
			table.AsText(job.Name), c.momentCell(times.Start), c.momentCell(times.Finish), due, lateness,
			strconv.FormatBool(times.Late()), c.momentCell(job.Release), number(job.Weight), table.AsText(job.Family),
		})
	}
	return table.Encode(rows)
}

// OperationsCSV returns each machine's list of work, in its order. Times are as in [ShopPlan.JobsCSV].
func (p ShopPlan) OperationsCSV() []byte {
	c := NewClock(p.Shop)
	rows := [][]string{{
		"machine", "job", "operation", c.lengthColumn("setup"), c.momentColumn("start"), c.momentColumn("finish"), "cost",
	}}
	var operations []gen.Operation
	for _, job := range p.Shop.Jobs {
		operations = append(operations, job.Operations...)
	}
	jobs := p.JobOfTask()
	for m, queue := range p.Queues() {
		for _, t := range queue {
			task := p.Tasks[t]
			modes := operations[t].Modes
			mode := modes[slices.IndexFunc(modes, func(mode gen.Mode) bool { return mode.Machine == m })]
			rows = append(rows, []string{
				table.AsText(task.Device), table.AsText(p.Shop.Jobs[jobs[t]].Name), table.AsText(operations[t].Name),
				c.lengthCell(task.Setup), c.momentCell(task.Start), c.momentCell(task.Finish), number(mode.Cost),
			})
		}
	}
	return table.Encode(rows)
}
