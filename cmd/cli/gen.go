package cli

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/atomicfile"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/internal/setting"
)

type genOptions struct {
	count int
	seed  uint64
	out   string
}

func (o *genOptions) Flags(flags *flag.FlagSet) {
	flags.Var(setting.Value(&o.count), "count", "`N` instances")
	flags.Var(setting.Value(&o.seed), "seed", "`SEED`; its instances differ from those that training and validation draw")
	flags.StringVar(&o.out, "out", "", "npz `FILE` to write (required)")
}

func genCommand() *cli.Command {
	options := &genOptions{count: 50, seed: 1}
	return command(0, &cli.Command{
		Name:        "gen",
		Usage:       "generate an npz dataset",
		Description: "Example:\n  ppotrain gen --jobs 20 --devices 10 --count 30 --seed 7 --out runs/test.npz",
		Flags:       slices.Concat(declare("", options), declareEnvironments()),
		Action:      options.generate,
	})
}

func (o *genOptions) generate(c *cli.Context) error {
	filesWritten := outliveClosedPipes()
	defer filesWritten()
	if err := apply(c, o); err != nil {
		return err
	}
	if o.out == "" {
		return fault.Inputf("--out is required: name the npz file to write")
	}
	countErr := setting.Within("count", o.count, 1, gen.MaxInstances)
	if err := errors.Join(countErr, checkOutputs([]string{o.out}, c.String("config"))); err != nil {
		return fault.Input(err)
	}
	warnOfName(o.out, "npz")
	settings, problem, err := chosenProblem(c)
	if err != nil {
		return err
	}
	printNote(settings.Env, settings.Problem)
	datasets, err := datasetsOf(problem, settings.Env)
	if err != nil {
		return err
	}
	beat := startHeartbeat()
	defer beat.stop()
	pass, latest := 1, 0 // each array of the file may take a pass over the instances
	err = atomicfile.Write(o.out, func(w io.Writer) error {
		return datasets.WriteDataset(w, o.count, func(i int) (envs.Instance, error) {
			if err := c.Err(); err != nil {
				return nil, err
			}
			if i < latest {
				pass++
			}
			latest = i
			beat.tellf("%s: pass %d, instance %d/%d", o.out, pass, i+1, o.count)
			return problem.Generate(parallel.DatasetStream.Rand(o.seed, 0, i))
		})
	})
	if err != nil {
		return err
	}
	filesWritten()
	_, err = fmt.Printf("wrote %s to %s\n", count(o.count, "instance"), o.out)
	return err
}
