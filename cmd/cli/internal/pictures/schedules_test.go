package pictures

import (
	"maps"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gen/importer"
	"github.com/ppotrain/ppotrain/internal/chart"
	"github.com/ppotrain/ppotrain/place"
	"github.com/ppotrain/ppotrain/solve"
)

func example(t *testing.T) *Schedules {
	t.Helper()
	dir := filepath.Join("..", "..", "..", "..", "examples")
	platform, _, err := importer.LoadPlatform(filepath.Join(dir, "cloud.csv"))
	if err != nil {
		t.Fatal(err)
	}
	input, err := importer.Load(filepath.Join(dir, "variants.yaml"), importer.Options{Platform: platform})
	if err != nil {
		t.Fatal(err)
	}
	options := place.DefaultOptions()
	options.Methods = []string{"moheft"}
	r, err := place.Workflow(t.Context(), input.Workflow, options)
	if err != nil {
		t.Fatal(err)
	}
	return &Schedules{Result: r, Shown: r.Front[0], Limits: envs.Objectives{Time: math.Inf(1), Cost: math.Inf(1)}}
}

func TestBarsAreAsHighAsTheirCoresAndNeverOverlap(t *testing.T) {
	s := example(t)
	for _, schedule := range s.Front {
		line, err := s.timeline(schedule)
		if err != nil {
			t.Fatal(err)
		}
		cores := make([]float64, len(line.Tasks))
		for i, a := range line.bars {
			cores[a.task] += (a.bottom - a.top) * line.rows[a.row].Cores
			for _, b := range line.bars[:i] {
				x, y := line.Tasks[a.task], line.Tasks[b.task]
				if a.row == b.row && x.Start < y.Finish && y.Start < x.Finish && a.top < b.bottom && b.top < a.bottom {
					t.Errorf("%s covers %s", x.ID, y.ID)
				}
			}
		}
		for i, task := range line.plan.Workflow.Tasks {
			if cores[i] != task.CoresHeld() {
				t.Errorf("%s is drawn with %v cores", task.ID, cores[i])
			}
		}
	}
}

func TestADominatedPointDoesNotSquashTheFront(t *testing.T) {
	s := example(t)
	first, last := s.Front[0], s.Front[len(s.Front)-1]
	s.Efforts = append(s.Efforts, solve.Effort{Method: "single", Points: []envs.Objectives{
		{Time: first.Time, Cost: 50 * first.Cost}, {Time: last.Time, Cost: first.Cost}, {Time: 50 * last.Time, Cost: last.Cost},
	}})
	panel := s.fronts(new(chart.Figure), s.axes(), 1)
	if counts := []int{len(panel.Series[0].Points), len(panel.Series[1].Points)}; !slices.Equal(counts, []int{len(s.Front), 1}) {
		t.Errorf("the methods have %v points in the panel", counts)
	}
}

func TestShortNamesStayApart(t *testing.T) {
	want := map[string]string{
		"NF:RNA:ALIGN": "ALIGN", "NF:STAR:QUANT": "STAR:QUANT", "NF:SALMON:QUANT": "SALMON:QUANT",
		"INDEX": "INDEX", "NF:INDEX": "NF:INDEX", "odd:": "odd:",
	}
	if got := ShortNames(slices.Collect(maps.Keys(want))); !maps.Equal(got, want) {
		t.Errorf("the names are %v", got)
	}
}
