// Package chart draws grids of panels with one legend, as PNG, SVG or PDF. It knows points and styles, and nothing
// of what they stand for.
package chart

import (
	"bytes"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

// Figure is a grid of panels over one legend.
type Figure struct {
	Columns   int
	PanelSize vg.Point
	Panels    []*Panel
	// Above is a row of panels that share the figure's width, over the grid.
	Above       []*Panel
	AboveHeight vg.Length
	LegendTitle string
	legend      []key
	breaks      []int // the keys that begin a line
}

type key struct {
	label string
	style Style
}

// Panel is one pair of axes.
type Panel struct {
	Title, X, Y string
	WholeX      bool // the x axis counts
	WholeY      bool
	WideX       bool // the x axis is logarithmic if its values are positive and far apart
	WideY       bool
	Fine        bool     // the axes have more ticks
	XNames      []string // if set, the labels of x = 0, 1, 2 and so on
	YNames      []string // likewise, but all are shown
	Downward    bool     // y grows downwards, and there is no grid
	Series      []Series
	Overlay     Overlay // may be nil
	labels      []label
}

// Overlay draws something other than series in a panel.
type Overlay interface {
	plot.Plotter
	// Frame may change the axes, once they have their margins and ticks.
	Frame(*plot.Plot)
}

// Series is some points in one style.
type Series struct {
	Style  Style
	Points plotter.XYs
}

// Add puts a series in a panel, and its label, if it is new, in the legend.
func (f *Figure) Add(p *Panel, label string, s Style, points plotter.XYs) {
	if len(points) == 0 {
		return
	}
	f.Explain(label, s)
	if len(points) == 1 && s.Glyph.Shape == nil {
		s = s.Dotted() // a line of one point would not show
	}
	p.Series = append(p.Series, Series{s, points})
}

// Explain puts a label in the legend, unless it is empty or already there.
func (f *Figure) Explain(label string, s Style) {
	if label != "" && !slices.ContainsFunc(f.legend, func(k key) bool { return k.label == label }) {
		f.legend = append(f.legend, key{label, s})
	}
}

// BreakLegend puts the next label of the legend on a new line.
func (f *Figure) BreakLegend() { f.breaks = append(f.breaks, len(f.legend)) }

// Plot implements [plot.Plotter].
func (s Series) Plot(c draw.Canvas, p *plot.Plot) {
	points := s.at(p.Transforms(&c))
	s.Style.paint(&c, s.Style.path(points), points)
}

// at returns where the points are on a canvas.
func (s Series) at(x, y func(float64) vg.Length) []vg.Point {
	points := make([]vg.Point, len(s.Points))
	for i, point := range s.Points {
		points[i] = vg.Point{X: x(point.X), Y: y(point.Y)}
	}
	return points
}

// DataRange implements [plot.DataRanger].
func (s Series) DataRange() (xMin, xMax, yMin, yMax float64) { return plotter.XYRange(s.Points) }

func (s Style) paint(c *draw.Canvas, line, marks []vg.Point) {
	if s.Fill != nil {
		c.FillPolygon(s.Fill, line)
	}
	if s.Line.Width > 0 && len(line) > 1 {
		c.StrokeLines(s.Line, line)
	}
	for _, point := range marks {
		c.DrawGlyph(s.Glyph, point)
	}
}

func (p *Panel) build() *plot.Plot {
	out := plot.New()
	out.Title.Text = p.Title
	out.X.Label.Text = p.X
	out.Y.Label.Text = p.Y
	out.Title.TextStyle.Font, out.Title.Padding = TextStyle(10).Font, 3
	for _, axis := range []*plot.Axis{&out.X, &out.Y} {
		axis.Label.TextStyle.Font = TextStyle(9).Font
		axis.Tick.Label.Font = TextStyle(8).Font
		axis.Padding = 0
		axis.Tick.Length = 3
		axis.Label.Padding = 3
	}
	if p.Downward {
		out.Y.Scale = plot.InvertedScale{Normalizer: plot.LinearScale{}}
	} else {
		grid := plotter.NewGrid()
		grid.Vertical.Color, grid.Horizontal.Color = gridColor, gridColor
		out.Add(grid)
	}
	for _, s := range p.Series {
		out.Add(s)
	}
	if p.labels != nil {
		out.Add(labeller{p})
	}
	if p.Overlay != nil {
		out.Add(p.Overlay)
	}
	p.frame(&out.X, p.WideX, p.WholeX)
	p.frame(&out.Y, p.WideY, p.WholeY)
	if p.Overlay != nil {
		p.Overlay.Frame(out)
	}
	if p.XNames != nil {
		var ticks plot.ConstantTicks
		for i := 0; i < len(p.XNames); i += 1 + len(p.XNames)/10 {
			ticks = append(ticks, plot.Tick{Value: float64(i), Label: p.XNames[i]})
		}
		out.X.Tick.Marker = ticks
	}
	if p.YNames != nil {
		var ticks plot.ConstantTicks
		for i, name := range p.YNames {
			ticks = append(ticks, plot.Tick{Value: float64(i), Label: name})
		}
		out.Y.Min = -0.6
		out.Y.Max = float64(len(p.YNames)) - 0.4
		out.Y.Tick.Marker = ticks
	}
	return out
}

const (
	margin     vg.Length = 8
	legendLine vg.Length = 13
	swatch     vg.Length = 18
	pngDPI               = 200
)

// legendPlaces flows the keys into lines, and returns each one's offset from the top left corner.
func (f *Figure) legendPlaces(width vg.Length) (places []vg.Point) {
	letters := TextStyle(9)
	at := vg.Point{X: letters.Width(f.LegendTitle) + margin}
	if at.X > width/2 { // the title gets a line to itself
		at = vg.Point{Y: legendLine}
	}
	for i, k := range f.legend {
		room := swatch + letters.Width(k.label) + 14
		if (at.X+room > width || slices.Contains(f.breaks, i)) && len(places) > 0 {
			at = vg.Point{X: places[0].X, Y: at.Y + legendLine}
		}
		places = append(places, at)
		at.X += room
	}
	return places
}

// render returns the figure as png, pdf or svg.
func (f *Figure) render(format string) ([]byte, error) {
	var out bytes.Buffer
	columns := min(f.Columns, len(f.Panels))
	rows, width := (len(f.Panels)+columns-1)/columns, vg.Length(columns)*f.PanelSize.X
	places := f.legendPlaces(width - 2*margin)
	legendHeight := margin
	if len(places) > 0 {
		legendHeight += places[len(places)-1].Y + legendLine + margin
	}
	gridHeight := vg.Length(rows)*f.PanelSize.Y + legendHeight
	height := gridHeight
	if len(f.Above) > 0 {
		height += f.AboveHeight
	}

	var canvas vg.CanvasWriterTo
	switch format {
	case "png":
		canvas = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(pngDPI))}
	case "pdf":
		canvas = vgpdf.New(width, height)
	default:
		canvas = &svgCanvas{Canvas: vgsvg.New(width, height)}
	}
	page := draw.New(canvas)
	drawGrid(draw.Crop(page, 0, 0, legendHeight, gridHeight-height), f.Panels, columns)
	if len(f.Above) > 0 {
		drawGrid(draw.Crop(page, 0, 0, gridHeight, 0), f.Above, len(f.Above))
	}
	f.drawLegend(page, vg.Point{X: margin, Y: legendHeight - margin - legendLine/2}, places)
	_, err := canvas.WriteTo(&out)
	return out.Bytes(), err
}

