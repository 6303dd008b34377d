package cli

import (
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/owndata"
	"github.com/ppotrain/ppotrain/envs/placement"
	"github.com/ppotrain/ppotrain/envs/shop"
	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/gen/importer"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/place"
)

// drawnInstance stands for the file where an environment has none, and the instance is generated.
const drawnInstance = "instance"

// load reads the file.
func (o *placeOptions) load(c *cli.Context) error {
	env, err := o.envOfFile()
	if err != nil {
		return fault.Input(err)
	}
	if env == workflow.Name && !o.holdsArchive() {
		return o.loadWorkflow(c)
	}
	if env == shop.Name {
		return o.loadShop(c)
	}
	if err := o.shop.checkUnused(o.file); err != nil {
		return err
	}
	instance, err := o.readInstance(c, env)
	if err != nil {
		return fault.Input(err)
	}
	input := new(importer.Input)
	if own, isWorkflow := instance.(*workflow.Instance); isWorkflow {
		input.Workflow = own.Workflow()
	}
	taken, err := o.loadForEngine(c, input)
	if taken || err != nil {
		return err
	}
	o.solveFile = func(ctx context.Context, options place.Options) (*place.Result, error) {
		if input.Workflow != nil {
			return place.Workflow(ctx, input.Workflow, options)
		}
		return place.Instance(ctx, instance, options)
	}
	return nil
}

func (o *placeOptions) holdsArchive() bool {
	info, err := os.Stat(o.file)
	return err == nil && info.Mode().IsRegular() && owndata.IsArchive(o.file)
}

// namedEnv returns the environment that --env names, or else the run's, or else a program's own, or nothing.
func (o *placeOptions) namedEnv() string {
	if o.env != "" {
		return o.env
	}
	if o.Dir != "" {
		stored, _ := logs.Folder(o.Dir).ReadSettings() // solving reports any fault
		return stored.Env
	}
	if defaultEnv != placement.Name {
		return defaultEnv
	}
	return ""
}

// envOfFile returns the environment whose instance the file is taken for. A file says so itself among the built-in ones.
func (o *placeOptions) envOfFile() (string, error) {
	named := o.namedEnv()
	switch {
	case o.env != "" || !slices.Contains([]string{"", workflow.Name, placement.Name}, named):
		return named, nil
	case o.holdsArchive():
		return gen.DatasetEnv(o.file)
	case named == placement.Name && o.platform != "":
		return named, nil
	}
	return workflow.Name, nil
}

func (o *placeOptions) problem(env string) (envs.Problem, error) {
	settings, err := o.EnvSettings(env)
	if err != nil {
		return nil, err
	}
	return settings.Problem()
}

// needsNoFile reports whether the environment cannot store its instances, or is a problem of the user's own.
func (o *placeOptions) needsNoFile() bool {
	problem, err := o.problem(o.namedEnv())
	return err == nil && (envs.DatasetsOf(problem) == nil || envs.AboutOf(problem).JSONDatasets)
}

// readInstance reads the file as any environment reads its own.
func (o *placeOptions) readInstance(c *cli.Context, env string) (envs.Instance, error) {
	problem, err := o.problem(env)
	if err != nil {
		return nil, err
	}
	switch {
	case o.dag != "" || o.engine.Bandwidth > 0:
		return nil, fmt.Errorf("neither --dag nor a calibration's store applies to %s", o.file)
	case o.platform != "" && owndata.IsDataset(problem, o.file):
		return nil, fmt.Errorf("--platform does not apply to %s, whose instances have their own devices", o.file)
	}
	printNote(problem)
	if env == placement.Name && o.Deadline > 0 {
		o.noteOnce("a placement's time is a sum over its tasks, with no queues or links, and not when the last of them ends; " +
			"so the deadline bounds that sum, and no latency. For a latency, use --env workflow")
	}
	if err := envs.Prepare(c.Context, problem, o.Threads); err != nil {
		return nil, err
	}
	if o.drawn || envs.DatasetsOf(problem) == nil {
		return o.drawInstance(problem, env)
	}
	set, warnings, err := owndata.ReadFiles(problem, []string{o.file}, o.platform)
	warnAll(warnings)
	if err != nil {
		return nil, err
	}
	if err := o.checkInstance(len(set)); err != nil {
		return nil, err
	}
	return set[o.instance].Instance, nil
}

var errNoDataset = fault.Inputf("--instance applies only to an npz dataset")

func (o *placeOptions) checkInstance(instances int) error {
	if o.instance < 0 || o.instance >= instances {
		return fault.Inputf("--instance is %d, but %s has the instances 0 to %d", o.instance, o.file, instances-1)
	}
	return nil
}

// drawInstance generates the one that gen would write at the index of --instance.
func (o *placeOptions) drawInstance(problem envs.Problem, env string) (envs.Instance, error) {
	if !o.drawn {
		return nil, fmt.Errorf("the environment %s reads no files; leave out %s to solve a generated instance", env, o.file)
	}
	if err := setting.Within("instance", o.instance, 0, math.MaxInt32); err != nil {
		return nil, err
	}
	o.file = fmt.Sprintf("%s-%d", strings.TrimPrefix(env, envs.PythonPrefix), o.instance)
	return problem.Generate(parallel.DatasetStream.Rand(o.Seed, 0, o.instance))
}

// loadWorkflow reads another tool's file, with what the flags add to it.
func (o *placeOptions) loadWorkflow(c *cli.Context) error {
	if c.IsSet("instance") {
		return errNoDataset
	}
	platform, err := o.readPlatform()
	if err != nil {
		return err
	}
	options := importer.Options{Platform: platform, DAG: o.dag, Partial: o.partial, Shop: &o.shop.ShopOptions}
	input, err := loadWorkflow(o.file, resizing(options, o.rules.Rules))
	if err != nil {
		return err
	}
	if input.Shop != nil {
		return o.takeShop(c, input.Shop)
	}
	if err := o.shop.checkUnused(o.file); err != nil {
		return err
	}
	if platform == nil && !input.OwnPlatform {
		o.noteOnce("using the built-in platform; describe your own with --platform")
	}
	taken, err := o.loadForEngine(c, input)
	if taken || err != nil {
		return err
	}
	if o.calibration != "" {
		throttle(input.Workflow, o.engine)
		o.noteOnce(calibrationNote(o.engine))
	}
	o.solveFile = func(ctx context.Context, options place.Options) (*place.Result, error) {
		return place.Workflow(ctx, input.Workflow, options)
	}
	return nil
}

func (o *placeOptions) noteOnce(note string) {
	if !o.told[note] {
		o.told[note] = true
		noteLine(note)
	}
}
