package envs

import (
	"context"
	"io"
)

// Datasets is implemented by a [Problem] whose instances can be stored in a file.
type Datasets interface {
	// ReadDataset returns at least one instance, or an error that names the file and the fault.
	ReadDataset(path string) ([]Instance, error)
	// WriteDataset stores count of the problem's instances. It may ask for each more than once, so that it need
	// hold only one at a time.
	WriteDataset(w io.Writer, count int, instance func(index int) (Instance, error)) error
}

// Labelled is implemented by a [Problem] that names its default run folder by more than the environment's name.
type Labelled interface {
	Label() string
}

// Tuned is implemented by [Settings] whose problem trains best with other defaults than the trainer's own.
type Tuned interface {
	// Training returns those defaults as the text of flags, by name, such as "gamma": "1".
	Training() map[string]string
}

// Inputs is implemented by a [Problem] that was read from files. A run takes their content for its settings, and
// not their paths, so they may move.
type Inputs interface {
	// Files has an entry for each flag that named files.
	Files() map[string]File
}

// File is what a flag named.
type File struct {
	// Path is a text of the flag that works from any folder, or empty if only training needs the file.
	Path string
	// Digest is a SHA-256 of the content, in hexadecimal. If it is empty, the flag is no training setting at all.
	Digest string
}

// Preparer is implemented by a [Problem] that has slow work to do before its first instance.
type Preparer interface {
	// Prepare is called once, before Generate. Zero threads means all cores.
	Prepare(ctx context.Context, threads int) error
}

// Prepare prepares a problem, if it needs that.
func Prepare(ctx context.Context, problem Problem, threads int) error {
	if preparer, ok := problem.(Preparer); ok {
		return preparer.Prepare(ctx, threads)
	}
	return nil
}

// Ruled is implemented by an [Instance] that has schedulers of its own, which work outside its episodes. Each that its
// [Description] lists is a baseline.
type Ruled interface {
	Follow(ctx context.Context, rule string) (solution Solution, known bool, err error)
}

// Renumbering is implemented by an [Episode] whose nodes change their meaning as it goes, so that the last option of
// each says nothing. The genetic baselines do not apply to it.
type Renumbering interface {
	// Choices returns what the solution is to hold instead, once the episode is done.
	Choices() []int32
}

// Platform is implemented by an [Instance] whose nodes are tasks and whose options are devices, with an option's
// ID as its index. It enables the baselines single, nearest and cheapest.
type Platform interface {
	Tasks() int
	Devices() []Device
	// OnDevice gives the result of running every task on one device, if that is allowed.
	OnDevice(device int) (result Objectives, allowed bool)
}

// Device is what logs and baselines know about a device.
type Device struct{ Speed, Cost, Latency float64 }

// CloudPlatform is a [Platform] on which one device is the cloud. It enables the baseline cloud.
type CloudPlatform interface {
	Platform
	Cloud() int
}

// Estimator is implemented by an [Episode] that can tell how good an option looks. It enables the baseline greedy.
type Estimator interface {
	// Estimate scores one of the options last offered. Lower is better, and only differences count.
	Estimate(candidate, option int) float64
}

// Searchable is implemented by an [Instance] that can score a whole solution much faster than by playing an
// episode. The genetic baselines use it if it is there.
type Searchable interface {
	// Decoder returns a function for one goroutine. It takes a solution with an option's ID for each node and, if
	// the instance is [Schedulable], an order with parents first. It replaces any choice that breaks a constraint,
	// and sets the objectives.
	Decoder() func(*Solution)
}

// Viewed is implemented by an [Instance] that has several ways to show itself to a policy, each with candidates and
// features of its own. The rules, and so what a solution is worth, are the same in all. Its [Settings] choose one for
// training with a flag named "features".
type Viewed interface {
	// InView returns the instance whose episodes are as a [Shape] with that View describes them.
	InView(view string) (Instance, error)
}

// Viewer is implemented by a [Chooser] that may need another view than the usual one. [Play] gives it that view.
type Viewer interface {
	View() string
}

// Sized is implemented by a [Problem] that knows how much a step of any instance that it generates can offer. Python's
// environments size their arrays by it. An [Instance] implements it too if one from a file may offer more.
type Sized interface {
	// MostOffered returns at least the most candidates of a step, and the most options of a candidate.
	MostOffered() (candidates, options int)
}
