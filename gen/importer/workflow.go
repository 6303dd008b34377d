package importer

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/ppotrain/ppotrain/gen/internal/dag"
	"github.com/ppotrain/ppotrain/internal/document"
	"github.com/ppotrain/ppotrain/internal/foreign"
	"github.com/ppotrain/ppotrain/internal/textfile"
)

const maxWorkflowFileBytes = 512 << 20

// Options say what a workflow's file may leave out.
type Options struct {
	// Platform is where the workflow is to run. If it is nil, that is gen.DefaultPlatform. A job shop brings its own
	// machines, and takes none.
	Platform *dag.Platform
}

// Input is what a file held.
type Input struct {
	// Workflow has passed its Check method.
	Workflow *dag.Workflow
	// Warnings name the file.
	Warnings []string
}

// Load reads a WfFormat instance, a Pegasus DAX file, a task list in YAML, JSON or CSV, or a job shop. The format is
// recognised from the content. Errors name the file.
func Load(path string, options Options) (*Input, error) {
	text, err := readInputText(path, maxWorkflowFileBytes)
	if err != nil {
		return nil, err
	}
	w, warnings, err := parseWorkflow(text, path, options.Platform)
	if err != nil {
		return nil, foreign.Explain(path, fmt.Errorf("%s: %w", path, err))
	}
	for i, warning := range warnings {
		warnings[i] = path + ": " + warning
	}
	return &Input{Workflow: w, Warnings: warnings}, nil
}

// ReadWorkflow is [Load] for a platform that is only devices, or nil.
func ReadWorkflow(path string, platform []dag.Device) (w *dag.Workflow, warnings []string, err error) {
	var options Options
	if platform != nil {
		options.Platform = &dag.Platform{Devices: platform}
	}
	input, err := Load(path, options)
	if err != nil {
		return nil, nil, err
	}
	return input.Workflow, input.Warnings, nil
}

func parseWorkflow(text []byte, path string, platform *dag.Platform) (w *dag.Workflow, warnings []string, err error) {
	d := newDraft()
	if d.Devices = dag.DefaultPlatform(); platform != nil {
		d.Devices, d.Links = slices.Clone(platform.Devices), slices.Clone(platform.Links)
	}
	switch {
	case bytes.HasPrefix(bytes.TrimSpace(text), []byte("<")):
		err = d.readDAX(text)
	case isWfFormat(text):
		err = d.readWfFormat(text)
	default:
		// A task list's text can hold a line of two numbers, so a job shop is the last resort.
		if err = d.readTaskList(text); err == nil || len(d.Tasks) > 0 {
			break
		}
		if shop, shopErr := readAnyShop(text, path, err); shop != nil && platform != nil {
			err = errors.New("a job shop brings its own machines, so it takes no platform")
		} else if shop != nil {
			d, err = shop, shopErr
		}
	}
	if errors.Is(err, document.ErrOtherFormat) {
		err = errors.New("the format is unknown; expected WfFormat JSON, Pegasus DAX, a task list (YAML, JSON, or CSV with " +
			"the columns id and work), or a job shop that begins with its numbers of jobs and machines")
	}
	if err != nil {
		return nil, nil, err
	}
	return d.finish()
}

// readInputText refuses what is plainly not text, which every parser would only call a syntax error.
func readInputText(path string, limit int64) ([]byte, error) {
	text, err := textfile.Read(path, limit)
	if err != nil {
		return nil, err
	}
	isControl := func(r rune) bool { return r < '\t' || r > '\r' && r < 0x1a }
	switch {
	case len(bytes.TrimSpace(text)) == 0:
		return nil, fmt.Errorf("%s: the file is empty", path)
	case bytes.ContainsFunc(text[:min(len(text), 8<<10)], isControl):
		err = fmt.Errorf("%s: this is a binary file; expected a text file (unpack a compressed one first)", path)
		return nil, foreign.Explain(path, err)
	}
	return text, nil
}
