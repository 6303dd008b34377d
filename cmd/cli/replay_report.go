package cli

import (
	"fmt"
	"os"
	"strconv"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/place"
)

type replayReport struct {
	FormatVersion int           `json:"format_version"`
	Runs          []replayedRun `json:"runs"`
	Engine        engineReport  `json:"engine"`
}

type replayedRun struct {
	File      string   `json:"file"`
	Recorded  *float64 `json:"recorded"` // nil if the file does not say
	Predicted float64  `json:"predicted"`
	Cost      *float64 `json:"cost,omitempty"`
	Tasks     int      `json:"tasks"`
	Devices   int      `json:"devices"`
}

type engineReport struct {
	Overhead  float64 `json:"overhead_s"`
	Dispatch  float64 `json:"dispatch_s"`
	Bandwidth float64 `json:"store_mb_s"`
}

func (r replayReport) print() error {
	rows := [][]string{{"run", "tasks", "machines", "recorded (s)", "predicted (s)", "difference", "cost"}}
	for _, run := range r.Runs {
		recorded, difference, cost := "-", "-", ""
		if run.Cost != nil {
			cost = roundedUp(*run.Cost)
		}
		if run.Recorded != nil {
			recorded = digits(*run.Recorded, 4)
			difference = decimals(100*(run.Predicted / *run.Recorded - 1), 1) + "%"
		}
		rows = append(rows, []string{
			run.File, strconv.Itoa(run.Tasks), strconv.Itoa(run.Devices), recorded, digits(run.Predicted, 4),
			difference, cost,
		})
	}
	if err := printTable(os.Stdout, withoutEmptyColumns(rows)); err != nil || r.Engine == (engineReport{}) {
		return err
	}
	store := "no store"
	if r.Engine.Bandwidth > 0 {
		store = "a store of " + significant(r.Engine.Bandwidth) + " MB/s"
	}
	_, err := fmt.Printf("\nthe engine: an overhead of %s s a task, %s s between dispatches, and %s\n",
		significant(r.Engine.Overhead), significant(r.Engine.Dispatch), store)
	return err
}

type plansReport struct {
	FormatVersion int          `json:"format_version"`
	Deadline      float64      `json:"deadline,omitempty"`
	Plans         []scoredPlan `json:"plans"`
}

type scoredPlan struct {
	Planned envs.Objectives `json:"planned"`
	*place.Spread
}

func (r plansReport) print() error {
	fmt.Printf("%s with runtimes off by up to %s\n\n", replays(r.Plans[0].Spread, ""), percent(r.Plans[0].Noise))
	rows := [][]string{{"planned time", "median", "95%", "worst", "planned cost", "median", "95%", "worst"}}
	if r.Deadline > 0 {
		rows[0] = append(rows[0], "within "+strconv.FormatFloat(r.Deadline, 'g', 7, 64))
	}
	for _, p := range r.Plans {
		var row []string
		for _, v := range []float64{
			p.Planned.Time, p.Time.P50, p.Time.P95, p.Time.Max, p.Planned.Cost, p.Cost.P50, p.Cost.P95, p.Cost.Max,
		} {
			row = append(row, significant(v))
		}
		if p.OnTime != nil {
			row = append(row, onTime(*p.OnTime))
		}
		rows = append(rows, row)
	}
	return printTable(os.Stdout, rows)
}
