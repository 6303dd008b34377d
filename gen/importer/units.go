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
	timeUnits  = unitSystem{bare: 1, isTime: true, hint: "seconds, or a number with ms, s, min or h", factors: map[string]float64{
		"ms": 1e-3, "s": 1, "sec": 1, "second": 1, "seconds": 1, "m": 60, "min": 60, "minute": 60, "minutes": 60,
		"h": 3600, "hour": 3600, "hours": 3600,
	}}
	sizeUnits = unitSystem{hint: "a number with B, kB, MB, GB, TB, KiB, MiB, GiB or TiB", factors: map[string]float64{
		"b": 1, "bytes": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12,
		"kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "tib": 1 << 40,
	}}
	bandwidthUnits = unitSystem{bare: 1, hint: "MB a second, or a number with MB/s, GB/s, Mbit/s or Gbit/s", factors: map[string]float64{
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
	unit, factor := strings.TrimSpace(text[end:]), u.bare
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
		return 0, fmt.Errorf("line %d: %s: %.40q could be bits or bytes; expected %s", node.Line, what, node.Text, u.hint)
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
		if value, err = field.units.read(node, owner+": "+field.name); err != nil {
			return 0, false, err
		}
		first = field.name
	}
	return value, first != "", nil
}
