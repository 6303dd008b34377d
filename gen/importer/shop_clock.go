package importer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ppotrain/ppotrain/internal/document"
	"github.com/ppotrain/ppotrain/internal/quantity"
	"github.com/ppotrain/ppotrain/internal/table"
)

// timeSuffixes are the units that may end a field's name, as in duration_min or "Due (h)".
var timeSuffixes = []string{"s", "sec", "seconds", "min", "mins", "minutes", "h", "hr", "hrs", "hours", "d", "days"}

// withTimeUnits returns a field's spellings, each also with every unit.
func withTimeUnits(spellings ...string) []string {
	all := slices.Clone(spellings)
	for _, spelling := range spellings {
		for _, suffix := range timeSuffixes {
			all = append(all, spelling+"_"+suffix)
		}
	}
	return all
}

// columnUnits has the seconds in the unit that a field's name gives, by the name's [table.Key].
var columnUnits = func() map[string]float64 {
	units := map[string]float64{}
	for _, schema := range []document.Schema{operationSchema, machineSchema, setupSchema} {
		for _, spelling := range slices.Concat(schema.Keys...) {
			if suffix := spelling[strings.LastIndexByte(spelling, '_')+1:]; slices.Contains(timeSuffixes, suffix) {
				units[table.Key(spelling)], _ = quantity.Seconds("1" + suffix)
			}
		}
	}
	return units
}()

// timeCell is a length of time or a moment, in a row.
type timeCell struct {
	row   shopRecord
	field string
}

func (c timeCell) text() string { return c.row.Value(c.field).Text }

// unit returns the seconds in the unit that the field's name gives, or 0.
func (c timeCell) unit() float64 { return columnUnits[c.row.key(c.field)] }

func (c timeCell) errorf(format string, args ...any) error {
	return c.row.errorf("%s: %.40q %w", c.field, c.text(), fmt.Errorf(format, args...))
}

// shopClock turns the times in a shop's tables into numbers of one unit. It looks at all of them first, since one
// date can tell how to read another.
type shopClock struct {
	// unit is the seconds in a number that has no unit, or 0 if the file does not say.
	unit float64
	// inSeconds says that the file gives some unit or date. Otherwise its numbers are kept as they are.
	inSeconds bool
	order     quantity.DayOrder
	dates     map[string]quantity.Date // by their text
	origin    quantity.Date
	// noStart is the error if the origin is a mere guess. A misspelt name can cause that, and so is told of first.
	noStart error
}

func newShopClock(tables *shopTables, d *draft) (*shopClock, error) {
	c := &shopClock{dates: map[string]quantity.Date{}}
	if tables.timeUnit != "" {
		unit, err := quantity.Seconds("1 " + tables.timeUnit)
		if err != nil {
			return nil, fmt.Errorf("the time unit is %.40q; expected s, min, h or d", tables.timeUnit)
		}
		c.unit = unit
	}
	moments := slices.Concat(timeCells(tables.operations, "release", "due"), timeCells(tables.jobs, "release", "due"),
		timeCells(tables.machines, "available"))
	if err := refuseSerialDates(moments); err != nil {
		return nil, err
	}
	dates := slices.DeleteFunc(slices.Clone(moments), func(cell timeCell) bool { return !isDate(cell.text()) })
	if err := c.readDates(dates); err != nil {
		return nil, err
	}
	if err := c.findOrigin(tables, dates, d); err != nil {
		return nil, err
	}
	others := slices.Concat(moments, timeCells(tables.setups, "duration"))
	if err := c.checkUnits(timeCells(tables.operations, "duration"), others); err != nil {
		return nil, cmp.Or(c.noStart, err)
	}
	return c, nil
}

func timeCells(rows []shopRecord, fields ...string) (cells []timeCell) {
	for _, row := range rows {
		for _, field := range fields {
			if row.has(field) {
				cells = append(cells, timeCell{row, field})
			}
		}
	}
	return cells
}

// refuseSerialDates fails if the moments look like a spreadsheet's dates that have lost their format. Those are counts of
// days since 1900, and so differ by little for their size.
func refuseSerialDates(moments []timeCell) error {
	const year2015, year2040, days = 42_005, 51_136, 366
	var numbers []float64
	for _, cell := range moments {
		number, err := quantity.Float(cell.text())
		if err != nil || cell.unit() > 0 || number != 0 && (number < year2015 || number >= year2040) {
			return nil //nolint:nilerr // what is no number is no such date
		}
		numbers = append(numbers, number)
	}
	first := slices.IndexFunc(numbers, func(number float64) bool { return number != 0 })
	numbers = slices.DeleteFunc(numbers, func(number float64) bool { return number == 0 })
	if first < 0 || slices.Min(numbers) == slices.Max(numbers) || slices.Max(numbers)-slices.Min(numbers) > days {
		return nil
	}
	return moments[first].errorf("is ambiguous, since it may be a spreadsheet's count of days; write dates as "+
		"2027-01-31 06:00, or for times name the column with their unit, as in %s_s", moments[first].field)
}

// isDate reports whether a moment is to be read as a date, and not as a time from the start.
func isDate(text string) bool {
	_, err := quantity.Seconds(text)
	return err != nil && !quantity.IsAmbiguous(err)
}

