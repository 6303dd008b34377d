package cli

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/internal/setting"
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
