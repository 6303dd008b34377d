package sim

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs/cluster/traces"
)

// Round is the seconds between two turns of the scheduler.
const Round = 60

// Limits on a simulation.
const (
	// MaxJobs is the most that a workload may have.
	MaxJobs    = 100_000
	maxYears   = 10
	maxSeconds = maxYears * 365 * 86_400
)

// Simulation is a cluster at the end of a round. It serves one goroutine.
type Simulation struct {
	config Config
	now    float64
	jobs   []Job
	queue  []*Job // by submission
	// Of the queue, the first submitted have arrived, and the last fresh of those did so in the latest round.
	submitted, fresh int

	// Most jobs may be waiting, so a round goes only through those that run, and leaves these lists to be tidied when
	// they are read.
	active   []*Job // by submission
	stale    int    // the finished jobs that active still holds
	started  []*Job // has every job that holds GPUs
	unsorted bool   // started is out of order, or has repeats

	free     nodes
	idle     int // GPUs on all nodes
	timeline []Stint
	// Of the finished jobs:
	waited, used float64
}

// Stint is a time during which a job held the same GPUs.
type Stint struct {
	Job        int // its index
	Start, End float64
	GPUs       int
}

// New checks a workload, and returns the cluster before its first round.
func New(config Config, workload []Request) (*Simulation, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	if len(workload) == 0 || len(workload) > MaxJobs {
		return nil, fmt.Errorf("the workload has %d jobs; it must have from 1 to %d", len(workload), MaxJobs)
	}
	s := &Simulation{config: config, jobs: make([]Job, len(workload)), idle: config.GPUs()}
	s.free = newNodes(config.Nodes, config.GPUsPerNode)
	for i, r := range workload {
		if err := config.Check(r); err != nil {
			return nil, err
		}
		s.jobs[i] = Job{Request: r, Index: i}
		s.queue = append(s.queue, &s.jobs[i])
	}
	slices.SortStableFunc(s.queue, func(a, b *Job) int { return cmp.Compare(a.Submitted, b.Submitted) })
	for turn, j := range s.queue {
		j.turn = turn
	}
	return s, nil
}

// Now returns the seconds since the start.
func (s *Simulation) Now() float64 { return s.now }

// Active returns the jobs that are submitted and not finished, in order of submission. The slice holds until the
// next round, and the caller must not change it.
func (s *Simulation) Active() []*Job {
	// Closing the gaps from the front leaves the jobs behind the last finished one where they are.
	end := 0
	for found := 0; found < s.stale; end++ {
		if s.active[end].Finished > 0 {
			found++
		}
	}
	kept := slices.DeleteFunc(s.active[:end], func(j *Job) bool { return j.Finished > 0 })
	copy(s.active[s.stale:], kept)
	s.active, s.stale = s.active[s.stale:], 0
	return s.active
}

// Arrivals returns the jobs that were submitted in the latest round, in order. The caller must not change the slice.
func (s *Simulation) Arrivals() []*Job { return s.queue[s.submitted-s.fresh : s.submitted] }

// Count returns how many jobs are active, and how many have finished.
func (s *Simulation) Count() (active, finished int) {
	active = len(s.active) - s.stale
	return active, s.submitted - active
}

// running returns the jobs that hold GPUs, in order of submission.
func (s *Simulation) running() []*Job {
	s.started = slices.DeleteFunc(s.started, func(j *Job) bool { return j.Held == 0 })
	if s.unsorted {
		slices.SortFunc(s.started, func(a, b *Job) int { return a.turn - b.turn })
		s.started = slices.Compact(s.started)
		s.unsorted = false
	}
	return s.started
}

// Idle returns the number of GPUs that no job holds.
func (s *Simulation) Idle() int { return s.idle }

// Settled returns the sums of the finished jobs' completion times and of their GPU-seconds.
func (s *Simulation) Settled() (seconds, gpuSeconds float64) { return s.waited, s.used }

// Done reports whether every job has finished.
func (s *Simulation) Done() bool { return len(s.active) == s.stale && s.submitted == len(s.queue) }

