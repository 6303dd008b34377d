package traces

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
)

// ErrUnmeasured is wrapped by the error for a batch, a placement or an epoch that the traces do not cover.
var ErrUnmeasured = errors.New("outside the measured range")

// Application is one kind of job. Its fields must not be changed.
type Application struct {
	Name string
	Limits
	// Batches are the batch sizes that were trained to the end, in rising order.
	Batches []int
	// Inference says that the job runs one epoch on one GPU, with a local batch of 1.
	Inference bool

	validations [][]Epoch // for each of Batches
	progress    []float64 // before each epoch, and after the last
	rising      bool      // a higher metric is better
	throughput  *throughput
	knownGains  sync.Map // of []float64, by effective batch
}

// Epoch is a row of a validation file.
type Epoch struct {
	// Progress counts steps at the smallest batch, and Iteration those at this one, up to the epoch's end.
	Progress, Iteration float64
	// BestMetric is the best up to the epoch's end.
	BestMetric       float64
	GradSqr, GradVar float64
}

// newApplication takes each epoch's own metric as its BestMetric, and keeps the running best in its place.
func newApplication(name string, limits Limits, batches []int, validations [][]Epoch, t *throughput) (*Application, error) {
	a := &Application{Name: name, Limits: limits, Batches: batches, validations: validations, throughput: t}
	first := validations[0]
	a.rising = first[0].BestMetric < first[len(first)-1].BestMetric
	shortest := len(slices.MinFunc(validations, func(x, y []Epoch) int { return len(x) - len(y) }))
	if err := a.settle(shortest, t); err != nil {
		return nil, fmt.Errorf("application %q: %w", name, err)
	}
	a.progress = append([]float64{0}, slices.Repeat([]float64{math.Inf(1)}, a.Epochs)...)
	for i, rows := range validations {
		rows = slices.Clone(rows[:a.Epochs])
		for e := range rows {
			a.progress[e+1] = min(a.progress[e+1], rows[e].Progress)
			if e > 0 && a.reaches(rows[e-1].BestMetric, rows[e].BestMetric) {
				rows[e].BestMetric = rows[e-1].BestMetric
			}
		}
		validations[i] = rows
	}
	return a, nil
}

func (a *Application) reaches(metric, goal float64) bool {
	return metric == goal || (metric > goal) == a.rising
}

// Progress returns the progress at which an epoch, counted from 0, begins. The job ends at that of epoch Epochs.
func (a *Application) Progress(epoch int) float64 { return a.progress[epoch] }

// Epoch returns an epoch, counted from 0, interpolated between the two nearest batch sizes.
func (a *Application) Epoch(batch, epoch int) (Epoch, error) {
	if err := a.checkBatch(batch); err != nil {
		return Epoch{}, err
	}
	if epoch < 0 || epoch >= a.Epochs {
		return Epoch{}, fmt.Errorf("%s: epoch %d is %w of 0 to %d", a.Name, epoch, ErrUnmeasured, a.Epochs-1)
	}
	return a.epoch(batch, epoch), nil
}

func (a *Application) checkBatch(batch int) error {
	if low, high := a.Batches[0], a.maxBatch(); batch < low || batch > high {
		return fmt.Errorf("%s: the batch %d is %w of %d to %d", a.Name, batch, ErrUnmeasured, low, high)
	}
	return nil
}

func (a *Application) maxBatch() int { return a.Batches[len(a.Batches)-1] }

// epoch takes a batch outside the range as the nearest within it.
func (a *Application) epoch(batch, epoch int) Epoch {
	upper, exact := slices.BinarySearch(a.Batches, min(batch, a.maxBatch()))
	if exact || upper == 0 {
		return a.validations[upper][epoch]
	}
	low, high := a.validations[upper-1][epoch], a.validations[upper][epoch]
	part := float64(batch-a.Batches[upper-1]) / float64(a.Batches[upper]-a.Batches[upper-1])
	return Epoch{
		mix(low.Progress, high.Progress, part), mix(low.Iteration, high.Iteration, part),
		mix(low.BestMetric, high.BestMetric, part),
		mix(low.GradSqr, high.GradSqr, part), mix(low.GradVar, high.GradVar, part),
	}
}

func mix(low, high, part float64) float64 { return low + (high-low)*part }

// CompletionEpoch returns a job's last epoch, counted from 0: the first whose best metric reaches the target, if
// there is one and it is reached, and otherwise the last that the application has.
func (a *Application) CompletionEpoch(batch int) (int, error) {
	if err := a.checkBatch(batch); err != nil {
		return 0, err
	}
	return len(a.gains(batch)) - 1, nil
}

// gains returns the progress that one step makes in each epoch, up to the completion epoch.
func (a *Application) gains(batch int) []float64 {
	if known, found := a.knownGains.Load(batch); found {
		return known.([]float64)
	}
	var gains []float64
	scale := float64(batch) / float64(a.Batches[0])
	for e := range a.Epochs {
		row := a.epoch(batch, e)
		gains = append(gains, (row.GradVar+row.GradSqr)/(row.GradVar/scale+row.GradSqr))
		if a.Target != nil && a.reaches(row.BestMetric, *a.Target) {
			break
		}
	}
	a.knownGains.Store(batch, gains)
	return gains
}
