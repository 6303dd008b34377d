package sweep

import (
	"errors"
	"fmt"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/ppo"
)

const maxUpdates = 10_000_000

// Options say where and how far to run. They stay out of checkpoints and may change on a resume, except that Base,
// Data, Validation and Platform must name files with the same content.
type Options struct {
	Dir     string
	Updates int // for each weight, counting those already done
	Threads int // zero means all cores
	// Pool, unless it is nil, has weights train side by side, each on at most Threads of its threads. They then call
	// the Hooks from several goroutines at once. Runs may share a pool. It changes no result, and does not apply to
	// remote episodes or to a problem with [envs.About.Prepare].
	Pool *Pool
	// Base is a checkpoint, as [models.Open] names it. Pareto takes it as the policy for 5/5, and Train starts from it.
	Base string
	// Data names the instances to train on, as [owndata.Read] takes them. If it is empty, they are generated.
	Data string
	// Validation likewise names those that pick the checkpoints. If it is empty, some of Data are held out, or else they
	// are generated.
	Validation string
	// Platform is a file of devices, for the files of Data and Validation that have none.
	Platform string
	// Fresh moves an earlier run in Dir to Dir/previous, and starts over.
	Fresh bool
	// Front asks [Pareto] for the front policy as its last stage, whatever weights it is given. It does nothing where
	// there can be none: for a conditioned network, remote episodes, a problem with [envs.About.Export], and any other
	// number of objectives than two.
	Front bool
	// PlacementUpdates are the updates after which a placement is logged, besides the last.
	PlacementUpdates []int
	Hooks            Hooks
	// Remote, unless it is nil, plays the training episodes, and the validation episodes too of a problem that has
	// no instances here.
	Remote ppo.Remote

	delegated bool // other processes train
}

// DefaultOptions returns the defaults for a folder.
func DefaultOptions(dir string) Options {
	return Options{Dir: dir, Updates: 30, PlacementUpdates: []int{0, 1, 5}}
}

func (o *Options) validate(scopes []envs.Scope, objectives int) error {
	errs := []error{setting.Within("updates", o.Updates, 0, maxUpdates), parallel.Check(o.Threads)}
	if len(o.PlacementUpdates) > 0 {
		errs = append(errs, setting.EachWithin("log-placements", o.PlacementUpdates, 0, maxUpdates))
	}
	if o.Dir == "" {
		errs = append(errs, errors.New("--dir is empty; name a folder"))
	}
	for _, scope := range scopes {
		goal, single := scope.Goal()
		weights := goal.Weights.Array()
		switch {
		case !single:
		case !goal.Valid():
			errs = append(errs, fmt.Errorf("--time-weight is %v; it must be between 0 and 1", goal.Weights.Time))
		case envs.ObjectivesOf(weights[:objectives]...) != goal.Weights:
			errs = append(errs, fmt.Errorf("the weight %s is for more objectives than the run's %d", goal.Code(), objectives))
		}
	}
	return fault.Input(errors.Join(errs...))
}

// Hooks observe a run, on the goroutine that called it unless there is a [Pool]. Any may be nil.
type Hooks struct {
	// Planned is called once, with the weights in the order of training.
	Planned   func(plan []Task)
	Started   func(task Task)
	Updated   func(code string, row logs.Update)
	Validated func(code string, row logs.Validation)
	// Saved is called when a weight's [Files] agree with each other. An error stops the run.
	Saved func(code string) error
	// Noted reports something that was skipped, repaired or moved.
	Noted func(note string)
}

// Task is the work that remains for one weight.
type Task struct {
	Code          string
	Done, Updates int
}

func (h *Hooks) note(note string) {
	if h.Noted != nil {
		h.Noted(note)
	}
}