// Advance runs a round, or skips to the end of the one in which the next job comes. It returns how many jobs arrived
// and finished; those that arrived are the last of Active.
func (s *Simulation) Advance() (arrived, finished int, err error) {
	coming := s.queue[s.submitted:]
	if active, _ := s.Count(); active == 0 && len(coming) > 0 {
		s.now = max(s.now, Round*math.Ceil(coming[0].Submitted/Round)-Round)
	} else if active > 0 && s.idle == s.config.GPUs() && len(coming) == 0 {
		return 0, 0, errors.New("the scheduler runs no job and no other will come, so the simulation would never end")
	}
	for _, j := range s.running() {
		j.run(s.now)
		if j.Finished > 0 {
			s.release(j, j.Finished)
			s.waited = s.waited + j.Finished - j.Submitted
			s.used += j.GPUSeconds
			finished++
		}
	}
	s.now += Round
	for arrived < len(coming) && coming[arrived].Submitted <= s.now {
		arrived++
	}
	s.active = append(s.active, coming[:arrived]...)
	s.stale += finished
	s.submitted += arrived
	s.fresh = arrived
	if s.now > maxSeconds && len(s.Active()) > 0 {
		return 0, 0, fmt.Errorf("job %.80q is %w of %d simulated years", s.Active()[0].Name, ErrTooLong, maxYears)
	}
	return arrived, finished, nil
}

// ErrTooLong is wrapped by the error for a workload that would take too long to simulate.
var ErrTooLong = errors.New("unfinished at the limit")

// Pause takes a job's GPUs, if it has any.
func (s *Simulation) Pause(j *Job) { s.release(j, s.now) }

func (s *Simulation) release(j *Job, end float64) {
	if j.Held > 0 {
		s.timeline[j.stint].End = end
	}
	for i, node := range j.nodes {
		s.free.add(node, j.placement[i])
	}
	s.idle += j.Held
	j.Held = 0
	j.Wait = 0
	j.Pace = traces.Pace{}
	j.nodes = j.nodes[:0]
	j.placement = j.placement[:0]
}

// Packing says which nodes a job starts on.
type Packing int

// The packings.
const (
	// Emptiest takes all the job still needs, or all there are, from the node with the most free GPUs, and repeats.
	Emptiest Packing = iota
	// Tightest does the same until one node can hold the rest, and then takes the fullest such node.
	Tightest
)

// Start gives idle GPUs to a job that holds none. After an error, nothing has changed.
func (s *Simulation) Start(j *Job, gpus, batch int, packing Packing) error {
	if j.Held > 0 || j.Finished > 0 || gpus < 1 || gpus > s.idle {
		return fmt.Errorf("job %.80q cannot start on %d GPUs: it holds %d, and %d are idle", j.Name, gpus, j.Held, s.idle)
	}
	for needed := gpus; needed > 0; {
		node, free := s.free.choose(needed, packing)
		taken := min(needed, free)
		j.nodes = append(j.nodes, node)
		j.placement = append(j.placement, taken)
		s.free.add(node, -taken)
		needed -= taken
	}
	j.Held = gpus
	j.Wait = s.Delay(j)
	j.stint = len(s.timeline)
	s.idle -= gpus
	s.timeline = append(s.timeline, Stint{Job: j.Index, Start: s.now, GPUs: gpus})
	if err := s.Rebatch(j, batch); err != nil {
		s.release(j, s.now)
		s.timeline = s.timeline[:j.stint]
		return err
	}
	j.Starts++
	if last := len(s.started) - 1; last >= 0 && s.started[last].turn >= j.turn {
		s.unsorted = true
	}
	s.started = append(s.started, j)
	return nil
}

// Rebatch changes a running job's batch, which costs no wait. After an error, nothing has changed.
func (s *Simulation) Rebatch(j *Job, batch int) error {
	pace, err := j.PaceAt(batch)
	if err != nil {
		return fmt.Errorf("job %.80q at %.0f s: %w", j.Name, s.now, err)
	}
	j.Pace = pace
	return nil
}

// Delay returns how long a job would wait if it were started now.
func (s *Simulation) Delay(j *Job) float64 {
	switch {
	case !s.config.MeasuredDelays && !j.Application.Inference:
		return traces.UniformDelay
	case j.Starts == 0:
		return j.Application.FirstDelay
	}
	return j.Application.RestartDelay
}
