package importer

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/document"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/foreign"
)

const (
	maxPlatformFileBytes = 4 << 20
	// defaultBandwidth is gigabit Ethernet's, in MB a second.
	defaultBandwidth = 125
)

var platformSchema = document.Schema{
	List:   "devices",
	Beside: []string{"links"},
	Keys: append([][]string{
		{"name", "kind", "device"},
		{"speed"},
		{"count"},
		{"price_per_hour", "price"},
		{"bandwidth_mb_s", "bandwidth"},
		{"latency_s", "latency"},
		{"boot_s", "boot"},
		{"minimum_s", "minimum"},
		{"increment_s", "increment"},
		{"power_w", "power"},
		{"idle_w", "idle", "idle_power", "idle_power_w"},
	}, sizeKeys...),
}

// LoadPlatform reads kinds of device, and any links between them, from CSV, YAML or JSON, which it tells apart by
// content, or a cloud's price list with SkyPilot's columns. A kind's devices are named <name>-0, <name>-1 and so on.
func LoadPlatform(path string) (platform *gen.Platform, warnings []string, err error) {
	return Selection{}.LoadPlatform(path)
}

// LoadPlatform is [LoadPlatform] for a part of a price list.
func (s Selection) LoadPlatform(path string) (platform *gen.Platform, warnings []string, err error) {
	text, err := readInputText(path, maxPriceListBytes)
	if err != nil {
		return nil, nil, err
	}
	platform, warnings, err = s.parsePlatform(text)
	if err != nil {
		return nil, nil, foreign.Explain(path, fmt.Errorf("%s: %w", path, err))
	}
	return platform, fault.InFile(path, warnings), nil
}

func (s Selection) parsePlatform(text []byte) (*gen.Platform, []string, error) {
	if list := findPriceList(text); list != nil {
		return s.parsePriceList(list)
	}
	if s.Region != "" || len(s.Families) > 0 {
		return nil, nil, errors.New("--region and --families apply only to a price list, which has the columns " +
			strings.Join(priceColumns, ", "))
	}
	if len(text) > maxPlatformFileBytes {
		return nil, nil, fmt.Errorf("the file passes the limit of %d MiB", maxPlatformFileBytes>>20)
	}
	devices, warnings, err := parseDevices(text)
	if err != nil {
		return nil, nil, err
	}
	links, doubts, err := parseLinks(text, devices)
	return &gen.Platform{Devices: devices, Links: links}, append(warnings, doubts...), err
}

func parseDevices(text []byte) (devices []gen.Device, warnings []string, err error) {
	var first document.Record
	lineOf := map[string]int{}
	warnings, err = platformSchema.Each(text, func(record document.Record) error {
		kind, count, err := readDeviceKind(record)
		if err != nil {
			return err
		}
		if len(lineOf) == 0 {
			first = record
		}
		// A forgotten price would make a device free, and every cheap schedule would use it.
		for _, field := range []string{"speed", "price_per_hour", "bandwidth_mb_s", "power_w"} {
			if (record.Value(field).Kind == document.Null) != (first.Value(field).Kind == document.Null) {
				return fmt.Errorf("line %d: only one of %.80q and %.80q has %s; give it for every device or for none",
					record.Line, first.Value("name").Text, kind.Name, field)
			}
		}
		if line, twice := lineOf[strings.ToLower(kind.Name)]; twice {
			return fmt.Errorf("line %d: duplicate name %.80q, which line %d also has; use count for several alike",
				record.Line, kind.Name, line)
		}
		if len(devices)+count > gen.MaxDevices {
			return fmt.Errorf("line %d: %w", record.Line, gen.ErrTooManyDevices)
		}
		lineOf[strings.ToLower(kind.Name)] = record.Line
		devices = gen.AppendDevices(devices, kind, count)
		return nil
	})
	if errors.Is(err, document.ErrOtherFormat) {
		err = errors.New("expected CSV with the header name,count,speed,price_per_hour,bandwidth_mb_s,latency_s, or " +
			"a YAML or JSON list of those fields")
	}
	if err != nil {
		return nil, nil, err
	}
	return devices, warnings, gen.CheckPlatform(devices)
}

func readDeviceKind(record document.Record) (kind gen.Device, count int, err error) {
	kind = gen.Device{Name: record.Value("name").Text, Speed: 1, Bandwidth: defaultBandwidth}
	owner := fmt.Sprintf("device %.80q", kind.Name)
	number := 1.0
	if kind.Name == "" {
		return kind, 0, fmt.Errorf("line %d: the device has no name", record.Line)
	}
	read := func(into *float64, name string, units unitSystem) error {
		value, given, err := readQuantity(record, owner, unitField{name, units})
		if given {
			*into = value
		}
		return err
	}
	kind.Cores, kind.Memory, err = readSize(record, owner)
	err = cmp.Or(err, read(&number, "count", noUnits), read(&kind.Speed, "speed", noUnits),
		read(&kind.Price, "price_per_hour", priceUnits),
		read(&kind.Bandwidth, "bandwidth_mb_s", bandwidthUnits), read(&kind.Latency, "latency_s", timeUnits),
		read(&kind.Boot, "boot_s", timeUnits), read(&kind.Minimum, "minimum_s", timeUnits),
		read(&kind.Increment, "increment_s", timeUnits),
		read(&kind.Power, "power_w", powerUnits), read(&kind.Idle, "idle_w", powerUnits))
	switch {
	case err != nil:
		return kind, 0, err
	case record.Value("speed").Kind == document.Null && kind.Cores == 0:
		err = fmt.Errorf("%s has no speed", owner)
	case !wholeUpTo(number, gen.MaxDevices):
		err = fmt.Errorf("%s: count is %v; it must be a whole number from 0 to %d", owner, number, gen.MaxDevices)
	default:
		err = gen.CheckDevice(kind)
	}
	if err != nil {
		return kind, 0, fmt.Errorf("line %d: %w", record.Line, err)
	}
	return kind, int(number), nil
}
