package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"github.com/ppotrain/ppotrain/gen"
)

// Run is a recorded run: a workflow on the devices that it had.
type Run struct {
	Workflow *gen.Workflow
	// Seconds is how long it took.
	Seconds float64
	// Starts, unless it is nil, is when each task started, in seconds on any one clock.
	Starts []float64
}

const (
	// typicalError is the log of a ratio beyond which a run counts less and less, as an outlier.
	typicalError = 0.2
	// tieBreak is the weight of the preference among constants that fit the runs equally well.
	tieBreak = 0.01
	// negligible is the share of a run below which a constant is 0.
	negligible = 1e-4
)

// shares are the three constants as times for a task, a dispatch and a byte, each over the time that would alone
// account for a typical run. So all are of the order of one.
type shares [3]float64

type fitting struct {
	runs  []Run
	plays []*Simulator
	scale shares
	// uncounted says of each run that its length tells nothing of the constants.
	uncounted []bool
	// measured is what the runs' starts show of each constant, or 0.
	measured shares
}

// LacksRequests reports whether the run tells what its tasks used and when they began, but not what they asked for. Its
// length then includes waits for room that no replay can know of.
func (r Run) LacksRequests() bool {
	declares := func(t gen.Task) bool { return t.Declared != gen.Resources{} }
	uses := func(t gen.Task) bool { return t.Used != gen.Resources{} }
	return r.Starts != nil && !slices.ContainsFunc(r.Workflow.Tasks, declares) && slices.ContainsFunc(r.Workflow.Tasks, uses)
}

// Fit returns the constants that best predict the runs' lengths. One length cannot tell three constants apart, so
// where the runs leave a choice, the constants stay near what their starts show, and else the overhead takes the time.
// The length of a run that [Run.LacksRequests] does not count. If all do, the overhead is what their starts show.
func Fit(ctx context.Context, runs []Run) (Engine, error) {
	f, err := newFitting(runs)
	if err != nil {
		return Engine{}, err
	}
	if !slices.ContainsFunc(runs, func(r Run) bool { return !r.LacksRequests() }) {
		var handovers []float64
		for _, run := range runs {
			if seconds, found := run.Handover(); found {
				handovers = append(handovers, seconds)
			}
		}
		return Engine{Overhead: rounded(median(handovers))}, nil
	}
	loss := func(x []float64) float64 {
		if ctx.Err() != nil {
			return 0
		}
		return f.loss(shares(x))
	}
	best := optimize.Location{F: math.Inf(1)}
	for _, start := range f.starts(loss) {
		settings := &optimize.Settings{
			FuncEvaluations: 200, Converger: &optimize.FunctionConverge{Absolute: 1e-6, Iterations: 20},
		}
		result, err := optimize.Minimize(optimize.Problem{Func: loss}, start[:], settings,
			&optimize.NelderMead{SimplexSize: 0.1})
		err = cmp.Or(ctx.Err(), err)
		if err != nil {
			return Engine{}, err
		}
		if result.F < best.F {
			best = result.Location
		}
	}
	e := f.engine(shares(best.X))
	return Engine{rounded(e.Overhead), rounded(e.Dispatch), rounded(e.Bandwidth)}, nil
}

func newFitting(runs []Run) (*fitting, error) {
	if len(runs) == 0 {
		return nil, errors.New("there is no run to fit")
	}
	f := &fitting{runs: runs}
	var alone, measured [3][]float64
	for i, run := range runs {
		s, err := onOwnDevices(run.Workflow, nil)
		if err == nil && !(run.Seconds > 0 && run.Seconds <= maxConstant) {
			err = fmt.Errorf("its length is %v s; it must be above 0, and at most %g", run.Seconds, maxConstant)
		}
		if err == nil && run.Starts != nil && (len(run.Starts) != len(s.Tasks) || math.IsNaN(floats.Sum(run.Starts)*0)) {
			err = fmt.Errorf("it has %d starts; its %d tasks need a finite one each", len(run.Starts), len(s.Tasks))
		}
		if err != nil {
			return nil, fmt.Errorf("run %d: %w", i+1, err)
		}
		f.plays = append(f.plays, s)
		f.uncounted = append(f.uncounted, run.LacksRequests())
		// depth is how many overheads lie end to end.
		depth := max((s.length(Engine{Overhead: run.Seconds})-s.length(Engine{}))/run.Seconds, 1)
		alone[0] = append(alone[0], run.Seconds/depth)
		alone[1] = append(alone[1], run.Seconds/float64(len(s.Tasks)))
		if bytes := floats.Sum(s.input); bytes >= 1 {
			alone[2] = append(alone[2], run.Seconds/bytes)
		}
		for constant, measure := range []func([]float64) (float64, bool){s.quickestHandover, s.quickestBurst} {
			if run.Starts == nil {
				break
			}
			if seconds, found := measure(run.Starts); found {
				measured[constant] = append(measured[constant], seconds)
			}
		}
	}
	for i, values := range alone {
		f.scale[i] = median(values)
		if f.scale[i] > 0 {
			f.measured[i] = median(measured[i]) / f.scale[i]
		}
	}
	return f, nil
}

func (f *fitting) engine(x shares) Engine {
	value := func(i int) float64 {
		if x[i] < negligible {
			return 0
		}
		return min(x[i]*f.scale[i], maxConstant)
	}
	e := Engine{Overhead: value(0), Dispatch: value(1)}
	if f.scale[2] > 0 {
		e.Bandwidth = min(max(1/(value(2)*megabyte), minBandwidth), fastestStore)
	}
	return e
}

// fastestStore, in MB a second, stands for a store that delays nothing.
const fastestStore = 1e6

func (f *fitting) loss(x shares) (loss float64) {
	e := f.engine(x)
	for i, s := range f.plays {
		if f.uncounted[i] {
			continue
		}
		ratio := math.Log(max(s.length(e)/f.runs[i].Seconds, 1e-9)) / typicalError
		loss += math.Log1p(ratio * ratio)
	}
	distance := math.Abs(x[0]-f.measured[0])/2 + math.Abs(x[1]-f.measured[1]) + math.Abs(x[2])
	return loss/float64(len(f.plays)) + tieBreak*distance
}

// starts returns the best points of a grid and the measured one, since the loss has plateaus and several valleys.
func (f *fitting) starts(loss func([]float64) float64) []shares {
	var points []shares
	losses := map[shares]float64{}
	steps := []float64{0, 0.1, 0.3, 0.6, 1}
	for i := range len(steps) * len(steps) * len(steps) {
		x := shares{steps[i%len(steps)], steps[i/len(steps)%len(steps)], steps[i/len(steps)/len(steps)]}
		if x[2] == 0 || f.scale[2] > 0 {
			points = append(points, x)
			losses[x] = loss(x[:])
		}
	}
	slices.SortStableFunc(points, func(a, b shares) int { return cmp.Compare(losses[a], losses[b]) })
	return append(points[:2], f.measured)
}

func median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return (values[len(values)/2] + values[(len(values)-1)/2]) / 2
}

// rounded keeps four significant digits.
func rounded(v float64) float64 {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', 4, 64), 64)
	return v
}
