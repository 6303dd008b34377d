package dag

import (
	"cmp"
	"errors"
	"fmt"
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
		CheckQuantity("bandwidth", d.Bandwidth, minBandwidth), CheckQuantity("latency", d.Latency, 0))
	if err != nil {
		return fmt.Errorf("device %.80q: %w", d.Name, err)
	}
	return nil
}
