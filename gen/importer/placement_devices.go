package importer

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/document"
)

var fogSchema = document.Schema{
	List: "devices",
	Keys: [][]string{{"name", "kind", "device"}, {"speed"}, {"cost"}, {"latency", "latency_s"}, {"capacity"}, {"count"}},
}

// readFog gives an instance that has its tasks its devices.
func readFog(p *gen.Placement, text []byte) ([]string, error) {
	lineOf := map[string]int{}
	warnings, err := fogSchema.Each(text, func(record document.Record) error {
		name := record.Value("name").Text
		if line, twice := lineOf[strings.ToLower(name)]; twice {
			return fmt.Errorf("line %d: duplicate name %.80q, which line %d also has; use count for several alike",
				record.Line, name, line)
		}
		lineOf[strings.ToLower(name)] = record.Line
		return addFogDevices(p, record)
	})
	if errors.Is(err, document.ErrOtherFormat) {
		err = errors.New("expected CSV with the header name,count,speed,cost,latency,capacity, or a YAML or JSON list of those fields")
	}
	if err != nil {
		return nil, err
	}
	for d, capacity := range slices.Backward(p.Capacities) {
		if p.FitsIn(capacity) {
			p.Devices = toEnd(p.Devices, d)
			p.Capacities = toEnd(p.Capacities, d)
			p.DeviceNames = toEnd(p.DeviceNames, d)
			return warnings, nil
		}
	}
	return nil, fmt.Errorf("no device can hold all the tasks, whose demand is %v; add a cloud, and leave its capacity empty", p.Demand())
}

func toEnd[T envs.Device | float64 | string](list []T, index int) []T {
	moved := list[index]
	return append(slices.Delete(list, index, index+1), moved)
}

func addFogDevices(p *gen.Placement, record document.Record) error {
	name := record.Value("name").Text
	if name == "" {
		return fmt.Errorf("line %d: the device has no name", record.Line)
	}
	owner := fmt.Sprintf("device %.80q", name)
	device := envs.Device{}
	capacity := math.Inf(1)
	count := 1.0
	read := func(into *float64, field string, units unitSystem, needed bool) error {
		value, given, err := readQuantity(record, owner, unitField{field, units})
		if given {
			*into = value
		} else if err == nil && needed {
			err = fmt.Errorf("line %d: %s has no %s", record.Line, owner, field)
		}
		return err
	}
	err := cmp.Or(read(&device.Speed, "speed", noUnits, true), read(&device.Cost, "cost", noUnits, true),
		read(&device.Latency, "latency", timeUnits, true), read(&count, "count", noUnits, false))
	if err == nil && !saysNoLimit(record.Value("capacity").Text) {
		err = read(&capacity, "capacity", noUnits, false)
	}
	switch {
	case err != nil:
		return err
	case !(capacity > 0):
		err = fmt.Errorf("the capacity is %v; leave it empty for no limit, or give a count of 0 to leave the device out", capacity)
	case !wholeUpTo(count, gen.MaxFogDevices) || len(p.Devices)+int(count) > gen.MaxFogDevices:
		err = fmt.Errorf("count is %v; it must be a whole number, and there may be %d devices in all", count, gen.MaxFogDevices)
	default:
		err = cmp.Or(gen.CheckQuantity("speed", device.Speed, gen.MinSpeed), gen.CheckQuantity("cost", device.Cost, 0),
			gen.CheckQuantity("latency", device.Latency, 0))
	}
	if err != nil {
		return onLine(record.Line, owner, err)
	}
	for i := range int(count) {
		p.Devices = append(p.Devices, device)
		p.Capacities = append(p.Capacities, capacity)
		p.DeviceNames = append(p.DeviceNames, fmt.Sprintf("%s-%d", name, i))
	}
	return nil
}

func saysNoLimit(text string) bool {
	return slices.Contains([]string{"-1", "inf", ".inf", "infinity", "∞", "unlimited"}, strings.ToLower(text))
}
