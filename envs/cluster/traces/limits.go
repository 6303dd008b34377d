package traces

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"strings"

	"github.com/ppotrain/ppotrain/internal/document"
	"github.com/ppotrain/ppotrain/internal/quantity"
)

// Limits are what the traces do not say about an application.
type Limits struct {
	Epochs                       int
	MinLocalBatch, MaxLocalBatch int
	// MaxGPUs binds the schedulers that choose a job's GPUs themselves.
	MaxGPUs int
	// Target, unless it is nil, is the metric at which a job ends.
	Target *float64
	// The measured seconds before a job progresses: at its first start, at later ones, and at each of an inference job.
	FirstDelay, RestartDelay, InferenceDelay float64
}

// UniformDelay is the seconds that a job waits after its allocation changes, where no delay was measured.
const UniformDelay = 30

const maxDelay = 86_400

// publishedLimits are those of the applications in the public traces.
//
//go:embed applications.csv
var publishedLimits []byte

var limitsSchema = document.Schema{List: "applications", Keys: [][]string{
	{"name", "application"}, {"epochs"}, {"min_local_batch"}, {"max_local_batch"}, {"max_gpus"},
	{"target_metric", "target"}, {"first_delay"}, {"restart_delay"}, {"inference_delay"},
}}

// limitTable holds limits by lower-case name. A count of zero is left to the traces.
type limitTable map[string]Limits

func (t limitTable) of(name string) Limits {
	if limits, found := t[strings.ToLower(name)]; found {
		return limits
	}
	return Limits{FirstDelay: UniformDelay, RestartDelay: UniformDelay, InferenceDelay: 6}
}

// override sets the limits that a file gives, and keeps the others. known says which names may be there.
func (t limitTable) override(text []byte, known func(name string) error) (warnings []string, err error) {
	lines := map[string]int{}
	warnings, err = limitsSchema.Each(text, func(record document.Record) error {
		name := strings.ToLower(record.Value("name").Text)
		if line, twice := lines[name]; twice {
			return fmt.Errorf("line %d: %.80q is already on line %d", record.Line, name, line)
		}
		if err := known(name); err != nil {
			return fmt.Errorf("line %d: %w", record.Line, err)
		}
		limits, err := readLimits(record, t.of(name))
		lines[name], t[name] = record.Line, limits
		return err
	})
	if errors.Is(err, document.ErrOtherFormat) {
		return nil, errors.New("expected CSV with a header such as name,epochs,first_delay, or a YAML list of those fields")
	}
	return warnings, err
}

// readLimits replaces the limits that a record gives.
func readLimits(record document.Record, l Limits) (Limits, error) {
	var errs []error
	number := func(field string, parse func(string) (float64, error)) (v float64, given bool) {
		node := record.Value(field)
		if node.Kind == document.Null {
			return 0, false
		}
		v, err := parse(node.Text)
		if err != nil {
			errs = append(errs, fmt.Errorf("line %d: %s: %.40q %w", node.Line, field, node.Text, err))
		}
		return v, err == nil
	}
	count := func(field string, into *int) {
		if v, given := number(field, parseCount); given {
			*into = int(v)
		}
	}
	delay := func(field string, into *float64) {
		if v, given := number(field, parseDelay); given {
			*into = v
		}
	}
	count("epochs", &l.Epochs)
	count("min_local_batch", &l.MinLocalBatch)
	count("max_local_batch", &l.MaxLocalBatch)
	count("max_gpus", &l.MaxGPUs)
	if v, given := number("target_metric", quantity.Float); given {
		l.Target = &v
	}
	delay("first_delay", &l.FirstDelay)
	delay("restart_delay", &l.RestartDelay)
	delay("inference_delay", &l.InferenceDelay)
	return l, errors.Join(errs...)
}

func parseCount(text string) (float64, error) {
	v, err := quantity.Float(text)
	if err == nil && (v < 1 || v > maxCount || !quantity.IsWhole(v)) {
		return 0, fmt.Errorf("must be a whole number from 1 to %d", maxCount)
	}
	return v, err
}

func parseDelay(text string) (float64, error) {
	v, err := quantity.Seconds(text)
	if err == nil && (v < 0 || v > maxDelay) {
		return 0, fmt.Errorf("must be a number from 0 to %d", maxDelay)
	}
	return v, err
}

// settle fills in the limits that were left to the traces, and checks the others against them.
func (l *Limits) settle(epochs int, t *throughput) error {
	l.Epochs, l.MaxGPUs = cmp.Or(l.Epochs, epochs), cmp.Or(l.MaxGPUs, maxCount)
	l.MinLocalBatch = cmp.Or(l.MinLocalBatch, t.minLocal)
	l.MaxLocalBatch = cmp.Or(l.MaxLocalBatch, t.maxLocal)
	switch {
	case l.Epochs > epochs:
		return fmt.Errorf("it is to run %d epochs, but its shortest validation file has %d; set epochs in applications.csv", l.Epochs, epochs)
	case l.MinLocalBatch < t.minLocal || l.MaxLocalBatch > t.maxLocal || l.MinLocalBatch > l.MaxLocalBatch:
		return fmt.Errorf("the local batches %d to %d are %w of %d to %d; set min_local_batch and max_local_batch in applications.csv",
			l.MinLocalBatch, l.MaxLocalBatch, ErrUnmeasured, t.minLocal, t.maxLocal)
	}
	return nil
}
