package place

import (
	"math"
	"slices"
	"time"

	"github.com/ppotrain/ppotrain/gen"
)

// Clock writes a shop's times as its file gave them: as dates, with units, or as plain numbers.
type Clock struct {
	shop   *gen.Shop
	layout string
}

// NewClock returns one whose dates have seconds only if some time in the shop needs them, and an offset if its own did.
func NewClock(shop *gen.Shop) Clock {
	layout := "2006-01-02 15:04"
	if !inWholeMinutes(shop) {
		layout += ":05"
	}
	if shop.Origin.Location() != time.UTC {
		layout += "Z07:00"
	}
	return Clock{shop, layout}
}

func inWholeMinutes(shop *gen.Shop) bool {
	times := []float64{float64(shop.Origin.Second())}
	for _, job := range shop.Jobs {
		times = append(times, job.Release)
		if job.Due != nil {
			times = append(times, *job.Due)
		}
		for _, operation := range job.Operations {
			for _, mode := range operation.Modes {
				times = append(times, mode.Duration)
			}
		}
	}
	for _, machine := range shop.Machines {
		times = append(times, machine.Available)
	}
	for _, setup := range shop.Setups {
		times = append(times, setup.Duration)
	}
	return !slices.ContainsFunc(times, func(seconds float64) bool { return math.Abs(math.Remainder(seconds, 60)) > 1e-6 })
}

// Dated reports whether the shop's time 0 is a date.
func (c Clock) Dated() bool { return !c.shop.Origin.IsZero() }

// Time returns the moment that is some seconds after the origin of a dated shop, to the second.
func (c Clock) Time(seconds float64) time.Time {
	return time.Unix(c.shop.Origin.Unix()+int64(math.Round(seconds)), 0).In(c.shop.Origin.Location())
}

// Date writes that moment.
func (c Clock) Date(seconds float64) string { return c.Time(seconds).Format(c.layout) }

// Start returns the date of time 0, or nothing if the shop has no dates.
func (c Clock) Start() string {
	if !c.Dated() {
		return ""
	}
	return c.Date(0)
}

func (c Clock) momentColumn(name string) string {
	if c.Dated() {
		return name
	}
	return c.lengthColumn(name)
}

func (c Clock) momentCell(moment float64) string {
	if c.Dated() {
		return c.Date(moment)
	}
	return c.lengthCell(moment)
}

func (c Clock) lengthColumn(name string) string {
	if c.shop.TimeUnit == "" {
		return name
	}
	return name + "_min"
}

func (c Clock) lengthCell(length float64) string {
	if c.shop.TimeUnit == "" {
		return number(length)
	}
	return number(length / 60)
}
