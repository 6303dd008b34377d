package traces_test

import (
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/envs/cluster/traces"
	"github.com/ppotrain/ppotrain/internal/reference"
	"github.com/ppotrain/ppotrain/internal/table"
)

// published visits each row of what the published model gave.
func published(t *testing.T, name string, rows int, visit func(*traces.Application, *table.Row)) {
	t.Helper()
	set, err := traces.Read(reference.Data(t, "cluster/traces"), "")
	text, readErr := os.ReadFile(reference.Data(t, "cluster/expected/"+name))
	err = errors.Join(err, readErr)
	if err == nil {
		err = table.Each(name, text, []string{"application"}, func(row *table.Row) error {
			a, err := set.Application(row.Text("application"))
			rows--
			if err == nil {
				visit(a, row)
			}
			return err
		})
	}
	if err != nil || rows != 0 {
		t.Fatal(rows, "rows are missing:", err)
	}
}

func off(got, want float64) float64 {
	if got == want {
		return 0
	}
	return math.Abs(got/want - 1)
}

func TestEpochsMatchThePublishedModel(t *testing.T) {
	published(t, "epochs.csv", 72, func(a *traces.Application, row *table.Row) {
		batch, epoch := row.Int("batch"), row.Int("epoch")
		e, err := a.Epoch(batch, epoch)
		before, beforeErr := a.Epoch(batch, epoch-1)
		for column, got := range map[string]float64{
			"progress": a.Progress(epoch), "iteration": e.Iteration, "best_metric": before.BestMetric, "grad_sqr": e.GradSqr, "grad_var": e.GradVar,
		} {
			if !(off(got, row.Float(column)) <= 1e-6) || err != nil || beforeErr != nil {
				t.Errorf("line %d: %s is %v, want %s (%v)", row.Line, column, got, row.Text(column), err)
			}
		}
	})
}

func TestThroughputMatchesThePublishedModel(t *testing.T) {
	var interpolated, near int
	worst := 0.0
	published(t, "throughput.csv", 252, func(a *traces.Application, row *table.Row) {
		var p traces.Placement
		for field := range strings.FieldsSeq(row.Text("gpus_per_node")) {
			count, _ := strconv.Atoi(field)
			p = append(p, count)
		}
		step, err := a.Throughput(p, row.Int("local_batch"))
		if outside := row.Text("step_time") == ""; outside || err != nil {
			if outside != errors.Is(err, traces.ErrUnmeasured) {
				t.Errorf("line %d: got %+v, %v", row.Line, step, err)
			}
			return
		}
		miss, limit := max(off(step.Time, row.Float("step_time")), off(step.Sync, row.Float("sync_time"))), 1e-6
		if row.Int("measured") == 0 {
			interpolated, worst, limit = interpolated+1, max(worst, miss), 0.2
			if miss <= 0.03 {
				near++
			}
		}
		if !(miss <= limit) {
			t.Errorf("line %d: got %+v, want %s and %s", row.Line, step, row.Text("step_time"), row.Text("sync_time"))
		}
	})
	t.Logf("%d of %d interpolated rows are within 3%%; the worst is %.1f%% off", near, interpolated, 100*worst)
	if 10*near < 9*interpolated {
		t.Fail()
	}
}

func TestConfigurationsMatchThePublishedModel(t *testing.T) {
	published(t, "best_batch.csv", 30, func(a *traces.Application, row *table.Row) {
		if got, _ := a.BestBatch(row.Int("gpus"), 4); got != row.Int("batch") {
			t.Errorf("line %d: the best batch is %d", row.Line, got)
		}
	})
	left := map[string][]traces.Configuration{}
	published(t, "configurations.csv", 16, func(a *traces.Application, row *table.Row) {
		if _, begun := left[a.Name]; !begun {
			left[a.Name] = a.Efficient(4)
		}
		own := left[a.Name]
		if len(own) == 0 || own[0].GPUs != row.Int("gpus") || own[0].Batch != row.Int("batch") || off(own[0].Seconds, row.Float("seconds")) > 1e-5 {
			t.Errorf("line %d: got %+v", row.Line, own)
		}
		left[a.Name] = own[min(len(own), 1):]
	})
	if text := fmt.Sprint(left); strings.Contains(text, "{") {
		t.Errorf("these were not published: %s", text)
	}
}
