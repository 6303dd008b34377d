package pictures

import (
	"math"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/place"
)

// lateShop has a machine that is away for an hour and is then set up twice. Its second job ends half an hour late.
func lateShop() *Schedules {
	const hour = 3600
	operations := []gen.Operation{{Name: "0", Modes: []gen.Mode{{Duration: hour}}}}
	shop := &gen.Shop{
		Origin: time.Date(2027, 3, 15, 5, 50, 0, 0, time.UTC), TimeUnit: "s",
		Machines: []gen.Machine{{Name: "paint", Available: hour}},
		Jobs: []gen.ShopJob{
			{Name: "red-1", Operations: operations},
			{Name: "blue-2", Release: hour, Due: new(3.5 * hour), Operations: operations},
		},
	}
	schedule := place.Schedule{Objectives: envs.Objectives{Time: hour / 2}, Tasks: []envs.Assignment{
		{ID: "red-1.0", Device: "paint", Setup: hour / 2, Start: 1.5 * hour, Finish: 2.5 * hour},
		{ID: "blue-2.0", Device: "paint", Setup: hour / 2, Start: 3 * hour, Finish: 4 * hour},
	}}
	result := &place.Result{Front: place.Front{schedule}, Shop: shop, Objectives: envs.ObjectiveList{{Name: "tardiness", Unit: "s"}}}
	return &Schedules{Result: result, Shown: schedule, Limits: envs.Objectives{Time: math.Inf(1)}}
}

func TestAShopsChartHasItsSetupsDueDatesAndJobs(t *testing.T) {
	s := lateShop()
	line := s.shopTimeline(s.Shown)
	want := []span{
		{unavailable, 0, 0, 3600, 0}, {setup, 0, 3600, 5400, 0}, {setup, 0, 9000, 10800, 0},
		{waiting, 1, 0, 5400, 0}, {inProgress, 1, 5400, 9000, 0},
		{waiting, 2, 3600, 10800, 0}, {inProgress, 2, 10800, 14400, 1}, {late, 2, 12600, 14400, 0}, {due, 2, 12600, 12600, 0},
	}
	if !slices.Equal(line.spans, want) {
		t.Errorf("the spans are %v", line.spans)
	}
	if first := line.ticks[0]; first.Value != 600 || first.Label != "06:00" {
		t.Errorf("the first tick is %+v", first)
	}
	if names := s.palette().names; !slices.Equal(names, []string{"red-1", "blue-2"}) {
		t.Errorf("the legend has %q", names)
	}
	if err := s.Write(filepath.Join(t.TempDir(), "shop.svg")); err != nil {
		t.Error(err)
	}
}
