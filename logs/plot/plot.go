// Package plot draws the figures and the offline report of one run or several, from their logs alone.
package plot

import (
	"context"

	"github.com/ppotrain/ppotrain/internal/chart"
	"github.com/ppotrain/ppotrain/logs"
)

// What Write creates in its folder.
const (
	ReportFile    = chart.ReportFile
	FiguresFolder = chart.FiguresFolder
)

// ErrTooManyRuns is returned for more runs than can be told apart in one figure.
var ErrTooManyRuns = chart.ErrTooManyRuns

// Write draws the runs side by side, and returns the number of figures. Each is written as PNG, SVG and PDF, with
// its data as CSV. A figure for which nothing has been logged yet is left out.
func Write(ctx context.Context, dir string, runs ...*logs.Run) (int, error) {
	return chart.Write(ctx, dir, runs...)
}