func drawGrid(area draw.Canvas, panels []*Panel, columns int) {
	grid := make([][]*plot.Plot, (len(panels)+columns-1)/columns)
	for i := range grid {
		grid[i] = make([]*plot.Plot, columns)
	}
	for i, p := range panels {
		grid[i/columns][i%columns] = p.build()
	}
	tiles := draw.Tiles{Rows: len(grid), Cols: columns, PadX: 2 * margin, PadY: margin,
		PadTop: margin, PadLeft: margin, PadRight: 2 * margin}
	areas := plot.Align(grid, tiles, area)
	for i := range panels {
		grid[i/columns][i%columns].Draw(areas[i/columns][i%columns])
	}
}

func (f *Figure) drawLegend(page draw.Canvas, corner vg.Point, places []vg.Point) {
	letters := TextStyle(9)
	letters.YAlign = draw.YCenter
	page.FillText(letters, corner, f.LegendTitle)
	for i, k := range f.legend {
		at := vg.Point{X: corner.X + places[i].X, Y: corner.Y - places[i].Y}
		k.style.paint(&page, []vg.Point{at, at.Add(vg.Point{X: swatch})}, []vg.Point{at.Add(vg.Point{X: swatch / 2})})
		page.FillText(letters, at.Add(vg.Point{X: swatch + 3}), k.label)
	}
}
