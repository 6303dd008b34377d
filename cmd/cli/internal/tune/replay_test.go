package tune_test

import (
	"context"
	"errors"
	"os"
	"slices"
	"testing"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/tune"
	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/simulator"
	"github.com/ppotrain/ppotrain/internal/reference"
	"github.com/ppotrain/ppotrain/internal/table"
)

// replay is the recorded grid of ASTRA-sim's runs.
type replay struct {
	space   simulator.Space
	results map[string]envs.Objectives
}

func (r *replay) Space() simulator.Space { return r.space }
func (*replay) Observes() bool           { return false }

func (r *replay) Run(_ context.Context, point simulator.Point) (simulator.Result, error) {
	return simulator.Result{Status: simulator.OK, Objectives: r.results[point.Key()]}, nil
}

func readReplay(t *testing.T) *replay {
	t.Helper()
	r := &replay{results: map[string]envs.Objectives{}, space: simulator.Space{
		{Name: "preferred-dataset-splits"}, {Name: "active-chunks-per-dimension"}, {Name: "scheduling-policy"},
		{Name: "collective-optimization"}, {Name: "intra-dimension-scheduling"}, {Name: "inter-dimension-scheduling"},
	}}
	text, err := os.ReadFile(reference.Data(t, "astrasim/sweep.csv"))
	err = errors.Join(err, table.Each("sweep.csv", text, []string{"CommsTime", "Cost"}, func(row *table.Row) error {
		var point simulator.Point
		for i := range r.space {
			k := &r.space[i]
			if !slices.Contains(k.Values, row.Text(k.Name)) {
				k.Values = append(k.Values, row.Text(k.Name))
			}
			point = append(point, int32(slices.Index(k.Values, row.Text(k.Name))))
		}
		r.results[point.Key()] = envs.Objectives{Time: row.Float("CommsTime"), Cost: row.Float("Cost")}
		return nil
	}))
	if err != nil || len(r.results) != 480 || r.space.Size() != 480 {
		t.Fatal(len(r.results), r.space, err)
	}
	return r
}

// runsToTarget returns, in rising order over the seeds, how many runs a method takes to come within 5% of the best.
func runsToTarget(t *testing.T, r *replay, method string, first, seeds uint64) (counts []int) {
	t.Helper()
	const best = 515.397
	for seed := range seeds {
		ctx, stop := context.WithCancel(t.Context())
		config := tune.DefaultConfig()
		config.Budget, config.Seed, config.Parallel = 480, first+seed, 1
		config.Ran = func(trial tune.Trial) {
			if trial.Time <= 1.05*best {
				stop()
			}
		}
		trials, err := tune.Search(ctx, r, method, config)
		stop()
		if !errors.Is(err, context.Canceled) {
			t.Fatalf("%s, seed %d: %d runs never came near the best: %v", method, config.Seed, len(trials), err)
		}
		counts = append(counts, 1+slices.IndexFunc(trials, func(trial tune.Trial) bool { return trial.Time <= 1.05*best }))
	}
	slices.Sort(counts)
	return counts
}

func TestRunsToComeWithinFivePercentOfTheBestRecordedTime(t *testing.T) {
	r := readReplay(t)
	for _, method := range tune.Methods() {
		counts := runsToTarget(t, r, method, 1, 50)
		median := float64(counts[24]+counts[25]) / 2
		t.Logf("%s: median %v, quartiles %d and %d, worst %d", method, median, counts[12], counts[37], counts[49])
		if method == "ppo" && median > 28 {
			t.Fail()
		}
	}
}
