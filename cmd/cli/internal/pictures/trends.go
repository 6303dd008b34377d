package pictures

import (
	"math"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/ppotrain/ppotrain/internal/chart"
)

// Trends is the picture of several quantities against one variable, in rows of three panels.
type Trends struct {
	X string
	// Names, if they are set, label x = 0, 1, 2 and so on, and no line joins the points.
	Names  []string
	Panels []TrendPanel
}

// TrendPanel is one quantity. A trend looks the same in every panel where it has the same index.
type TrendPanel struct {
	Title  string
	Trends []Trend
}

// Trend is one line.
type Trend struct {
	Label  string
	Points []TrendPoint
}

// TrendPoint has a bar that reaches Spread above and below it.
type TrendPoint struct{ X, Y, Spread float64 }

// Write draws the picture in the format that the path's extension names.
func (t *Trends) Write(path string) error {
	shapes := []draw.GlyphDrawer{draw.CircleGlyph{}, draw.SquareGlyph{}, draw.PyramidGlyph{}, draw.RingGlyph{}, draw.CrossGlyph{}}
	f := &chart.Figure{Columns: 3, PanelSize: vg.Point{X: 280, Y: 200}}
	if len(t.Panels) == 1 {
		f.PanelSize = vg.Point{X: 440, Y: 260}
	}
	for _, quantity := range t.Panels {
		p := &chart.Panel{Title: quantity.Title, X: t.X, XNames: t.Names, WholeX: true, WideY: true}
		for i, trend := range quantity.Trends {
			bar := chart.Line(chart.Categories[i%len(chart.Categories)])
			look, shift := bar, 0.0
			look.Glyph = draw.GlyphStyle{Color: bar.Line.Color, Shape: shapes[i%len(shapes)], Radius: 2.5}
			if t.Names != nil { // side by side, so that the bars do not hide each other
				look.Line.Width, shift = 0, 0.4*((float64(i)+0.5)/float64(len(quantity.Trends))-0.5)
			}
			var points plotter.XYs
			for _, point := range trend.Points {
				x := point.X + shift
				points, p.WholeX = append(points, plotter.XY{X: x, Y: point.Y}), p.WholeX && point.X == math.Round(point.X)
				f.Add(p, "", bar, plotter.XYs{{X: x, Y: point.Y - point.Spread}, {X: x, Y: point.Y + point.Spread}})
			}
			f.Add(p, trend.Label, look, points)
		}
		if t.Names != nil { // an unseen series makes room for every name
			f.Add(p, "", chart.Style{}, spanOf(p, -0.4, float64(len(t.Names))-0.6))
		}
		f.Panels = append(f.Panels, p)
	}
	return f.Write(path)
}

// spanOf returns two points, from one x to another, that leave a panel's range of y as it is.
func spanOf(p *chart.Panel, from, to float64) plotter.XYs {
	if len(p.Series) == 0 {
		return nil
	}
	y := p.Series[0].Points[0].Y
	return plotter.XYs{{X: from, Y: y}, {X: to, Y: y}}
}
