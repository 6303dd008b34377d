package replay

import (
	"cmp"
	"fmt"

	"github.com/ppotrain/ppotrain/gen"
)

// Engine holds the constants of a workflow engine. The zero value is one that loses no time.
type Engine struct {
	// Overhead is the seconds that each task holds its request besides its work, at any speed.
	Overhead float64
	// Dispatch is the least seconds between the starts of two tasks.
	Dispatch float64
	// Bandwidth, in MB a second, is that of one store through which all input passes, for one task after another.
	// If it is 0 there is no store, and a task fetches its parents' data over the platform's links.
	Bandwidth float64
}

// Routing gives the kinds of device that a group of tasks may use, by [gen.Task]'s GroupName and [gen.Device]'s Kind.
// A group that it does not list may use any device.
type Routing map[string][]string

// Prediction is a run as an engine would play it.
type Prediction struct {
	// Time is when the last task finishes, in seconds.
	Time float64
	// Tasks are in the workflow's order.
	Tasks []Slot
}

// Slot is where a task holds its request, and from when until when. That includes its input's transfer.
type Slot struct {
	Device        int
	Start, Finish float64
}

// Predict plays a workflow through on its own devices, which all begin to boot at time 0. routing may be nil.
func (e Engine) Predict(w *gen.Workflow, routing Routing) (*Prediction, error) {
	if err := e.check(); err != nil {
		return nil, err
	}
	s, err := newSimulation(w, routing)
	if err != nil {
		return nil, err
	}
	return &Prediction{Time: s.play(e), Tasks: s.slots}, nil
}

// Constants stay within these, so that no time can overflow.
const minBandwidth, maxConstant = 1e-9, 1e12

func (e Engine) check() error {
	within := func(name string, value, low float64) error {
		if value == 0 || value >= low && value <= maxConstant {
			return nil
		}
		return fmt.Errorf("the %s is %v; it must be from %g to %g", name, value, low, maxConstant)
	}
	return cmp.Or(within("overhead", e.Overhead, 0), within("time between dispatches", e.Dispatch, 0),
		within("store's bandwidth", e.Bandwidth, minBandwidth))
}
