package simulator

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ppotrain/ppotrain/envs"
)

// Simulator runs configurations. It is safe for concurrent use.
type Simulator struct {
	// RetryFailures runs again what crashed or timed out in an earlier process. Set it before the first run.
	RetryFailures bool

	spec     *spec
	space    Space
	sources  map[string][]byte // by path
	program  string
	identity []byte // a hash of the program and its inputs
	cache    string
	warnings []string
	hashed   []string               // the files that make up identity
	results  sync.Map               // of Result, by point
	zeroTime atomic.Pointer[string] // the folder of the first run that took no time
}

// Status is how a run ended.
type Status string

// Every status but OK is a failure.
const (
	OK       Status = "ok"
	Crashed  Status = "crashed" // by a signal, or with an exit status other than 0
	TimedOut Status = "timeout"
	Missing  Status = "missing" // a value is not in the results, or is no number
	Refused  Status = "refused" // the configuration is known to be wrong, and was not run
)

// Result is what a configuration gave.
type Result struct {
	Status Status
	// Reason says why it failed, with the simulator's own last words.
	Reason string
	// Objectives, Outputs and ArchGym are zero after a failure.
	envs.Objectives
	Outputs map[string]float64
	// ArchGym is 1 / sqrt(1 + the sum of (observation - 1)²), over the outputs that are observed, if there are any.
	ArchGym float64
	// Dir is the run's folder, and Cached says that it was there before this process asked for it.
	Dir    string
	Cached bool
}

// Space returns the knobs. The caller must not change them.
func (s *Simulator) Space() Space { return s.space }

// Objectives returns what a result's totals mean. The caller must not change them.
func (s *Simulator) Objectives() envs.ObjectiveList {
	if s.spec.objectives == nil {
		return envs.TimeAndCost()
	}
	return s.spec.objectives
}

// Warnings name what is suspect in the inputs, and in the runs so far.
func (s *Simulator) Warnings() []string {
	warnings := slices.Concat(s.spec.warnings, s.warnings)
	if dir := s.zeroTime.Load(); dir != nil {
		warnings = append(warnings, "the run in "+*dir+" has a time of 0, so it beats every other; if it simulated "+
			"nothing, leave out its configuration, or make the simulator exit with an error")
	}
	return warnings
}

// Inputs returns the paths of the spec, the program and the files that runs are made from.
func (s *Simulator) Inputs() []string {
	return slices.Concat([]string{s.spec.path}, s.hashed, slices.Sorted(maps.Keys(s.sources)))
}

// Observes reports whether ArchGym's reward is what a search should raise.
func (s *Simulator) Observes() bool { return len(s.spec.observed) > 0 }

func (s *Simulator) check(point Point) error {
	fits := len(point) == len(s.space)
	for i := 0; fits && i < len(point); i++ {
		fits = point[i] >= 0 && int(point[i]) < len(s.space[i].Values)
	}
	if !fits {
		return fmt.Errorf("the point %v is not in the space of %d knobs", point, len(s.space))
	}
	return nil
}

// Run returns a configuration's result, from the cache if it is there. A failure of the simulator is a result too; an
// error means that it could not be started, that the cache could not be written, or that ctx is done.
func (s *Simulator) Run(ctx context.Context, point Point) (Result, error) {
	if known, found := s.results.Load(point.Key()); found {
		return known.(Result), nil
	}
	if err := s.check(point); err != nil {
		return Result{}, err
	}
	files, err := s.render(point)
	if err == nil && s.spec.astra.wanted() {
		err = checkAstraFiles(files)
	}
	if err == nil {
		return s.cached(ctx, point, files)
	}
	return Result{Status: Refused, Reason: err.Error()}, nil
}
