package cli

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/solve"
)

// printConfigurations is the result of training where there is an [envs.About.Export]: what each weight's best
// checkpoint chooses. It also writes those configurations into the run's folder.
func printConfigurations(ctx context.Context, run *logs.Run, env string, problem envs.Problem) error {
	policies, err := solve.Load(string(run.Folder), solve.Target{Env: env, Shape: problem.Shape()}).Weighted()
	if err != nil {
		return err
	}
	instance, err := problem.Generate(rand.New(rand.NewPCG(1, 1)))
	if err != nil {
		return err
	}
	dir := filepath.Join(string(run.Folder), "configurations")
	rows := [][]string{{"weight"}}
	for _, p := range run.Front {
		weight, _ := envs.ParseCode(p.Code) // the front has only valid codes
		policy, _ := policies.For(weight)
		solutions, err := policy.Solve(ctx, instance, weight, 0, nil)
		if err != nil {
			return err
		}
		facts, err := envs.AboutOf(problem).Export(ctx, solutions[0], filepath.Join(dir, "w"+p.Code))
		if err != nil {
			return err
		}
		header := []string{"weight"}
		row := []string{run.Label(p.Code)}
		for _, f := range facts {
			header = append(header, f.Label)
			row = append(row, f.Text)
		}
		rows = append(rows, row)
		rows[0] = header
	}
	fmt.Printf("%s: what the best checkpoints choose; their files are in %s\n", run.Folder, dir)
	return printTable(os.Stdout, rows)
}
