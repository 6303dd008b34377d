package cli

import (
	"context"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/envs/placement"
	"github.com/ppotrain/ppotrain/gen/importer"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/place"
)

// load reads the file.
func (o *placeOptions) load(c *cli.Context) error {
	if info, err := os.Stat(o.file); err == nil && info.Mode().IsRegular() {
		if dataset, _ := isDataset(o.file); dataset {
			if o.platform != "" {
				return fault.Inputf("--platform does not apply to %s, whose instances have their own devices", o.file)
			}
			if o.dag != "" || o.engine.Bandwidth > 0 {
				return fault.Inputf("neither --dag nor a calibration's store applies to the dataset %s", o.file)
			}
			o.loaded = func(ctx context.Context, options place.Options) (*place.Result, error) {
				return place.Dataset(ctx, o.file, o.instance, options)
			}
			return nil
		}
	}
	if c.IsSet("instance") {
		return fault.Inputf("--instance applies only to an npz dataset")
	}
	if o.posesPlacement() {
		return o.loadPlacement()
	}
	platform, err := o.readPlatform()
	if err != nil {
		return err
	}
	input, err := loadWorkflow(o.file, importer.Options{Platform: platform, DAG: o.dag, Partial: o.partial})
	if err != nil {
		return err
	}
	if platform == nil && !input.OwnPlatform {
		o.noteOnce("using the built-in platform; describe your own with --platform")
	}
	if o.calibration != "" {
		o.noteOnce(throttle(input.Workflow, o.engine))
	}
	o.loaded = func(ctx context.Context, options place.Options) (*place.Result, error) {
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

// posesPlacement reports whether a task list is for the fog placement problem.
func (o *placeOptions) posesPlacement() bool {
	if o.env != "" || o.Dir == "" || o.platform == "" {
		return o.env == placement.Name
	}
	stored, _ := logs.Folder(o.Dir).ReadSettings() // solving reports any fault
	return stored.Env == placement.Name
}

func (o *placeOptions) loadPlacement() error {
	switch {
	case o.platform == "":
		return fault.Inputf("placement needs --platform, a table of devices with the columns name, speed, cost, latency and capacity")
	case o.dag != "" || o.calibration != "":
		return fault.Inputf("neither --dag nor --calibration applies to placement")
	}
	data, warnings, err := importer.LoadPlacement(o.file, o.platform)
	warnAll(warnings)
	o.loaded = func(ctx context.Context, options place.Options) (*place.Result, error) {
		return place.Placement(ctx, data, options)
	}
	return fault.Input(err)
}
