package importer

import (
	"cmp"
	"strings"

	"github.com/ppotrain/ppotrain/internal/quantity"
	"github.com/ppotrain/ppotrain/internal/table"
)

var kilowatts = unitSystem{bare: 1, hint: "a number, or one with W or kW", factors: map[string]float64{"w": 1e-3, "kw": 1}}

// readPower returns kilowatts, unless the row gives no unit.
func readPower(row shopRecord, field string) (float64, error) {
	if !row.has(field) {
		return 0, nil
	}
	return row.amount(field, kilowatts.withBare(cmp.Or(kilowatts.factors[powerSuffix(row, field)], 1)))
}

func powerSuffix(row shopRecord, field string) string {
	return strings.TrimPrefix(row.key(field), table.Key(field))
}

// settlePowerUnit makes energy come out in kWh, if the powers have units.
func (b *shopBuilder) settlePowerUnit() error {
	var withUnit, without error
	for _, row := range b.machines {
		for _, field := range []string{"power", "idle_power"} {
			text := row.Value(field).Text
			number, notBare := quantity.Float(text)
			switch {
			case !row.has(field):
			case notBare != nil || powerSuffix(row, field) != "":
				withUnit = cmp.Or(withUnit, row.errorf("%s has a unit, but the times have none; give --time-unit", field))
			case number != 0:
				without = cmp.Or(without, row.errorf("%s %.40q has no unit, though other powers do; add kW", field, text))
			}
		}
	}
	switch {
	case withUnit == nil && without != nil && b.clock.inSeconds:
		b.draft.notef("power has no unit, so energy is power times seconds; write it in kW to get kWh")
		return nil
	case withUnit == nil:
		return nil
	case without != nil:
		return without
	case !b.clock.inSeconds:
		return withUnit
	}
	b.EnergyUnit = "kWh"
	for m := range b.Machines {
		b.Machines[m].Power /= 3600
		b.Machines[m].IdlePower /= 3600
	}
	return nil
}
