package pictures

import (
	"image/color"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/ppotrain/ppotrain/internal/chart"
	"github.com/ppotrain/ppotrain/validate"
)

// Study is the picture of a test of some variants: each row's results, and each pair's difference.
type Study struct {
	validate.Study
	// Variants counts the first rows, which get a colour each. The others are baselines.
	Variants int
}

// Write draws the picture in the format that the path's extension names.
func (s *Study) Write(path string) error {
	const longestName, rowHeight, frame = 24, 16, 70
	metric := map[validate.Metric]string{
		validate.ByHypervolume: "relative hypervolume (more is better)", validate.ByIGD: "IGD (less is better)",
		validate.ByObjective: "objective (less is better)",
	}[s.Metric]
	means := &chart.Panel{Title: "each method", X: metric, Downward: true, Fine: true}
	f := &chart.Figure{Columns: 1, Panels: []*chart.Panel{means}}
	f.PanelSize = vg.Point{X: 440, Y: vg.Length(frame + rowHeight*max(len(s.Rows), len(s.Pairs)))}
	inks := map[string]color.Color{}
	for i, row := range s.Rows {
		inks[row.Name] = chart.Grey
		if i < s.Variants {
			inks[row.Name] = chart.Category(i)
		}
		means.YNames = append(means.YNames, chart.Shortened(row.Name, longestName))
		f.Add(means, "one instance", chart.Marks(chart.PaleGrey, draw.CircleGlyph{}, 1.3), scattered(row.Values, i))
		addInterval(f, means, i, stat.Mean(row.Values, nil), row.Interval, chart.Marks(inks[row.Name], draw.CircleGlyph{}, 3))
	}
	f.Explain("mean, with its 95% interval", chart.Line(chart.Grey).Dotted())
	if len(s.Pairs) == 0 {
		return f.Write(path)
	}
	const level = 0.05
	differences := &chart.Panel{Title: "each pair, on the same instances", X: "difference in " + metric, Downward: true, Fine: true}
	f.Panels = append(f.Panels, differences)
	f.Add(differences, "", chart.Line(chart.PaleGrey).Dashed(), plotter.XYs{{Y: -0.6}, {Y: float64(len(s.Pairs)) - 0.4}})
	for i, pair := range s.Pairs {
		name := chart.Shortened(pair.A, longestName) + " - " + chart.Shortened(pair.B, longestName)
		differences.YNames = append(differences.YNames, name)
		mark := chart.Marks(inks[pair.A], draw.CircleGlyph{}, 3)
		if pair.P >= level {
			mark.Glyph.Shape = draw.RingGlyph{}
			f.Explain("p of 0.05 or more", chart.Marks(chart.Grey, draw.RingGlyph{}, 3))
		}
		addInterval(f, differences, i, pair.Difference, pair.Interval, mark)
	}
	return f.Write(path)
}

// scattered sets a row's values a little apart, so that equal ones show.
func scattered(values []float64, row int) (points plotter.XYs) {
	const height = 0.5
	for i, value := range values {
		points = append(points, plotter.XY{X: value, Y: float64(row) + height*((float64(i)+0.5)/float64(len(values))-0.5)})
	}
	return points
}

func addInterval(f *chart.Figure, p *chart.Panel, row int, mean float64, ends [2]float64, mark chart.Style) {
	y := float64(row)
	f.Add(p, "", chart.Line(mark.Glyph.Color), plotter.XYs{{X: ends[0], Y: y}, {X: ends[1], Y: y}})
	f.Add(p, "", mark, plotter.XYs{{X: mean, Y: y}})
}
