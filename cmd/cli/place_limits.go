package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/internal/quantity"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/place"
)

// limits are infinite unless they are given.
type limits struct {
	deadline setting.Seconds
	budget   amount
	byEngine bool
}

func noLimits() limits {
	return limits{deadline: setting.Seconds(math.Inf(1)), budget: amount(math.Inf(1))}
}

func (l limits) given() bool { return !math.IsInf(min(float64(l.deadline), float64(l.budget)), 1) }

// parseLimits hands the limits to the search.
func (o *placeOptions) parseLimits(c *cli.Context) error {
	if deadline := float64(o.deadline); !math.IsInf(deadline, 1) {
		o.Deadline = deadline
	}
	if budget := float64(o.budget); !math.IsInf(budget, 1) {
		o.Budgets = []float64{budget}
	}
	switch {
	case c.IsSet("confidence") && o.Confidence == 0:
		return errors.New("--confidence must be above 0, such as 0.95")
	case c.IsSet("confidence") && c.IsSet("noise") && c.IsSet("deadline") && o.Noise == 0:
		o.Confidence = 0 // every run is the plan itself
	case o.byEngine && !o.given():
		return errors.New("--by-engine needs a --deadline or a --budget")
	}
	if o.byEngine {
		o.Engine = &o.engine
	}
	return nil
}

const noiseUsage = "replay with each task's runtime off by up to this `SHARE`, such as 0.3"

// share is a flag for a number from 0 to 1, which may be written as a percentage.
type share float64

func (s *share) String() string {
	if s == nil || *s == 0 {
		return ""
	}
	return strconv.FormatFloat(float64(*s), 'g', -1, 64)
}

func (s *share) Set(text string) error {
	number, percent := strings.CutSuffix(strings.TrimSpace(text), "%")
	v, err := quantity.Float(strings.TrimSpace(number))
	if percent {
		v /= 100
	}
	if err != nil || v < 0 || v > 1 {
		return errors.New("expected a number from 0 to 1, such as 0.95, or a percentage, such as 95%")
	}
	*s = share(v)
	return nil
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

// pick returns the index of the schedule that the limits choose. If no schedule meets them, it returns the nearest, and
// an error that says how near that is.
func (l limits) pick(front place.Front) (index int, missed error) {
	deadline, budget, none := float64(l.deadline), float64(l.budget), math.Inf(1)
	onTime, affordable := front.Within(deadline, none), front.Within(none, budget)
	at := func(s place.Schedule) int {
		return slices.IndexFunc(front, func(other place.Schedule) bool { return other.Objectives == s.Objectives })
	}
	last, both := len(front)-1, front.Within(deadline, budget)
	switch {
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
