package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/grid"
)

// maxListed is how many failures, and how many warnings, are printed. The JSON report has them all.
const maxListed = 10

// report writes and prints the results, and fails if any repeat has.
func (o *gridOptions) report(spec *grid.Spec, asJSON bool) error {
	filesWritten := outliveClosedPipes()
	defer filesWritten()
	report, err := spec.Report(o.dir)
	if err != nil {
		return err
	}
	if err := report.Write(o.dir); err != nil {
		return err
	}
	warnAll(report.Warnings[:min(len(report.Warnings), maxListed)])
	notef("wrote report.json and report.csv in %s", o.dir)
	if picture, tooBusy := report.Picture(spec.Against); tooBusy == nil {
		err = o.plot.draw(picture.Write)
	} else if o.plot.wanted {
		notef("warning: nothing is drawn: %v; choose another axis with --against", tooBusy)
	}
	filesWritten()
	if asJSON {
		err = errors.Join(err, printJSON(report))
	} else {
		err = errors.Join(err, printTable(os.Stdout, gridRows(report)))
	}
	failed := 0
	for _, row := range report.Rows {
		for _, f := range row.Failures {
			failed++
			if failed <= maxListed {
				notef("failed: %s, repeat %d: %s; see %s", row.Cell.Label(), f.Repeat, f.Reason, filepath.Join(o.dir, f.Log))
			}
		}
	}
	if err == nil && failed > 0 {
		err = fmt.Errorf("%d of %s failed, and no mean includes them; the next run tries them again",
			failed, count(len(report.Rows)*report.Repeats, "repeat"))
	}
	return err
}

func gridRows(r *grid.Report) [][]string {
	rows := [][]string{slices.Concat(r.Rows[0].Cell.Names, []string{"done"})}
	for _, row := range r.Rows {
		var cells []string
		for _, v := range row.Cell.Values {
			cells = append(cells, grid.Display(v))
		}
		done := fmt.Sprintf("%d/%d", row.Done, r.Repeats)
		if row.Failed > 0 {
			done += fmt.Sprintf(", %d failed", row.Failed)
		}
		rows = append(rows, append(cells, done))
	}
	column := func(title string, m grid.Metric, cell func(grid.Row, grid.Summary) string) {
		rows[0] = append(rows[0], title)
		for i, row := range r.Rows {
			rows[i+1] = append(rows[i+1], cell(row, row.Metrics[m.Name]))
		}
	}
	for _, m := range r.Metrics {
		column(m.Name+" ± sd", m, meanCell)
		if r.Scales(m) {
			column("speed-up", m, func(_ grid.Row, s grid.Summary) string { return ratioCell(s.Speedup) })
			column("efficiency", m, func(_ grid.Row, s grid.Summary) string { return ratioCell(s.Efficiency) })
		}
	}
	return rows
}

func meanCell(row grid.Row, s grid.Summary) string {
	if s.Count == 0 {
		return "-"
	}
	text := digits(*s.Mean, 4)
	if s.SD != nil {
		text += " ± " + digits(*s.SD, 2)
	}
	if s.Count != row.Done {
		text += fmt.Sprintf(" (of %d)", s.Count)
	}
	return text
}

func ratioCell(v *float64) string {
	if v == nil {
		return "-"
	}
	return decimals(*v, 2)
}
