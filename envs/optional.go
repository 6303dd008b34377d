package envs

import "io"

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
	// Decoder returns a function for one goroutine. It takes an option's ID for each node, replaces in place any
	// that break a constraint, and returns the result.
	Decoder() func(choices []int32) Objectives
}
