package gen

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// DefaultPlatform returns ten devices of four kinds. A faster kind costs more for the same work.
func DefaultPlatform() []Device {
	devices := AppendDevices(nil, Device{Name: "small", Speed: 1, Price: 0.05, Bandwidth: 25, Latency: 0.01}, 4)
	devices = AppendDevices(devices, Device{Name: "standard", Speed: 2, Price: 0.13, Bandwidth: 50, Latency: 0.02}, 3)
	devices = AppendDevices(devices, Device{Name: "fast", Speed: 3.5, Price: 0.28, Bandwidth: 100, Latency: 0.02}, 2)
	return AppendDevices(devices, Device{Name: "turbo", Speed: 6, Price: 0.66, Bandwidth: 200, Latency: 0.03}, 1)
}

// AppendDevices appends devices of one kind, named <kind>-0, <kind>-1 and so on.
func AppendDevices(devices []Device, kind Device, count int) []Device {
	for i := range count {
		device := kind
		device.Name += "-" + strconv.Itoa(i)
		devices = append(devices, device)
	}
	return devices
}

// Undominated returns those of a price list's types for which no earlier one has as many cores and as much memory.
// They must be in order of price, and alike in all else.
func Undominated(offers []Device) (kept []Device) {
	for _, offer := range offers {
		if !slices.ContainsFunc(kept, func(d Device) bool { return d.Cores >= offer.Cores && d.Memory >= offer.Memory }) {
			kept = append(kept, offer)
		}
	}
	return kept
}

// minBandwidth, in MB a second, keeps every transfer time finite.
const minBandwidth = 1e-9

// ErrTooManyDevices is the error for more than [MaxDevices].
var ErrTooManyDevices = fmt.Errorf("the platform passes the limit of %d devices", MaxDevices)

// CheckPlatform reports the first fault in a list of devices.
func CheckPlatform(devices []Device) error {
	if len(devices) == 0 {
		return errors.New("the platform has no devices")
	}
	seen := make(map[string]int, len(devices))
	for d, device := range devices {
		if strings.TrimSpace(device.Name) == "" {
			return fmt.Errorf("the device at index %d has no name", d)
		}
		if first, twice := seen[device.Name]; twice {
			return fmt.Errorf("the devices at indices %d and %d have the same name, %.80q", first, d, device.Name)
		}
		seen[device.Name] = d
		if err := CheckDevice(device); err != nil {
			return err
		}
	}
	return nil
}

// CheckDevice reports the first of a device's figures that is out of range.
func CheckDevice(d Device) error {
	err := cmp.Or(CheckQuantity("speed", d.Speed, MinSpeed), CheckQuantity("price", d.Price, 0),
		CheckQuantity("bandwidth", d.Bandwidth, minBandwidth), CheckQuantity("latency", d.Latency, 0),
		CheckQuantity("cores", d.Cores, 0), CheckQuantity("memory", d.Memory, 0), CheckQuantity("boot", d.Boot, 0),
		CheckQuantity("minimum", d.Minimum, 0), CheckQuantity("increment", d.Increment, 0),
		CheckQuantity("power", d.Power, 0), CheckQuantity("idle power", d.Idle, 0))
	if err == nil && d.Idle > d.Power {
		err = fmt.Errorf("it draws %v W when idle, which is more than its power of %v W", d.Idle, d.Power)
	}
	if err != nil {
		return fmt.Errorf("device %.80q: %w", d.Name, err)
	}
	return nil
}

// CheckLink reports the first of a link's figures that is out of range.
func CheckLink(l Link) error {
	return cmp.Or(CheckQuantity("bandwidth", l.Bandwidth, minBandwidth), CheckQuantity("latency", l.Latency, 0))
}

func (w *Workflow) checkLinks() error {
	if len(w.Links) == 0 {
		return nil
	}
	devices := len(w.Devices)
	seen := make([]bool, devices*devices)
	for i, l := range w.Links {
		if min(l.From, l.To) < 0 || int(max(l.From, l.To)) >= devices {
			return fmt.Errorf("link %d joins devices %d and %d; they must be among 0 to %d",
				i, l.From, l.To, devices-1)
		}
		pair := int(l.From)*devices + int(l.To)
		err := CheckLink(l)
		if seen[pair] {
			err = errors.New("it is listed twice")
		}
		seen[pair] = true
		if err != nil {
			return fmt.Errorf("the link from %.80q to %.80q: %w", w.Devices[l.From].Name, w.Devices[l.To].Name, err)
		}
	}
	return nil
}

// checkRequests looks for a task that asks for more than any device has that may run it.
func (w *Workflow) checkRequests() error {
	for t, task := range w.Tasks {
		largest, fits := Device{}, false
		for d := 0; d < len(w.Devices) && !fits; d++ {
			if w.Durations != nil && w.Durations[t*len(w.Devices)+d] == Forbidden {
				continue
			}
			device := w.Devices[d]
			fits = device.Fits(task)
			// Of those that have the task's cores, the one with the most memory comes nearest.
			cores := cmp.Compare(min(device.Cores, task.CoresHeld()), min(largest.Cores, task.CoresHeld()))
			if cmp.Or(cores, cmp.Compare(device.Memory, largest.Memory), cmp.Compare(device.Cores, largest.Cores)) > 0 {
				largest = device
			}
		}
		if !fits {
			return taskErrorf(t, "task %.80q asks for %s, and fits no machine; the largest that may run it, %.80q, "+
				"has %s", task.ID, describeSize(task.CoresHeld(), task.Memory), largest.Kind(),
				describeSize(largest.Cores, largest.Memory))
		}
	}
	return nil
}

func describeSize(cores, memory float64) string {
	var parts []string
	if cores == 1 {
		parts = append(parts, "1 core")
	} else if cores > 0 {
		parts = append(parts, fmt.Sprintf("%g cores", cores))
	}
	if memory > 0 {
		parts = append(parts, fmt.Sprintf("%.6g GB", memory))
	}
	return strings.Join(parts, " and ")
}
