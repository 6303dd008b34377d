package chart

import (
	"math"
	"slices"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/validate"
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
	progress := &panel{title: "the best so far", x: "simulator runs", y: "least time", wholeX: true, wideY: true}
	if s.ByReward {
		progress.y = "highest reward"
	}
	fronts := &panel{title: "each method's front", x: "time", y: "cost"}
	f := &figure{columns: 2, panelSize: vg.Point{X: 300, Y: 240}, panels: []*panel{progress}}
	var costs []float64
	for i, m := range s.Methods {
		look := lineStyle(categories[i%len(categories)])
		if i > 0 {
			look = look.dashed()
		}
		f.add(progress, m.Method, look, s.bestSoFar(m))
		var points []envs.Objectives
		for _, run := range m.Successes {
			points, costs = append(points, run.Objectives), append(costs, run.Cost)
		}
		var front plotter.XYs
		for _, point := range validate.NonDominated(points) {
			front = append(front, xy(point))
		}
		look.glyph = draw.GlyphStyle{Color: look.line.Color, Shape: draw.RingGlyph{}, Radius: vg.Length(2 + i)}
		f.add(fronts, "", look, front)
	}
	if len(slices.Compact(costs)) > 1 {
		f.panels = append(f.panels, fronts)
	} else {
		f.panelSize.X = 440
	}
	return f.write(path)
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
