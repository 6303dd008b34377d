package plot

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/ppotrain/ppotrain/internal/chart"
	"github.com/ppotrain/ppotrain/internal/table"
	"github.com/ppotrain/ppotrain/logs"
)

// Fronts draws some methods' fronts for one instance, as the report's first figure does. The path ends in .png, .svg
// or .pdf.
func Fronts(path string, points []logs.Reached) error {
	f := newFrontsFigure()
	f.addFronts(points, "")
	return f.Write(path)
}

const frontsName = "fronts"

func newFrontsFigure() *figure {
	return &figure{
		name: frontsName, title: "One instance's fronts",
		Figure: chart.Figure{Columns: 2, PanelSize: vg.Point{X: 270, Y: 250}},
		caption: "The front policy, alone and with search, against a genetic algorithm at each of the eleven weights and " +
			"against NSGA-II, both with 200 solutions a generation. Nearer the lower left is better. The instance is the " +
			"validation instance with the median number of points; eval --plot draws any other.",
		data: [][]string{{"run", "method", "instance", "time", "cost"}},
	}
}

func frontsFigure(runs []run) *figure {
	f := newFrontsFigure()
	for _, r := range runs {
		f.addFronts(r.Comparison.Example, titled("", r, runs))
		for _, p := range r.Comparison.Example {
			f.record(r, []string{table.AsText(p.Method), strconv.Itoa(p.Instance)}, p.Time, p.Cost)
		}
	}
	return f
}

// addFronts adds a panel for each genetic method, whose budgets are named "<method> at <budget>". The other methods are
// in every panel.
func (f *figure) addFronts(points []logs.Reached, heading string) {
	var methods, families []string
	fronts := map[string]plotter.XYs{}
	for _, p := range points {
		if fronts[p.Method] == nil {
			methods = append(methods, p.Method)
		}
		fronts[p.Method] = append(fronts[p.Method], xy(p.Objectives))
		if family, _, budgeted := strings.Cut(p.Method, " at "); budgeted && !slices.Contains(families, family) {
			families = append(families, family)
		}
	}
	if len(families) == 0 && len(points) > 0 {
		families = []string{""}
	}
	for _, family := range families {
		title := fmt.Sprint("instance ", points[0].Instance)
		if family != "" {
			title += ", against " + family
		}
		panel := &chart.Panel{Title: strings.TrimSpace(heading + "\n" + title), X: "time", Y: "cost"}
		f.Panels = append(f.Panels, panel)
		f.addMethods(panel, family, methods, fronts)
	}
}

func (f *figure) addMethods(panel *chart.Panel, family string, methods []string, fronts map[string]plotter.XYs) {
	shapes := []draw.GlyphDrawer{draw.CrossGlyph{}, draw.TriangleGlyph{}, draw.SquareGlyph{}}
	inks := []uint32{0xaaaaaa, 0x777777, 0x222222}
	budgets, others := 0, 0
	for _, method := range methods {
		switch own, budget, budgeted := strings.Cut(method, " at "); {
		case !budgeted:
			s := chart.Line(chart.Category(others)).Dotted()
			if s.Line.Width, s.Glyph.Radius = 0.8, 2; others > 0 {
				s.Line.Width, s.Glyph.Radius = 0.5, 1.1 // so that an earlier front shows beneath
			}
			f.Add(panel, chart.Printable(method), s, fronts[method])
			others++
		case own == family:
			s := chart.Marks(chart.RGB(inks[budgets%len(inks)]), shapes[budgets%len(shapes)], 3)
			f.Add(panel, chart.Printable(budget), s, fronts[method])
			budgets++
		}
	}
}
