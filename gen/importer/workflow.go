package importer

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/document"
	"github.com/ppotrain/ppotrain/internal/foreign"
	"github.com/ppotrain/ppotrain/internal/textfile"
)

const maxWorkflowFileBytes = 512 << 20

// The engines whose runs are read.
const (
	Nextflow  = "nextflow"
	Snakemake = "snakemake"
)

// Options say what a workflow's file may leave out.
type Options struct {
	// Platform is where the workflow is to run. If it is nil, that is SAGA's own network, or gen.DefaultPlatform.
	// A job shop brings its own machines, and takes none.
	Platform *gen.Platform
	// RecordedMachines puts the machines of a recorded run, if its file has them, in the place of a nil Platform.
	RecordedMachines bool
	// DAG is the file in which Nextflow or Snakemake drew the pipeline. If it is empty, Nextflow's is looked for beside
	// the trace, and Snakemake's files give the dependencies.
	DAG string
	// Shop, unless it is nil, lets the file be a shop that has more than a workflow can hold. See [ReadShop].
	Shop *ShopOptions
	// Partial reads what there is of a run of Snakemake that stopped early, which is otherwise an error.
	Partial bool
	// Mebibytes reads Snakemake's mem_mb as the executors for Slurm and AWS Batch do, which hand the number on as MiB.
	Mebibytes bool
	// Resize, unless it is nil, may change the tasks' requests before they are held against the machines.
	Resize func([]gen.Task)
}

// Input is what a file held.
type Input struct {
	// Workflow has passed its Check method.
	Workflow *gen.Workflow
	// Shop is set if the file is a shop whose jobs are chains. Workflow is then nil, unless it is a classic shop within a
	// workflow's limits.
	Shop *gen.Shop
	// OwnPlatform says that the workflow's devices are from the file.
	OwnPlatform bool
	// Engine is [Nextflow] or [Snakemake] if the file is a run of one of them, and else empty.
	Engine string
	// Recorded is the seconds that the run took, or 0 if the file does not say. Starts, unless it is nil, is when each
	// task started, in seconds on any one clock.
	Recorded float64
	Starts   []float64
	// Warnings tell of doubts, and Notes of what was inferred. Both name the file.
	Warnings, Notes []string
}

// Load reads a WfFormat instance, a Pegasus DAX file, a Nextflow trace, a run of Snakemake, a SAGA instance, a task
// list in YAML, JSON or CSV, or a job shop. The format is recognised from the content. Errors name the file.
func Load(path string, options Options) (*Input, error) {
	path = cmp.Or(csvFilesIn(path)["operations"], path)
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		d := newDraftOn(options.Platform)
		state := stateOf(path)
		if state == "" {
			return loadNextflowFolder(path, options)
		}
		return d.result(path, options, d.readSnakemakeFolder(state, nil, options))
	}
	text, err := readInputText(path, maxWorkflowFileBytes)
	if err != nil {
		return nil, err
	}
	return parseWorkflow(text, path, options)
}

// ReadWorkflow is [Load] for a platform that is only devices, or nil. Its warnings include the notes.
func ReadWorkflow(path string, platform []gen.Device) (w *gen.Workflow, warnings []string, err error) {
	var options Options
	if platform != nil {
		options.Platform = &gen.Platform{Devices: platform}
	}
	input, err := Load(path, options)
	if err != nil {
		return nil, nil, err
	}
	return input.Workflow, append(input.Warnings, input.Notes...), nil
}

func parseWorkflow(text []byte, path string, options Options) (*Input, error) {
	// A task list can hold any words, so an engine's files are looked for only in what is none of the others.
	err := fmt.Errorf("%s: --dag applies only to a Nextflow trace, or to Snakemake's log or folder", path)
	if options.DAG == "" {
		d, readErr := newDraftOn(options.Platform).readSelfContained(text, path, options)
		var input *Input
		input, err = d.result(path, options, readErr)
		if err == nil {
			return input, nil
		}
	}
	d := newDraftOn(options.Platform)
	layout := findTrace(text, options.DAG != "")
	switch {
	case reportPayload(text) != nil:
		return d.result(path, options, d.readReport(text, path, options.DAG))
	case layout != nil:
		return d.result(path, options, d.readTrace(text, layout, path, options.DAG))
	case options.DAG == "" && isDrawing(text[:min(len(text), 64<<10)]):
		return d.result(path, options, d.readDrawingAlone(text, path, options))
	case isSnakemakeLog(text):
		return d.result(path, options, d.readSnakemakeLog(text, path, options))
	}
	return nil, foreign.Explain(path, err)
}

// readSelfContained reads the formats that need no other file. It returns the draft that holds the result.
func (d *draft) readSelfContained(text []byte, path string, options Options) (_ *draft, err error) {
	platform := options.Platform
	switch {
	case bytes.HasPrefix(bytes.TrimSpace(text), []byte("<")):
		err = d.readDAX(text)
	case isWfFormat(text):
		err = d.readWfFormat(text)
	case bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) && sagaKey.Match(text):
		err = d.readSAGA(text, platform == nil)
	default:
		// A task list's text can hold a line of two numbers, so a job shop is the last resort.
		err = d.readTaskList(text)
		if err == nil || len(d.Tasks) > 0 {
			break
		}
		shop, shopErr := readAnyShop(text, path, *cmp.Or(options.Shop, new(ShopOptions)), err)
		if shop != nil && platform != nil {
			err = errors.New("a job shop brings its own machines, so it takes no platform; give a table of them with --machines")
		} else if shop != nil {
			d, err = shop, shopErr
		}
	}
	if errors.Is(err, document.ErrOtherFormat) {
		err = errors.New("the format is unknown; expected WfFormat JSON, Pegasus DAX, a Nextflow trace, " +
			"Snakemake's log, SAGA's JSON, a task list (YAML, JSON, or CSV with the columns id and work), " +
			"or a job shop that begins with its numbers of jobs and machines")
	}
	return d, err
}

// readInputText refuses what is plainly not text, which every parser would only call a syntax error. But Snakemake's
// saved output has whatever its jobs printed, such as a progress bar's backspaces.
func readInputText(path string, limit int64) ([]byte, error) {
	text, err := textfile.Read(path, limit)
	if err != nil {
		return nil, err
	}
	isControl := func(r rune) bool { return r < '\t' || r > '\r' && r < 0x1a }
	switch {
	case len(bytes.TrimSpace(text)) == 0:
		return nil, fmt.Errorf("%s: the file is empty", path)
	case bytes.ContainsFunc(text[:min(len(text), 8<<10)], isControl) && !isSnakemakeLog(text):
		err = fmt.Errorf("%s: this is a binary file; expected a text file (unpack a compressed one first)", path)
		return nil, foreign.Explain(path, err)
	}
	return text, nil
}