func (c *shopClock) readDates(cells []timeCell) error {
	var witness timeCell // of the order
	seen := map[string]bool{}
	for _, cell := range cells {
		if seen[cell.text()] {
			continue
		}
		seen[cell.text()] = true
		switch order := quantity.OrderOf(cell.text()); {
		case order == quantity.UnknownOrder || order == c.order:
		case c.order != quantity.UnknownOrder:
			return cell.errorf("has its day and month in another order than %.40q at %s", witness.text(), witness.row.place())
		default:
			c.order = order
			witness = cell
		}
	}
	for _, cell := range cells {
		if _, known := c.dates[cell.text()]; known {
			continue
		}
		date, err := quantity.ParseDate(cell.text(), c.order)
		if errors.Is(err, quantity.ErrNoDate) {
			return cell.errorf("%w, nor a time such as 90 or 1h30m", err)
		}
		if err != nil {
			return cell.errorf("%w", err)
		}
		c.dates[cell.text()] = date
		if date.Zoned != c.dates[cells[0].text()].Zoned {
			return cell.errorf("and %.40q at %s are ambiguous, since only one has a time zone; give all dates one, or none",
				cells[0].text(), cells[0].row.place())
		}
	}
	return nil
}

// findOrigin takes the start that is given. Otherwise the first date of a release or a machine will do, if nothing
// can happen before it.
func (c *shopClock) findOrigin(tables *shopTables, dates []timeCell, d *draft) error {
	if tables.start != "" {
		return c.readStart(tables.start, dates)
	}
	if len(dates) == 0 {
		return nil
	}
	dated := map[string]map[string]bool{"job": {}, "machine": {}} // those that wait for a date
	for _, cell := range dates {
		if cell.field == "due" {
			continue
		}
		owner := "job"
		if cell.field == "available" {
			owner = "machine"
		}
		dated[owner][foldName(cell.row.name(owner))] = true
		if date := c.dates[cell.text()]; c.origin.Time.IsZero() || date.Time.Before(c.origin.Time) {
			c.origin = date
		}
	}
	allWait := func(owner string) bool {
		return !slices.ContainsFunc(tables.operations, func(r shopRecord) bool { return !dated[owner][foldName(r.name(owner))] })
	}
	if !allWait("job") && !allWait("machine") {
		c.origin = c.dates[dates[0].text()]
		c.noStart = dates[0].errorf(`is a date, but nothing says when the plan begins; give --start "2027-01-31 06:00", ` +
			"or every job a release date")
		return nil
	}
	d.notef("the plan begins at %s, the first date of a release or a machine", c.origin.Time.Format("2006-01-02 15:04"))
	return nil
}

// readStart takes a start with no offset to be in the zone of the file's dates.
func (c *shopClock) readStart(text string, dates []timeCell) (err error) {
	c.origin, err = quantity.ParseDate(text, c.order)
	if err != nil {
		return fmt.Errorf("the start %.40q %w", text, err)
	}
	if len(dates) == 0 {
		return nil
	}
	first := c.dates[dates[0].text()]
	if c.origin.Zoned && !first.Zoned {
		return dates[0].errorf("has no time zone, but the start %.40q does; give all dates one, or none", text)
	}
	if !c.origin.Zoned {
		_, offset := first.Time.Zone()
		c.origin.Time = c.origin.Time.Add(-time.Duration(offset) * time.Second).In(first.Time.Location())
	}
	return nil
}

// checkUnits refuses a bare number beside dates or units, since it could as well be minutes as seconds. Only an
// operation's duration, beside others that have units, is taken for seconds.
func (c *shopClock) checkUnits(durations, others []timeCell) error {
	durations = slices.DeleteFunc(durations, func(cell timeCell) bool { return saysNever(cell.text()) })
	hasUnit := func(cell timeCell) bool {
		_, notBare := quantity.Float(cell.text())
		return notBare != nil || cell.unit() > 0
	}
	all := slices.Concat(durations, others)
	c.inSeconds = c.unit > 0 || !c.origin.Time.IsZero() || slices.ContainsFunc(all, hasUnit)
	if c.unit > 0 || !c.inSeconds {
		return nil
	}
	if slices.ContainsFunc(durations, hasUnit) {
		all = others
	}
	// What is no time at all gets its own message later.
	isFaulty := func(cell timeCell) bool {
		_, err := quantity.Seconds(cell.text())
		_, date := c.dates[cell.text()]
		return err != nil && !date
	}
	if slices.ContainsFunc(durations, isFaulty) || slices.ContainsFunc(others, isFaulty) {
		return nil
	}
	for _, cell := range all {
		if number, _ := quantity.Float(cell.text()); number != 0 && !hasUnit(cell) {
			return cell.errorf("is ambiguous, since it has no unit and the shop has dates or units; write it as \"%s min\", "+
				"name the column %s_min, or give --time-unit", cell.text(), cell.field)
		}
	}
	return nil
}

// length reads a field that is a length of time.
func (c *shopClock) length(row shopRecord, field string) (float64, error) {
	if !row.has(field) {
		return 0, row.errorf("the row has no %s", field)
	}
	return row.amount(field, timeUnits.withBare(cmp.Or(timeCell{row, field}.unit(), c.unit, 1)))
}

// moment reads a field as the time from the origin. A job that is due on a day is on time until that day ends.
func (c *shopClock) moment(row shopRecord, field string) (float64, error) {
	cell := timeCell{row, field}
	date, found := c.dates[cell.text()]
	if !found {
		return c.length(row, field)
	}
	if date.DayOnly && field == "due" {
		date.Time = date.Time.AddDate(0, 0, 1)
	}
	if date.Time.Sub(c.origin.Time).Abs() > maxHorizon {
		return 0, cell.errorf("is more than %d years from the plan's start", maxHorizonYears)
	}
	return date.Time.Sub(c.origin.Time).Seconds(), nil
}

const (
	maxHorizonYears = 200
	maxHorizon      = maxHorizonYears * 365 * 24 * time.Hour
)
