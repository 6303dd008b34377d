package cli

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/ppotrain/ppotrain/envs/shop"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/quantity"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/place"
)

func (o *shopOptions) keepLimit(objective, text string) {
	if o.timeLimits == nil {
		o.timeLimits = map[string]string{}
	}
	o.timeLimits[objective] = text
}

// isDate also takes one that is ambiguous, which gets its own message later.
func isDate(text string) bool {
	_, err := quantity.ParseDate(text, quantity.UnknownOrder)
	return !errors.Is(err, quantity.ErrNoDate)
}

func isTimeOrDate(text string) bool {
	_, notNumber := quantity.Float(text)
	_, notTime := quantity.Seconds(text)
	return notNumber != nil && notTime == nil || isDate(text)
}

// deadlineFlag is --deadline, which for a shop may be a date.
type deadlineFlag struct {
	*setting.Seconds
	shop *shopOptions
}

func (d deadlineFlag) String() string {
	if d.Seconds == nil {
		return ""
	}
	return d.Seconds.String()
}

func (d deadlineFlag) Set(text string) error {
	if isDate(text) {
		d.shop.keepLimit("makespan", text)
		return nil
	}
	return d.Seconds.Set(text)
}

// settleShopLimits turns the limits that have units or are dates into a shop's own numbers.
func (o *placeOptions) settleShopLimits(data *gen.Shop) error {
	objectives := shop.Objectives(data)
	inSeconds := func(name string) bool {
		index := objectives.Index(name)
		return index >= 0 && objectives[index].Unit == "s"
	}
	o.Limits = maps.Clone(o.Limits) // each of several files has its own
	for _, name := range slices.Sorted(maps.Keys(o.Limits)) {
		if o.Limits[name] > 0 && inSeconds(name) {
			o.noteOnce(fmt.Sprintf("the limit on %s has no unit, and so is %s", name, hoursAndMinutes(o.Limits[name])))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(o.shop.timeLimits)) {
		text := o.shop.timeLimits[name]
		if _, repeated := o.Limits[name]; repeated {
			return fmt.Errorf("%s is given two limits", name)
		}
		if objectives.Index(name) >= 0 && !inSeconds(name) {
			return fmt.Errorf("the limit %.40q must be a plain number, since the shop's %s is not in a known unit of time; "+
				"see --time-unit", text, name)
		}
		seconds, err := secondsOfLimit(data, name, text)
		if err != nil {
			return fmt.Errorf("the limit %.40q on %.40s %w", text, name, err)
		}
		o.Limits[name] = seconds
	}
	return nil
}

// secondsOfLimit reads a date as a due date is read: a day lasts until its end, and with no zone it is in the shop's.
func secondsOfLimit(data *gen.Shop, objective, text string) (float64, error) {
	seconds, err := quantity.Seconds(text)
	if err == nil {
		return seconds, nil
	}
	date, err := quantity.ParseDate(text, quantity.UnknownOrder)
	switch {
	case err != nil:
		return 0, err
	case objective != "makespan":
		return 0, errors.New("is a date; give a length of time, such as 1h30m")
	case data.Origin.IsZero():
		return 0, errors.New("is a date, but the shop has none; give --start")
	case date.Zoned && data.Origin.Location() == time.UTC:
		return 0, errors.New("has a time zone, but the shop's dates have none")
	}
	if date.DayOnly {
		date.Time = date.Time.AddDate(0, 0, 1)
	}
	seconds = date.Time.Sub(data.Origin).Seconds()
	if !date.Zoned {
		_, offset := data.Origin.Zone()
		seconds -= float64(offset)
	}
	if seconds < 0 {
		return 0, fmt.Errorf("is before the plan begins, at %s", place.NewClock(data).Date(0))
	}
	return seconds, nil
}
