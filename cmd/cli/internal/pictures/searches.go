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

// Searches is the picture of some searches of one simulator: the best result so far and, in every two objectives that
// both vary, the fronts.
type Searches struct {
	Objectives envs.ObjectiveList
	// ByReward says that the best is the highest reward, and not the least of the first objective.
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
	progress := &chart.Panel{Title: "the best so far", X: "simulator runs", Y: "least " + s.title(0), WholeX: true, WideY: true}
	if s.ByReward {
		progress.Y = "highest reward"
	}
	f := &chart.Figure{Columns: 2, PanelSize: vg.Point{X: 300, Y: 240}, Panels: []*chart.Panel{progress}}
	for i, m := range s.Methods {
		f.Add(progress, m.Method, searchStyle(i), s.bestSoFar(m))
	}
	for _, pair := range s.Objectives.Pairs() {
		if s.varies(pair[0]) && s.varies(pair[1]) {
			s.addFronts(f, pair[0], pair[1])
		}
	}
	if len(f.Panels) == 1 {
		f.PanelSize.X = 440
	}
	return f.Write(path)
}

func (s *Searches) title(objective int) string {
	return chart.Printable(s.Objectives[objective].Title())
}

func searchStyle(method int) chart.Style {
	if method > 0 {
		return chart.Line(chart.Category(method)).Dashed()
	}
	return chart.Line(chart.Category(method))
}

func (s *Searches) varies(objective int) bool {
	var values []float64
	for _, m := range s.Methods {
		for _, run := range m.Successes {
			values = append(values, run.At(objective))
		}
	}
	return len(slices.Compact(values)) > 1
}

// addFronts adds the panel of each method's front in two of the objectives.
func (s *Searches) addFronts(f *chart.Figure, x, y int) {
	panel := &chart.Panel{Title: "each method's front", X: s.title(x), Y: s.title(y)}
	f.Panels = append(f.Panels, panel)
	for i, m := range s.Methods {
		var points []envs.Objectives
		for _, run := range m.Successes {
			points = append(points, envs.ObjectivesOf(run.At(x), run.At(y)))
		}
		var front plotter.XYs
		for _, point := range pareto.NonDominated(points) {
			front = append(front, xy(point))
		}
		look := searchStyle(i).InSteps()
		look.Glyph = draw.GlyphStyle{Color: look.Line.Color, Shape: draw.RingGlyph{}, Radius: vg.Length(2 + i)}
		f.Add(panel, "", look, front)
	}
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
		steps = append(steps, plotter.XY{X: float64(run.Run), Y: value})
		best = value
	}
	if len(steps) > 0 && steps[len(steps)-1].X < float64(m.Runs) {
		steps = append(steps, plotter.XY{X: float64(m.Runs), Y: best})
	}
	return steps
}

func xy(o envs.Objectives) plotter.XY { return plotter.XY{X: o.Time, Y: o.Cost} }
