package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/pictures"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/chart"
	"github.com/ppotrain/ppotrain/place"
)

// shopAnswer tells of one of a shop's schedules, in the terms of the shop's file.
type shopAnswer struct {
	place.ShopPlan
	clock place.Clock
	jobs  []place.JobTimes
}

// shopBlocks tell of any schedule of a shop: its totals, its distance from a bound, and how each job fares.
func (o *placeOptions) shopBlocks(r *place.Result, c choice, s place.Schedule) []pictures.Block {
	a := shopAnswer{place.ShopPlan{Shop: r.Shop, Tasks: s.Tasks}, place.NewClock(r.Shop), s.Jobs}
	chosen := s.Objectives == c.Objectives
	name := "This schedule"
	if chosen {
		name = c.name()
	}
	text := fmt.Sprintf("%s has %s.\n%s", name, totalsText(r, s.Objectives), a.summary())
	if o.bounds != nil && o.bounds.Time > 0 {
		text += fmt.Sprintf("\nNo schedule takes less than %s; this one %s.", a.length(o.bounds.Time), distance(s.Time, o.bounds.Time))
	}
	blocks := []pictures.Block{{Text: text, Rows: a.jobRows()}}
	if chosen && c.ofShop != nil && c.ofShop.Spread != nil {
		spread := spreadBlock(c.ofShop.Spread)
		spread.Rows = spread.Rows[:2] // it has no cost
		blocks = append(blocks, spread)
	}
	return blocks
}

// lateJobs counts those that are late, and says whether any could be.
func lateJobs(jobs []place.JobTimes) (late int, anyDue bool) {
	for _, job := range jobs {
		anyDue = anyDue || job.Due != nil
		if job.Late() {
			late++
		}
	}
	return late, anyDue
}

func lateJobsCell(jobs []place.JobTimes) string {
	late, anyDue := lateJobs(jobs)
	if !anyDue {
		return ""
	}
	return strconv.Itoa(late)
}

func (a *shopAnswer) length(amount float64) string {
	if a.Shop.TimeUnit == "" {
		return significant(amount)
	}
	return hoursAndMinutes(amount)
}

func (a *shopAnswer) moment(at float64) string {
	if a.clock.Dated() {
		return a.clock.Date(at)
	}
	return a.length(at)
}

func (a *shopAnswer) summary() string {
	var end, settingUp float64
	setups := 0
	for _, task := range a.Tasks {
		end = max(end, task.Finish)
		if task.Setup > 0 {
			setups++
			settingUp += task.Setup
		}
	}
	text := "It ends at " + a.moment(end)
	if len(a.Shop.Setups) > 0 {
		text += ", with " + count(setups, "set-up")
	}
	if setups > 0 {
		text += " (" + a.length(settingUp) + " in all)"
	}
	late, anyDue := lateJobs(a.jobs)
	if !anyDue {
		return text + "."
	}
	switch late {
	case 0:
		return text + ". No job is late."
	case 1:
		return fmt.Sprintf("%s. 1 of %s is late.", text, count(len(a.jobs), "job"))
	}
	return fmt.Sprintf("%s. %d of %d jobs are late.", text, late, len(a.jobs))
}

// jobRows lists the latest job first, so that a table which is cut short keeps those that matter.
func (a *shopAnswer) jobRows() [][]string {
	lateness := func(j place.JobTimes) float64 { return *cmp.Or(j.Lateness, new(math.Inf(-1))) }
	jobs := slices.Clone(a.jobs)
	slices.SortStableFunc(jobs, func(x, y place.JobTimes) int { return cmp.Compare(lateness(y), lateness(x)) })
	weights := map[string]string{}
	if slices.ContainsFunc(a.Shop.Jobs, func(j gen.ShopJob) bool { return j.Weight != 1 }) {
		for _, job := range a.Shop.Jobs {
			weights[job.Name] = significant(job.Weight)
		}
	}
	rows := [][]string{{"job", "lateness", "start", "finish", "due", "weight"}}
	for _, job := range jobs {
		row := []string{chart.Shortened(job.Job, 60), "", a.moment(job.Start), a.moment(job.Finish), "", ""}
		if job.Due != nil {
			row[1] = a.lateness(*job.Lateness)
			row[4] = a.moment(*job.Due)
			row[5] = weights[job.Job]
		}
		rows = append(rows, row)
	}
	return withoutEmptyColumns(rows)
}

func (a *shopAnswer) lateness(amount float64) string {
	switch {
	case amount > 0:
		return a.length(amount) + " late"
	case amount < 0:
		return a.length(-amount) + " early"
	}
	return "on time"
}

// answerForShop adds what bounds and replays say to the choice of a shop that has them.
func (o *placeOptions) answerForShop(ctx context.Context, r *place.Result, c choice) (choice, error) {
	if r.Workflow == nil {
		return c, nil
	}
	limit := r.Goal.Limits.Time
	if c.missed != nil && math.IsInf(o.bounds.CostWithin(limit), 1) {
		c.missed = errors.Join(c.missed, errImpossible)
	}
	plan, err := place.NewPlan(r.Workflow, c.Schedule)
	if err != nil {
		return c, err
	}
	c.ofShop = new(plan.Answer())
	c.ofShop.Deadline = limit
	c.ofShop.Proven = reaches(c.Time, o.bounds.Time)
	c.ofShop.Bound.Time = min(o.bounds.Time, c.Time)
	if o.Noise > 0 {
		c.ofShop.Spread, err = plan.Spread(ctx, place.Trial{Noise: o.Noise, Deadline: limit, Seed: o.Seed, Threads: o.Threads})
	}
	return c, err
}
