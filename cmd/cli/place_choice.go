package cli

import (
	"context"
	"errors"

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
		c.Schedule = r.Safest.Schedule
		c.missed = o.unsafe(r.Safest)
	case c.limited:
		index, missed := pick(r, r.Front.Points())
		c.Schedule = r.Front[index]
		c.missed = missed
	}
	if r.Shop != nil {
		return o.answerForShop(ctx, r, c)
	}
	if r.Workflow == nil || !c.limited && !c.alone && len(o.exports) == 0 && o.Noise == 0 {
		return c, nil
	}
	if c.missed != nil && o.impossible() {
		c.missed = errors.Join(c.missed, errImpossible)
	}
	plan, err := place.NewPlan(r.Workflow, c.Schedule)
	if err == nil {
		c.answer, err = o.answer(ctx, plan)
	}
	return c, err
}

// picked is the choice of --pick, which stands whatever the limits say.
func (o *placeOptions) picked(r *place.Result) (choice, error) {
	all := r.Numbered()
	if o.pick > len(all) {
		return choice{}, fault.Inputf("--pick is %d, but the search found %s", o.pick, count(len(all), "schedule"))
	}
	return choice{Schedule: all[o.pick-1], limited: true}, nil
}

// plan returns nil unless the choice has an answer.
func (c choice) plan() *place.Plan {
	if c.answer == nil {
		return nil
	}
	return c.answer.plan
}
