package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/pictures"
	"github.com/ppotrain/ppotrain/place"
)

// completePage lets a page judge, save and export each of its schedules.
func (o *placeOptions) completePage(ctx context.Context, page *pictures.Page, c choice) {
	page.Judge = func(s place.Schedule, plan *place.Plan) (pictures.Verdict, error) {
		return o.verdict(ctx, page.Result, s, plan)
	}
	page.Command = o.exportCommand
	if page.Workflow == nil && page.Shop == nil {
		page.Command = func(int) string { return "" }
	}
	if page.Workflow != nil && !page.Workflow.Workflow().IsShop() {
		page.Rules = &o.rules
	}
	if c.missed != nil {
		text := strings.ReplaceAll(c.missed.Error(), "\n", "; ")
		page.Missed = strings.ToUpper(text[:1]) + text[1:] + "."
	}
}

// verdict says whether a schedule meets the limits and the confidence. Its plan may be nil.
func (o *placeOptions) verdict(ctx context.Context, r *place.Result, s place.Schedule, plan *place.Plan) (v pictures.Verdict, err error) {
	if !r.Goal.Limited() {
		return v, nil
	}
	var sentences []string
	for i, name := range r.Objectives.Names() {
		limit := r.Goal.Limits.At(i)
		if limit > 0 && !reaches(s.At(i), limit) {
			what := cmp.Or(map[string]string{"time": "deadline", "cost": "budget"}[name], "limit on "+name)
			sentences = append(sentences, fmt.Sprintf("It misses the %s with %s, %s.", what, roundedUp(s.At(i)), excess(s.At(i), limit)))
		}
	}
	v.Misses = sentences != nil
	spread, err := o.spreadOf(ctx, r, s, plan)
	if spread != nil && spread.OnTime != nil {
		text := fmt.Sprintf("It is on time in %s of %s", onTime(*spread.OnTime), count(spread.Replays, "replay"))
		switch wanted := o.rules.Confidence; {
		case *spread.OnTime < wanted && (r.Safest == nil || !r.Safest.Met || s.Objectives != r.Safest.Objectives):
			v.Misses = true
			text += ", which misses the confidence of " + percent(wanted)
		case s.Point != nil && s.Point.Late:
			v.Misses = true
			text += ", which is too near to the confidence of " + percent(wanted) + " to rely on"
		}
		sentences = append(sentences, text+".")
	}
	if !v.Misses {
		sentences = slices.Insert(sentences, 0, "It meets the limits.")
	}
	v.Text = strings.Join(sentences, " ")
	return v, err
}

// spreadOf returns nil if every run of a schedule is the same.
func (o *placeOptions) spreadOf(ctx context.Context, r *place.Result, s place.Schedule, plan *place.Plan) (*place.Spread, error) {
	const fewReplays = 200 // a page has many schedules
	switch {
	case s.Point != nil && !o.rules.Certain():
		return s.Point.Spread, nil
	case s.Point != nil || plan == nil || o.Noise == 0 || o.Deadline == 0:
		return nil, nil
	}
	trial := place.Trial{Noise: o.Noise, Deadline: o.Deadline, Seed: o.Seed, Threads: o.Threads}
	if r.Safest == nil || s.Objectives != r.Safest.Objectives {
		trial.Replays = fewReplays
	}
	return plan.Spread(ctx, trial)
}

// describe tells of any schedule on the page.
func (o *placeOptions) describe(
	ctx context.Context, result *place.Result, choice choice, s place.Schedule, plan *place.Plan,
) (blocks []pictures.Block, err error) {
	if result.Fleet != nil {
		return o.describeForEngine(result, choice, plan), nil
	}
	if result.Shop != nil {
		return o.shortened(o.shopBlocks(result, choice, s), pageRows), nil
	}
	if plan == nil {
		return []pictures.Block{{Text: fmt.Sprintf("This schedule has %s.", totalsText(result, s.Objectives))}}, nil
	}
	a := choice.answer
	name := choice.name()
	if s.Objectives != choice.Objectives || a == nil {
		// Another schedule was not chosen for the limits, and so is held against those that are as fast.
		unlimited := placeOptions{bounds: o.bounds, engine: o.engine}
		a, err = unlimited.answer(ctx, plan)
		if err != nil {
			return nil, err
		}
		name = "This schedule"
	}
	return o.shortened(a.blocks(name, o.calibrated()), pageRows), nil
}
