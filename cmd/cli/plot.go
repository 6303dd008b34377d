package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/logs/plot"
)

func plotCommand() *cli.Command {
	return command(anyNumber, &cli.Command{
		Name:  "plot",
		Usage: "draw learning curves, the front and placements, and write an offline report",
		Description: "It needs only the logs, and works on a run that is training or interrupted. " +
			"Several runs are drawn side by side.\n\n" +
			"Example:\n  ppotrain plot --dir runs/default_20_10",
		Flags: []cli.Flag{
			dirsFlag(),
			&cli.StringFlag{Name: "out", Usage: "`FOLDER` for plots/ and report.html (default: the first --dir)"},
		},
		Action: func(c *cli.Context) error {
			dirs, runs, err := chosenRuns(c)
			if err != nil {
				return err
			}
			out := cmp.Or(c.String("out"), dirs[0])
			figures, err := plot.Write(c.Context, out, runs...)
			if errors.Is(err, plot.ErrTooManyRuns) {
				return fault.Inputf("%w; choose some of the %d with --dir", err, len(runs))
			}
			if err != nil {
				return err
			}
			_, err = fmt.Printf("wrote %s and %s in %s\n",
				filepath.Join(out, plot.ReportFile), count(figures, "figure"), filepath.Join(out, plot.FiguresFolder))
			return err
		},
	})
}
