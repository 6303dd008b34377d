package cli

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/gen/importer"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/replay"
)

const (
	dagUsage     = "`FILE` from nextflow -with-dag or snakemake --dag (default: Nextflow's beside the trace)"
	partialUsage = "read the part that ran of a Snakemake run that stopped early"
)

// platformFlag reads the file that --platform names, and returns nil if the flag is not given.
func platformFlag(c *cli.Context, path string, selection importer.Selection) (*gen.Platform, error) {
	if !c.IsSet("platform") && (c.IsSet("region") || c.IsSet("families")) {
		return nil, fault.Inputf("--region and --families apply to a price list; name it with --platform")
	}
	if !c.IsSet("platform") {
		return nil, nil
	}
	platform, warnings, err := selection.LoadPlatform(path)
	warnAll(warnings)
	if err != nil {
		return nil, fault.Inputf("--platform: %w", err)
	}
	return platform, nil
}

func calibrationFlag(path string) (replay.Engine, error) {
	engine, err := replay.ReadCalibration(path)
	if err != nil {
		return engine, fault.Inputf("--calibration: %w", err)
	}
	return engine, nil
}

// loadWorkflow reads a workflow, and tells what was doubtful and what was inferred.
func loadWorkflow(path string, options importer.Options) (*importer.Input, error) {
	input, err := importer.Load(path, options)
	if err != nil {
		return nil, fault.Input(err)
	}
	tellOf(input)
	return input, nil
}

func tellOf(input *importer.Input) {
	warnAll(input.Warnings)
	for _, note := range input.Notes {
		noteLine(note)
	}
}

// inputName is the stem of a workflow's file. Snakemake's folder, which may be "." or ".snakemake", has none.
func inputName(path string) string {
	return cmp.Or(strings.Trim(stem(filepath.Base(path)), `./\`), "snakemake")
}

// throttle gives a timetable what it can hold of an engine's store: no transfer is faster than that.
func throttle(w *gen.Workflow, engine replay.Engine) {
	if engine.Bandwidth == 0 {
		return
	}
	for i := range w.Devices {
		w.Devices[i].Bandwidth = min(w.Devices[i].Bandwidth, engine.Bandwidth)
	}
	for i := range w.Links {
		w.Links[i].Bandwidth = min(w.Links[i].Bandwidth, engine.Bandwidth)
	}
}

func calibrationNote(engine replay.Engine) string {
	note := "calibrated: each task has an overhead of " + significant(engine.Overhead) + " s"
	if engine.Bandwidth > 0 {
		note += ", and no transfer passes " + significant(engine.Bandwidth) + " MB/s"
	}
	return note
}
