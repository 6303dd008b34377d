package cli

import (
	"fmt"
	"path/filepath"
	"testing"
)

// BenchmarkCompareGrowth runs compare with its defaults. The time for a task should be about equal at every size.
func BenchmarkCompareGrowth(b *testing.B) {
	run := func(b *testing.B, args ...string) {
		b.Helper()
		app := newApp()
		if err := app.RunContext(b.Context(), flagsFirst(app, append([]string{"ppotrain"}, args...))); err != nil {
			b.Fatal(err)
		}
	}
	for _, graph := range []string{"layered", "fork-join", "pipelines", "map-reduce", "jobshop"} {
		for _, tasks := range []int{100, 1000, 10_000} {
			b.Run(fmt.Sprintf("%s/%d", graph, tasks), func(b *testing.B) {
				data := filepath.Join(b.TempDir(), "test.npz")
				run(b, "gen", "--env", "workflow", "--graphs", graph, "--tasks", fmt.Sprintf("%d,%[1]d", tasks),
					"--devices", "10,10", "--count", "1", "--out", data)
				for b.Loop() {
					run(b, "compare", "builtin", "--data", data, "--threads", "1")
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*tasks), "µs/task")
			})
		}
	}
}
