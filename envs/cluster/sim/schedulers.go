package sim

import (
	"cmp"
	"context"

	"github.com/ppotrain/ppotrain/internal/fault"
)

// Baselines names the schedulers that [Baseline] knows.
func Baselines() []string { return []string{"fifo", "tiresias", "optimus"} }

// Baseline returns a new scheduler by name, or nil.
func Baseline(name string) Scheduler {
	return map[string]Scheduler{"fifo": FIFO{}, "tiresias": new(Tiresias), "optimus": new(Optimus)}[name]
}

// FIFO starts the jobs as they asked, strictly in order of submission, and never pauses one.
type FIFO struct{}

// Schedule implements [Scheduler].
func (FIFO) Schedule(s *Simulation) error {
	for _, j := range s.Active() {
		if j.Held > 0 {
			continue
		}
		if j.GPUs > s.Idle() {
			break
		}
		if err := s.Start(j, j.GPUs, j.Batch, Emptiest); err != nil {
			return err
		}
	}
	return nil
}

// Scheduler starts and pauses the active jobs at the end of a round. One value serves one simulation.
type Scheduler interface {
	Schedule(s *Simulation) error
}

// Run simulates a workload to its end.
func Run(ctx context.Context, config Config, workload []Request, scheduler Scheduler) (*Result, error) {
	config.Elastic = config.Elastic && !KeepsRequests(scheduler)
	s, err := New(config, workload)
	err = fault.Input(err)
	for err == nil && !s.Done() {
		_, _, err = s.Advance()
		if err == nil {
			err = cmp.Or(ctx.Err(), scheduler.Schedule(s))
		}
	}
	if err != nil {
		return nil, err
	}
	return s.Result(), nil
}

// KeepsRequests reports whether a scheduler is one of those that give each job the GPUs that it asked for.
func KeepsRequests(scheduler Scheduler) bool {
	switch scheduler.(type) {
	case FIFO, *FIFO, *Tiresias:
		return true
	}
	return false
}
