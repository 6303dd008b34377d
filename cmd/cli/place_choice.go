package cli

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/place"
)

// choice is the schedule that the limits choose or, without limits, the front's knee.
type choice struct {
	place.Schedule
	limited, alone bool          // limits were given; the front has no other
	missed         error         // says how near it comes, if no schedule meets the limits
	answer         *answer       // nil unless it is a workflow's, and the user has asked about one schedule
	ofShop         *place.Answer // nil unless it is a shop's that has bounds
}

func (c choice) name() string {
	switch {
	case c.missed != nil:
		return "The nearest schedule"
	case c.limited:
		return "The chosen schedule"
	case c.alone:
		return "The schedule"
	}
	return "The most balanced schedule"
}

func (c choice) mark() string {
	switch {
	case c.missed != nil:
		return "nearest"
	case c.limited:
		return "chosen"
	}
	return "most balanced"
}

func (o *placeOptions) choose(ctx context.Context, r *place.Result) (c choice, err error) {
	if r.Fleet != nil {
		return o.chooseForEngine(r)
	}
	c = choice{Schedule: r.Front[balanced(r)], limited: o.given(), alone: len(r.Front) == 1}
	switch {
	case r.Workflow == nil && r.Shop == nil && len(o.exports) > 0:
		return c, fault.Inputf("--export applies only to a workflow or a shop")
	case o.pick > 0:
		c, err = o.picked(r)
		if err != nil {
			return c, err
		}
	case r.Safest != nil:
		c.Schedule, c.missed = r.Safest.Schedule, o.unsafe(r.Safest)
	case c.limited:
		index, missed := pick(r, r.Front.Points())
		c.Schedule, c.missed = r.Front[index], missed
	}
	if r.Shop != nil {
		return o.answerForShop(ctx, r, c)
	}
	if r.Workflow == nil || !c.limited && !c.alone && len(o.exports) == 0 && o.Noise == 0 {
		return c, nil
	}
	if c.missed != nil && o.impossible() {
		c.missed = errors.Join(c.missed, errors.New("the lower bounds prove that no schedule can"))
	}
	plan, err := place.NewPlan(r.Workflow, c.Schedule)
	if err == nil {
		c.answer, err = o.answer(ctx, plan)
	}
	return c, err
}

// impossible reports whether the bounds rule the limits out.
func (o *placeOptions) impossible() bool {
	least := o.bounds.CostWithin(float64(o.deadline))
	return math.IsInf(least, 1) || !reaches(least, float64(o.budget))
}

// unsafe returns nil if the safest schedule meets the limits, and else how near it comes.
func (o *placeOptions) unsafe(s *place.Safest) error {
	if !s.Met {
		needed := max(s.SafeTime, s.Time)
		return fmt.Errorf("no schedule found meets the deadline of %s in %s of the replays: the safest needs %s, %s",
			significant(o.Deadline), percent(o.Confidence), roundedUp(needed), excess(needed, o.Deadline))
	}
	if budget := float64(o.budget); len(place.Front{s.Schedule}.Within(math.Inf(1), budget)) == 0 {
		return fmt.Errorf("no schedule found meets both limits: the cheapest that is on time in %s of the replays costs %s, %s",
			percent(o.Confidence), significant(s.Cost), excess(s.Cost, budget))
	}
	return nil
}
