package replay

import (
	"cmp"
	"fmt"
	"slices"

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
	if err := e.Check(); err != nil {
		return nil, err
	}
	s, err := onOwnDevices(w, routing)
	if err != nil {
		return nil, err
	}
	run := s.Play(e, nil, nil)
	return &Prediction{Time: run.Time, Tasks: run.Tasks}, nil
}

// onOwnDevices returns a simulator in which each of a workflow's devices is a pool, and so a lease, of its own.
func onOwnDevices(w *gen.Workflow, routing Routing) (*Simulator, error) {
	s, err := NewSimulator(w)
	if err != nil {
		return nil, err
	}
	f := Fleet{Renting: Throughout}
	var all []int
	for d, device := range w.Devices {
		f.Pools = append(f.Pools, Pool{Machine: device, Cap: 1, Devices: []int32{int32(d)}})
		all = append(all, d)
	}
	for _, group := range s.Groups() {
		route := all
		if kinds, routed := routing[group]; routed {
			elsewhere := func(d int) bool { return !slices.Contains(kinds, w.Devices[d].Kind()) }
			route = slices.DeleteFunc(slices.Clone(all), elsewhere)
		}
		f.Routes = append(f.Routes, route)
	}
	return s, s.Use(f)
}

// Constants stay within these, so that no time can overflow.
const minBandwidth, maxConstant = 1e-9, 1e12

// Check reports the first constant that is out of range.
func (e Engine) Check() error {
	within := func(name string, value, low float64) error {
		if value == 0 || value >= low && value <= maxConstant {
			return nil
		}
		return fmt.Errorf("the %s is %v; it must be from %g to %g", name, value, low, maxConstant)
	}
	return cmp.Or(within("overhead", e.Overhead, 0), within("time between dispatches", e.Dispatch, 0),
		within("store's bandwidth", e.Bandwidth, minBandwidth))
}
