package sim_test

import (
	"fmt"
	"math"
	"os"
	"testing"

	"github.com/ppotrain/ppotrain/envs/cluster/sim"
	"github.com/ppotrain/ppotrain/envs/cluster/traces"
	"github.com/ppotrain/ppotrain/internal/reference"
	"github.com/ppotrain/ppotrain/internal/table"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestMeanCompletionTimesMatchThePublishedOnes(t *testing.T) {
	set, err := traces.Read(reference.Data(t, "cluster/traces"), "")
	must(t, err)
	text, err := os.ReadFile(reference.Data(t, "cluster/expected/completion_times.csv"))
	must(t, err)
	for scheduler, tolerance := range map[string]float64{"tiresias": 0.03, "optimus": 0.05} {
		for number := 1; number <= 8; number++ {
			name, want := fmt.Sprint("workload-", number), 0.0
			workload, _, err := sim.ReadWorkload(reference.Data(t, "cluster/workloads/"+name+".csv"), set, sim.DefaultConfig())
			must(t, err)
			must(t, table.Each("completion_times.csv", text, []string{"workload", scheduler}, func(row *table.Row) error {
				if row.Text("workload") == name {
					want += row.Float(scheduler) / float64(len(workload))
				}
				return nil
			}))
			result, err := sim.Run(t.Context(), sim.DefaultConfig(), workload, sim.Baseline(scheduler))
			must(t, err)
			got := result.Summary().Mean
			t.Logf("%s, %s: %.0f s against %.0f s (%+.2f%%)", scheduler, name, got, want, 100*(got/want-1))
			if !(math.Abs(got/want-1) <= tolerance) {
				t.Fail()
			}
		}
	}
}
