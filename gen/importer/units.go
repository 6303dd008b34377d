package importer

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/ppotrain/ppotrain/internal/document"
	"github.com/ppotrain/ppotrain/internal/quantity"
)

// unitSystem reads typed quantities, such as "1.5 GB" or "4 min".
type unitSystem struct {
	factors map[string]float64 // by lower-case unit
	bare    float64            // the factor of a number with no unit, or 0 if it needs one
	hint    string
	signs   string // that may stand before or after the number, and change nothing
	isTime  bool   // all that [quantity.Seconds] reads is allowed too
}

var (
	noUnits    = unitSystem{bare: 1, hint: "a number with no unit"}
	priceUnits = unitSystem{bare: 1, hint: "the price of an hour", signs: "$€£¥ \u00a0"}
	timeUnits  = unitSystem{bare: 1, isTime: true, hint: "seconds, or a number with ms, s, min or h",
		factors: map[string]float64{
			"ms": 1e-3, "s": 1, "sec": 1, "second": 1, "seconds": 1, "m": 60, "min": 60, "minute": 60, "minutes": 60,
			"h": 3600, "hour": 3600, "hours": 3600,
		}}
	sizeUnits = unitSystem{hint: "a number with B, kB, MB, GB, TB, KiB, MiB, GiB or TiB", factors: map[string]float64{
		"b": 1, "bytes": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12,
		"kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "tib": 1 << 40,
	}}
	coreUnits = unitSystem{bare: 1, hint: "a number of cores, or thousandths as in 500m",
		factors: map[string]float64{"m": 1e-3}}
	// memoryUnits are in GB, and include Kubernetes' own.
	memoryUnits = unitSystem{hint: "a number with MB, GB, TB, MiB, GiB or TiB", factors: map[string]float64{
		"b": 1e-9, "kb": 1e-6, "mb": 1e-3, "gb": 1, "tb": 1e3, "k": 1e-6, "m": 1e-3, "g": 1, "t": 1e3,
		"kib": 1 << 10 / 1e9, "mib": 1 << 20 / 1e9, "gib": 1 << 30 / 1e9, "tib": 1 << 40 / 1e9,
		"ki": 1 << 10 / 1e9, "mi": 1 << 20 / 1e9, "gi": 1 << 30 / 1e9, "ti": 1 << 40 / 1e9,
	}}
	powerUnits = unitSystem{bare: 1, hint: "watts, or a number with W or kW",
		factors: map[string]float64{"w": 1, "kw": 1e3}}
	bandwidthUnits = unitSystem{bare: 1, hint: "MB a second, or a number with MB/s, GB/s, Mbit/s or Gbit/s",
		factors: map[string]float64{
			"mb/s": 1, "gb/s": 1000, "mbit/s": 0.125, "gbit/s": 125,
		}}

	// bitsOrBytes matches the units, such as Mb, that mean bits to some and bytes to others.
	bitsOrBytes = regexp.MustCompile(`^[KMGT]b(/s)?$`)
)

// withBare returns the system for a field whose name gives the unit.
func (u unitSystem) withBare(factor float64) unitSystem {
	u.bare = factor
	return u
}

// read returns a value in the system's base unit. In an error, what stands for the value.
func (u unitSystem) read(node *document.Node, what string) (float64, error) {
	if node.Kind != document.Scalar {
		return 0, fmt.Errorf("line %d: %s: expected %s", node.Line, what, u.hint)
	}
	text := strings.Trim(node.Text, u.signs)
	end := strings.LastIndexAny(text, "0123456789.") + 1
	unit := strings.TrimSpace(text[end:])
	factor := u.bare
	if unit != "" {
		factor = u.factors[strings.ToLower(unit)]
	}
	value, err := quantity.Float(text[:end])
	if u.isTime && (err != nil || factor == 0) {
		seconds, notTime := quantity.Seconds(text)
		if notTime == nil {
			return seconds, nil
		} else if err != nil {
			err = notTime
		}
	}
	switch {
	case end > 0 && err != nil:
		return 0, fmt.Errorf("line %d: %s: %.40q %w", node.Line, what, node.Text, err)
	case factor != 0 && bitsOrBytes.MatchString(unit):
		return 0, fmt.Errorf("line %d: %s: %.40q could be bits or bytes; expected %s",
			node.Line, what, node.Text, u.hint)
	case end == 0, factor == 0 && (unit != "" || value != 0):
		return 0, fmt.Errorf("line %d: %s: found %.40q; expected %s", node.Line, what, node.Text, u.hint)
	}
	return value * factor, nil
}

// unitField is one of the fields that can give a quantity.
type unitField struct {
	name  string
	units unitSystem
}

// readQuantity reads whichever of the fields a record has. In an error, owner stands for the record.
func readQuantity(record document.Record, owner string, fields ...unitField) (value float64, given bool, err error) {
	first := ""
	for _, field := range fields {
		node := record.Value(field.name)
		if node.Kind == document.Null {
			continue
		}
		if first != "" {
			return 0, false, fmt.Errorf("line %d: %s has both %s and %s; keep one", node.Line, owner, first, field.name)
		}
		value, err = field.units.read(node, owner+": "+field.name)
		if err != nil {
			return 0, false, err
		}
		first = field.name
	}
	return value, first != "", nil
}

// The fields that give the size of a task's request, and of a device.
var (
	sizeKeys = [][]string{
		{"cores", "cpus", "vcpus", "threads"}, {"memory_gb", "mem_gb", "ram_gb"}, {"memory", "mem", "ram"},
		{"memory_mb", "mem_mb"},
	}
	memoryFields = []unitField{
		{"memory_gb", memoryUnits.withBare(1)}, {"memory", memoryUnits}, {"memory_mb", memoryUnits.withBare(1e-3)},
	}
)

// readSize reads cores, and memory in GB. Each is 0 if it is left out.
func readSize(record document.Record, owner string) (cores, memory float64, err error) {
	cores, given, err := readQuantity(record, owner, unitField{"cores", coreUnits})
	if err != nil {
		return 0, 0, err
	}
	if given && cores <= 0 {
		return 0, 0, fmt.Errorf("line %d: %s: cores is %v; give more than 0, or leave it out",
			record.Line, owner, cores)
	}
	memory, _, err = readQuantity(record, owner, memoryFields...)
	return cores, memory, err
}
