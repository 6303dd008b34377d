package cli

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/owndata"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/atomicfile"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/output"
	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/internal/setting"
)

type genOptions struct {
	count               int
	seed                uint64
	out, from, platform string
}

func (o *genOptions) Flags(flags *flag.FlagSet) {
	flags.Var(setting.Value(&o.count), "count", "`N` instances")
	flags.Var(setting.Value(&o.seed), "seed", "`SEED`; its instances differ from those that training and validation draw")
	flags.StringVar(&o.out, "out", "", "`FILE` to write, in the environment's format: npz for those built in (required)")
	flags.StringVar(&o.from, "from", "", dataUsage+", to convert in place of generating")
	flags.StringVar(&o.platform, "platform", "", platformUsage)
}

func genCommand() *cli.Command {
	options := &genOptions{count: 50, seed: 1}
	return command(0, &cli.Command{
		Name:  "gen",
		Usage: "generate a dataset, or make one of your own files",
		Description: "Example:\n  ppotrain gen --jobs 20 --devices 10 --count 30 --seed 7 --out runs/test.npz\n" +
			"  ppotrain gen --from examples/video.yaml --platform examples/platform.csv --out runs/video.npz",
		Flags:  slices.Concat(declare("", options), declareEnvironments()),
		Action: options.generate,
	})
}

func (o *genOptions) generate(c *cli.Context) error {
	filesWritten := outliveClosedPipes()
	defer filesWritten()
	if err := apply(c, o); err != nil {
		return err
	}
	if o.out == "" {
		return fault.Inputf("--out is required: name the file to write")
	}
	if err := setting.Within("count", o.count, 1, gen.MaxInstances); err != nil {
		return fault.Input(err)
	}
	if err := inferEnv(c, o.from, o.platform); err != nil {
		return err
	}
	settings, problem, err := chosenProblem(c)
	if err != nil {
		return err
	}
	printNote(problem)
	datasets, err := datasetsOf(problem, settings.Env)
	if err != nil {
		return err
	}
	files, _ := owndata.Files(o.from, o.platform) // reading them reports any fault
	dataset := datasetFile(settings.Env, datasets).At(o.out)
	if err := checkOutputs(c, []output.File{dataset}, append(files, o.platform)...); err != nil {
		return err
	}
	instance, err := o.source(c, problem)
	if err != nil {
		return fault.Input(err)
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
			return instance(i)
		})
	})
	if err != nil {
		return err
	}
	if owndata.HoldsArchive(o.out) { // the format is the environment's choice
		warnOfName(o.out, "npz")
	}
	filesWritten()
	_, err = fmt.Printf("wrote %s to %s\n", count(o.count, "instance"), o.out)
	return err
}

// source returns the function that gives each instance. For --from it also sets their count.
func (o *genOptions) source(c *cli.Context, problem envs.Problem) (func(int) (envs.Instance, error), error) {
	switch {
	case o.from == "" && o.platform != "":
		return nil, errors.New("--platform gives devices to the files of --from, which is not given")
	case o.from == "":
		return func(i int) (envs.Instance, error) {
			return problem.Generate(parallel.DatasetStream.Rand(o.seed, 0, i))
		}, nil
	case c.IsSet("count") || c.IsSet("seed"):
		return nil, errors.New("--count and --seed do not apply with --from, which converts every instance")
	}
	files, err := owndata.Files(o.from, o.platform)
	if err != nil {
		return nil, fmt.Errorf("--from: %w", err)
	}
	set, warnings, err := owndata.Read(problem, o.from, o.platform)
	warnAll(warnings)
	if err != nil {
		return nil, fmt.Errorf("--from: %w", err)
	}
	for i, item := range set {
		if len(set) == len(files) { // a dataset keeps no names
			notef("instance %d is %s", i, item.Name)
		}
	}
	o.count = len(set)
	return func(i int) (envs.Instance, error) { return set[i].Instance, nil }, nil
}
