package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/simulator"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/ppo/sweep"
)

// printConfigurations is the result of a sweep on a simulator: what each weight's best checkpoint chooses. It also
// writes those configurations into the run's folder.
func printConfigurations(ctx context.Context, run *logs.Run, problem *simulator.Problem) error {
	policies, err := sweep.Policies(run.Folder, simulator.Name, problem.Shape())
	if err != nil {
		return err
	}
	space, dir := problem.Simulator.Space(), filepath.Join(string(run.Folder), "configurations")
	rows := [][]string{append([]string{"weight", "time", "cost"}, knobNames(space)...)}
	for _, p := range run.Front {
		weight, _ := envs.ParseCode(p.Code) // the front has only valid codes
		solutions, err := cmp.Or(policies[weight], policies[envs.AnyWeight]).Solve(ctx, problem, weight, 0, nil)
		if err != nil {
			return err
		}
		point := solutions[0].Choices
		result, err := problem.Simulator.Run(ctx, point)
		cells := []string{p.Code, string(result.Status), "-"}
		if err == nil && result.Status == simulator.OK {
			cells = []string{p.Code, exact(result.Time), exact(result.Cost)}
			_, err = problem.Simulator.Export(filepath.Join(dir, "w"+p.Code), point)
		}
		if err != nil {
			return err
		}
		rows = append(rows, slices.Concat(cells, space.Values(point)))
	}
	fmt.Printf("%s: what the best checkpoints choose; their files are in %s\n", run.Folder, dir)
	return printTable(os.Stdout, rows)
}
