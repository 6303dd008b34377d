package sim

import (
	"encoding/csv"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/ppotrain/ppotrain/internal/table"
)

// Result is a finished simulation.
type Result struct {
	Jobs     []Job   // in the workload's order
	Timeline []Stint // by start
}

// Result returns the jobs and their stints. It is complete once the simulation is done.
func (s *Simulation) Result() *Result { return &Result{Jobs: s.jobs, Timeline: s.timeline} }

// Summary describes a result. A job's completion time runs from its submission to its end, in seconds.
type Summary struct {
	Jobs int     `json:"jobs"`
	Mean float64 `json:"mean_completion_seconds"`
	// P99 is interpolated linearly between the two nearest jobs.
	P99 float64 `json:"p99_completion_seconds"`
	// Makespan runs from the first submission to the last end.
	Makespan float64 `json:"makespan_seconds"`
	GPUHours float64 `json:"gpu_hours"`
	// Restarts counts the starts after each job's first.
	Restarts int `json:"restarts"`
}

// Summary sums a result up.
func (r *Result) Summary() Summary {
	s := Summary{Jobs: len(r.Jobs)}
	first := math.Inf(1)
	last := 0.0
	var times []float64
	for i := range r.Jobs {
		j := &r.Jobs[i]
		times = append(times, j.Finished-j.Submitted)
		first = min(first, j.Submitted)
		last = max(last, j.Finished)
		s.Mean += times[i]
		s.GPUHours += j.GPUSeconds
		s.Restarts += max(j.Starts-1, 0)
	}
	slices.Sort(times)
	whole, part := math.Modf(0.99 * float64(len(times)-1))
	s.P99 = times[int(whole)] + part*(times[min(int(whole)+1, len(times)-1)]-times[int(whole)])
	s.Mean /= float64(len(times))
	s.GPUHours /= 3600
	s.Makespan = last - first
	return s
}

// WriteCSV writes job,submitted,finished,gpu_seconds, with a row for each job.
func (r *Result) WriteCSV(w io.Writer) error {
	number := func(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }
	rows := [][]string{{"job", "submitted", "finished", "gpu_seconds"}}
	for i := range r.Jobs {
		j := &r.Jobs[i]
		rows = append(rows, []string{table.AsText(j.Name), number(j.Submitted), number(j.Finished), number(j.GPUSeconds)})
	}
	return csv.NewWriter(w).WriteAll(rows)
}
