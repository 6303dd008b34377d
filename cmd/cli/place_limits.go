package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/ppotrain/ppotrain/internal/quantity"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/place"
)

// limits are infinite unless they are given.
type limits struct {
	deadline setting.Seconds
	budget   amount
}

// amount is a flag for a number that is not negative.
type amount float64

func (a *amount) String() string {
	if a == nil || math.IsInf(float64(*a), 1) {
		return ""
	}
	return strconv.FormatFloat(float64(*a), 'g', -1, 64)
}

func (a *amount) Set(text string) error {
	v, err := quantity.Float(text)
	if quantity.IsAmbiguous(err) {
		return fmt.Errorf("it %w", err)
	} else if err != nil || v < 0 {
		return errors.New("expected a number that is not negative, such as 0.25")
	}
	*a = amount(v)
	return nil
}

// choose returns the index of the schedule that the limits choose, or -1 if there are none. If no schedule meets
// them, it returns the nearest, and an error that says how near that is.
func (l limits) choose(front place.Front) (index int, missed error) {
	deadline, budget, none := float64(l.deadline), float64(l.budget), math.Inf(1)
	onTime, affordable := front.Within(deadline, none), front.Within(none, budget)
	at := func(s place.Schedule) int {
		return slices.IndexFunc(front, func(other place.Schedule) bool { return other.Objectives == s.Objectives })
	}
	last, both := len(front)-1, front.Within(deadline, budget)
	switch {
	case deadline == none && budget == none:
		return -1, nil
	case len(onTime) == 0:
		return 0, fmt.Errorf("no schedule found meets the deadline of %s: the fastest takes %s, %s",
			significant(deadline), significant(front[0].Time), excess(front[0].Time, deadline))
	case len(affordable) == 0:
		return last, fmt.Errorf("no schedule found meets the budget of %s: the cheapest costs %s, %s",
			significant(budget), significant(front[last].Cost), excess(front[last].Cost, budget))
	case deadline == none:
		return at(affordable.Fastest()), nil
	case len(both) > 0:
		return at(both.Cheapest()), nil
	}
	index = len(onTime) - 1
	cost, time := front[index].Cost, affordable[0].Time
	return index, fmt.Errorf("no schedule found meets both limits: the cheapest that is on time costs %s, %s; "+
		"the fastest within the budget takes %s, %s",
		significant(cost), excess(cost, budget), significant(time), excess(time, deadline))
}

func excess(value, limit float64) string {
	text := "which is " + significant(value-limit)
	if limit > 0 {
		text += " (" + strconv.FormatFloat(100*(value/limit-1), 'f', 1, 64) + "%)"
	}
	return text + " over"
}
