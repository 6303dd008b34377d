package fleet

import (
	"cmp"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/gen/importer"
	"github.com/ppotrain/ppotrain/internal/reference"
	"github.com/ppotrain/ppotrain/replay"
)

// TestRealRunsKeepTheirWord plans the runs that $PPOTRAIN_RUNS lists on Google's prices in $PPOTRAIN_PRICES, or else one
// reference run on the example list. Each gets no limit, and then a deadline of 1.5 times its fastest plan's time.
func TestRealRunsKeepTheirWord(t *testing.T) {
	runs, list := filepath.SplitList(os.Getenv("PPOTRAIN_RUNS")), os.Getenv("PPOTRAIN_PRICES")
	if len(runs) == 0 {
		runs = []string{reference.Data(t, "nextflow/sarek/trace.csv")}
	}
	platform, _, err := importer.Selection{Region: "us-central1"}.LoadPlatform(cmp.Or(list, filepath.Join("..", "examples", "vms.csv")))
	if err != nil {
		t.Fatal(err)
	}
	for _, run := range runs {
		input, err := importer.Load(run, importer.Options{Platform: platform})
		if err != nil {
			t.Error(err)
			continue
		}
		w, deadline := input.Workflow, 0.0
		for range 2 {
			r, rules := solve(t, w, func(r *Rules, o *Options) {
				*o = DefaultOptions()
				r.Deadline = deadline
				r.Overhead, _ = replay.Run{Workflow: w, Starts: input.Starts}.Handover()
			})
			fresh := score(t, r.Chosen.Spec, w, rules, 1000).Spread // which fails if a task fits none of its machines
			onTime, off, least := *cmp.Or(fresh.OnTime, new(1.0)), fresh.Cost.P50/r.Chosen.Cost-1, cheapestOfOneType(t, w, rules, r)
			t.Logf("%s: %d tasks within %.0f s: bill %.4g, one type %.4g (by trying all: %.4g), on time %.1f%%, median cost %+.1f%%",
				run, len(w.Tasks), deadline, r.Chosen.Cost, r.OneType.Cost, least, 100*onTime, 100*off)
			if onTime < 0.93 || math.Abs(off) > 0.1 || r.Chosen.Cost > least {
				t.Error("that breaks the plan's word")
			}
			deadline = 1.5 * r.Front[0].Time
		}
	}
}

// cheapestOfOneType tries every type with every number of machines up to 64, and returns the least bill of those that are
// clearly within the limits.
func cheapestOfOneType(t *testing.T, w *gen.Workflow, rules Rules, r *Result) float64 {
	p, err := NewProblem(w, rules)
	if err != nil {
		t.Fatal(err)
	}
	least, player := math.Inf(1), p.newPlayer()
	if r.OneType.Meets() {
		least = r.OneType.Cost
	}
	for kind := range p.kinds {
		fits := !slices.ContainsFunc(p.processes, func(process process) bool { return !process.fits(kind) })
		for machines := 1; fits && machines <= 64; machines++ {
			l := layout{replay.Throughout, make([]int, len(p.kinds)), slices.Repeat([][]int{{kind}}, len(p.processes))}
			l.caps[kind] = machines
			if err := player.use(l); err != nil {
				t.Fatal(err)
			}
			recorded := player.play(nil, nil)
			if recorded.Cost > 1.5*least {
				break
			}
			if recorded.Cost > 1.05*least || rules.Deadline > 0 && recorded.Time > 1.05*rules.Deadline {
				continue
			}
			point, err := p.point(t.Context(), l, replay.Trial{Seed: 1})
			if err != nil {
				t.Fatal(err)
			}
			if *cmp.Or(point.Spread.OnTime, new(1.0)) >= 0.985 {
				least = min(least, point.Cost)
			}
		}
	}
	return least
}
