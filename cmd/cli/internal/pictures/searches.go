package pictures

import (
	"math"
	"slices"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/internal/chart"
)

// Searches is the picture of some searches of one simulator: the best result so far and, if cost varies, the fronts.
type Searches struct {
	// ByReward says that the best is the highest reward, and not the least time.
	ByReward bool
	Methods  []Search
}

// Search is one method's runs.
type Search struct {
	Method    string
	Runs      int
	Successes []Success
}

// Success is a run that gave a result.
type Success struct {
	Run int // counted from 1
	envs.Objectives
	Reward float64
}

// Write draws the picture in the format that the path's extension names.
func (s *Searches) Write(path string) error {
	progress := &chart.Panel{Title: "the best so far", X: "simulator runs", Y: "least time", WholeX: true, WideY: true}
	if s.ByReward {
		progress.Y = "highest reward"
	}
	fronts := &chart.Panel{Title: "each method's front", X: "time", Y: "cost"}
	f := &chart.Figure{Columns: 2, PanelSize: vg.Point{X: 300, Y: 240}, Panels: []*chart.Panel{progress}}
	var costs []float64
	for i, m := range s.Methods {
		look := chart.Line(chart.Category(i))
		if i > 0 {
			look = look.Dashed()
		}
		f.Add(progress, m.Method, look, s.bestSoFar(m))
		var points []envs.Objectives
		for _, run := range m.Successes {
			points, costs = append(points, run.Objectives), append(costs, run.Cost)
		}
		var front plotter.XYs
		for _, point := range pareto.NonDominated(points) {
			front = append(front, xy(point))
		}
		look.Glyph = draw.GlyphStyle{Color: look.Line.Color, Shape: draw.RingGlyph{}, Radius: vg.Length(2 + i)}
		f.Add(fronts, "", look, front)
	}
	if len(slices.Compact(costs)) > 1 {
		f.Panels = append(f.Panels, fronts)
	} else {
		f.PanelSize.X = 440
	}
	return f.Write(path)
}

// bestSoFar is a staircase.
func (s *Searches) bestSoFar(m Search) (steps plotter.XYs) {
	best := math.NaN()
	for _, run := range m.Successes {
		value := run.Time
		if s.ByReward {
			value = run.Reward
		}
		if len(steps) > 0 && (value == best || (value > best) != s.ByReward) {
			continue
		}
		if len(steps) > 0 {
			steps = append(steps, plotter.XY{X: float64(run.Run), Y: best})
		}
		steps, best = append(steps, plotter.XY{X: float64(run.Run), Y: value}), value
	}
	if len(steps) > 0 && steps[len(steps)-1].X < float64(m.Runs) {
		steps = append(steps, plotter.XY{X: float64(m.Runs), Y: best})
	}
	return steps
}

func xy(o envs.Objectives) plotter.XY { return plotter.XY{X: o.Time, Y: o.Cost} }
