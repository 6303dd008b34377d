package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/quantity"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/place"
	"github.com/ppotrain/ppotrain/solve"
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

func limitFlag() cli.Flag {
	return &cli.StringSliceFlag{
		Name:  "limit",
		Usage: "`NAME=VALUE`: choose the best schedule in which that objective is at most the value; repeat it for several",
	}
}

// given reports whether there is any limit.
func (o *placeOptions) given() bool {
	return o.Deadline > 0 || o.Budget != nil || len(o.Limits)+len(o.shop.timeLimits) > 0
}

// parseLimit reads one value of --limit. Those on the time and the cost are also the deadline and the budget.
func (o *placeOptions) parseLimit(text string) (err error) {
	name, value, found := strings.Cut(text, "=")
	name = strings.ToLower(strings.TrimSpace(name))
	if !found || name == "" {
		return errors.New("expected NAME=VALUE, as in energy=500")
	}
	var most amount
	_, repeated := o.Limits[name]
	repeated = repeated || o.shop.timeLimits[name] != ""
	switch {
	case repeated, name == "time" && o.deadline != noLimits().deadline, name == "cost" && o.budget != noLimits().budget:
		return fmt.Errorf("%s has a limit already", name)
	case name == "time":
		err = o.deadline.Set(value)
		most = amount(o.deadline)
	case name == "cost":
		err = o.budget.Set(value)
		most = o.budget
	case isTimeOrDate(value):
		o.shop.keepLimit(name, value)
		return nil
	default:
		err = most.Set(value)
	}
	o.Limits[name] = float64(most)
	return err
}

// parseLimits hands the limits to the search.
func (o *placeOptions) parseLimits(c *cli.Context) error {
	o.Limits = map[string]float64{}
	for _, list := range c.StringSlice("limit") {
		for _, text := range splitLimits(list) {
			if err := o.parseLimit(text); err != nil {
				return fmt.Errorf("--limit %q: %w", text, err)
			}
		}
	}
	if o.deadline != noLimits().deadline {
		o.Deadline = max(float64(o.deadline), math.SmallestNonzeroFloat64) // zero would be none
	}
	if o.budget != noLimits().budget {
		o.Budget = new(float64(o.budget))
	}
	switch {
	case c.IsSet("confidence") && o.Confidence == 0:
		return errors.New("--confidence must be above 0, such as 0.95")
	case c.IsSet("confidence") && c.IsSet("noise") && c.IsSet("deadline") && o.Noise == 0:
		o.Confidence = 0 // every run is the plan itself
	}
	return nil
}

// splitLimits cuts a list at each comma that a name follows. Any other comma belongs to a number.
func splitLimits(list string) (limits []string) {
	for i, part := range strings.Split(list, ",") {
		if i > 0 && !strings.Contains(part, "=") {
			limits[len(limits)-1] += "," + part
		} else {
			limits = append(limits, part)
		}
	}
	return limits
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

// pick returns the index of the point that a result's goal chooses. If none meets the limits, it returns the nearest, and
// an error that says how near that is.
func pick(r *place.Result, points []envs.Objectives) (index int, missed error) {
	goal := solve.Completed(r.Goal, len(r.Objectives))
	index = solve.Choose(points, goal, r.Scale)
	if goal.Met(points[index]) {
		return index, nil
	}
	var limited []int
	for i, limit := range goal.Limits.Array() {
		if limit > 0 {
			limited = append(limited, i)
		}
	}
	for _, i := range limited {
		least := solve.Choose(points, envs.Only(i), r.Scale)
		if !slices.ContainsFunc(points, envs.Goal{}.Within(i, goal.Limits.At(i)).Met) {
			return least, missesOne(r.Objectives[i].Name, points[least].At(i), goal.Limits.At(i), writer(r, i, significant))
		}
	}
	if slices.Equal(r.Objectives.Names(), envs.TimeAndCost().Names()) && len(points) > 1 {
		return missesBoth(points, goal.Limits, r.Scale)
	}
	var passed []string
	for _, i := range limited {
		value, limit := points[index].At(i), goal.Limits.At(i)
		if value > limit {
			write := writer(r, i, significant)
			passed = append(passed, fmt.Sprintf("%s %s, %s", r.Objectives[i].Name, write(value), excessAs(write, value, limit)))
		}
	}
	return index, fmt.Errorf("no schedule found meets all the limits: the nearest has %s", strings.Join(passed, "; and "))
}

func missesOne(objective string, least, limit float64, write func(float64) string) error {
	if limit == math.SmallestNonzeroFloat64 {
		limit = 0
	}
	format := "no schedule found meets the limit of %s on " + strings.ReplaceAll(objective, "%", "%%") + ": the least is %s, %s"
	switch objective {
	case "time", "makespan":
		format = "no schedule found meets the deadline of %s: the fastest takes %s, %s"
	case "cost":
		format = "no schedule found meets the budget of %s: the cheapest costs %s, %s"
	}
	return fmt.Errorf(format, write(limit), write(least), excessAs(write, least, limit))
}

// missesBoth is for a deadline and a budget that can each be met alone. The nearest is the cheapest that is on time.
func missesBoth(points []envs.Objectives, limits, scale envs.Objectives) (nearest int, _ error) {
	nearest = solve.Choose(points, envs.Only(1).Within(0, limits.Time), scale)
	affordable := solve.Choose(points, envs.Only(0).Within(1, limits.Cost), scale)
	cost, time := points[nearest].Cost, points[affordable].Time
	return nearest, fmt.Errorf("no schedule found meets both limits: the cheapest that is on time costs %s, %s; "+
		"the fastest within the budget takes %s, %s",
		significant(cost), excess(cost, limits.Cost), significant(time), excess(time, limits.Time))
}

func excess(value, limit float64) string { return excessAs(significant, value, limit) }

func excessAs(write func(float64) string, value, limit float64) string {
	text := "which is " + write(value-limit)
	if limit > math.SmallestNonzeroFloat64 {
		text += " (" + strconv.FormatFloat(100*(value/limit-1), 'f', 1, 64) + "%)"
	}
	return text + " over"
}
