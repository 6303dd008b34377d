package chart

import (
	"bytes"
	"encoding/csv"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/ppotrain/ppotrain/internal/table"
)

// figure is a grid of panels over one legend, and the data that they show.
type figure struct {
	name, title, caption string
	columns              int
	panelSize            vg.Point
	panels               []*panel
	legendTitle          string
	legend               []key
	data                 [][]string // with a header
}

type key struct {
	label string
	style style
}

type panel struct {
	title, x, y string
	wholeX      bool // the x axis counts
	wholeY      bool
	wideY       bool     // the y axis is logarithmic if its values are positive and far apart
	xNames      []string // if set, the labels of x = 0, 1, 2 and so on
	downward    bool     // y grows downwards, and there is no grid
	series      []series
	labels      *labels
	gantt       *gantt
}

type series struct {
	style  style
	points plotter.XYs
}

// add puts a series in a panel, and its label, if it is new, in the legend.
func (f *figure) add(p *panel, label string, s style, points plotter.XYs) {
	if len(points) == 0 {
		return
	}
	f.explain(label, s)
	if len(points) == 1 && s.glyph.Shape == nil {
		s = s.dotted() // a line of one point would not show
	}
	p.series = append(p.series, series{s, points})
}

// explain puts a label in the legend, unless it is empty or already there.
func (f *figure) explain(label string, s style) {
	if label != "" && !slices.ContainsFunc(f.legend, func(k key) bool { return k.label == label }) {
		f.legend = append(f.legend, key{label, s})
	}
}

// record adds a row of data: a run's name, other text, and numbers.
func (f *figure) record(r run, words []string, numbers ...float64) {
	row := append([]string{table.AsText(r.name)}, words...)
	for _, v := range numbers {
		row = append(row, strconv.FormatFloat(v, 'g', 10, 64))
	}
	f.data = append(f.data, row)
}

func (s series) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	points := make([]vg.Point, len(s.points))
	for i, point := range s.points {
		points[i] = vg.Point{X: x(point.X), Y: y(point.Y)}
	}
	s.style.paint(&c, points, points)
}

func (s series) DataRange() (xMin, xMax, yMin, yMax float64) { return plotter.XYRange(s.points) }

func (s style) paint(c *draw.Canvas, line, marks []vg.Point) {
	if s.fill != nil {
		c.FillPolygon(s.fill, line)
	}
	if s.line.Width > 0 && len(line) > 1 {
		c.StrokeLines(s.line, line)
	}
	for _, point := range marks {
		c.DrawGlyph(s.glyph, point)
	}
}

func (p *panel) build() *plot.Plot {
	out := plot.New()
	out.Title.Text, out.X.Label.Text, out.Y.Label.Text = p.title, p.x, p.y
	out.Title.TextStyle.Font, out.Title.Padding = lettering(10).Font, 3
	for _, axis := range []*plot.Axis{&out.X, &out.Y} {
		axis.Label.TextStyle.Font, axis.Tick.Label.Font = lettering(9).Font, lettering(8).Font
		axis.Padding, axis.Tick.Length, axis.Label.Padding = 0, 3, 3
	}
	if p.downward {
		out.Y.Scale = plot.InvertedScale{Normalizer: plot.LinearScale{}}
	} else {
		grid := plotter.NewGrid()
		grid.Vertical.Color, grid.Horizontal.Color = gridColor, gridColor
		out.Add(grid)
	}
	for _, s := range p.series {
		out.Add(s)
	}
	if p.labels != nil {
		out.Add(p.labels)
	}
	if p.gantt != nil {
		out.Add(p.gantt)
	}
	frame(&out.X, p.wholeX)
	if p.wideY && out.Y.Min > 0 && out.Y.Max > 5*out.Y.Min {
		frameLogarithmic(&out.Y)
	} else {
		frame(&out.Y, p.wholeY)
	}
	if p.gantt != nil {
		p.gantt.frame(out)
	}
	if p.xNames != nil {
		var ticks plot.ConstantTicks
		for i := 0; i < len(p.xNames); i += 1 + len(p.xNames)/10 {
			ticks = append(ticks, plot.Tick{Value: float64(i), Label: p.xNames[i]})
		}
		out.X.Tick.Marker = ticks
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
func (f *figure) legendPlaces(width vg.Length) (places []vg.Point) {
	letters := lettering(9)
	at := vg.Point{X: letters.Width(f.legendTitle) + margin}
	for _, k := range f.legend {
		room := swatch + letters.Width(k.label) + 14
		if at.X+room > width && len(places) > 0 {
			at = vg.Point{X: places[0].X, Y: at.Y + legendLine}
		}
		places = append(places, at)
		at.X += room
	}
	return places
}

func (f *figure) render(format string) ([]byte, error) {
	var out bytes.Buffer
	if format == "csv" {
		err := csv.NewWriter(&out).WriteAll(f.data)
		return out.Bytes(), err
	}
	columns := min(f.columns, len(f.panels))
	rows, width := (len(f.panels)+columns-1)/columns, vg.Length(columns)*f.panelSize.X
	places, legendHeight := f.legendPlaces(width-2*margin), margin
	if len(places) > 0 {
		legendHeight += places[len(places)-1].Y + legendLine + margin
	}
	height := vg.Length(rows)*f.panelSize.Y + legendHeight

	var canvas vg.CanvasWriterTo
	switch format {
	case "png":
		canvas = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(pngDPI))}
	case "pdf":
		canvas = vgpdf.New(width, height)
	default:
		canvas = vgsvg.New(width, height)
	}
	page := draw.New(canvas)
	grid := make([][]*plot.Plot, rows)
	for i := range grid {
		grid[i] = make([]*plot.Plot, columns)
	}
	for i, p := range f.panels {
		grid[i/columns][i%columns] = p.build()
	}
	tiles := draw.Tiles{Rows: rows, Cols: columns, PadX: 2 * margin, PadY: margin, PadTop: margin, PadLeft: margin, PadRight: 2 * margin, PadBottom: legendHeight}
	areas := plot.Align(grid, tiles, page)
	for i := range f.panels {
		grid[i/columns][i%columns].Draw(areas[i/columns][i%columns])
	}
	f.drawLegend(page, vg.Point{X: margin, Y: legendHeight - margin - legendLine/2}, places)
	_, err := canvas.WriteTo(&out)
	return out.Bytes(), err
}

func (f *figure) drawLegend(page draw.Canvas, corner vg.Point, places []vg.Point) {
	letters := lettering(9)
	letters.YAlign = draw.YCenter
	page.FillText(letters, corner, f.legendTitle)
	for i, k := range f.legend {
		at := vg.Point{X: corner.X + places[i].X, Y: corner.Y - places[i].Y}
		k.style.paint(&page, []vg.Point{at, at.Add(vg.Point{X: swatch})}, []vg.Point{at.Add(vg.Point{X: swatch / 2})})
		page.FillText(letters, at.Add(vg.Point{X: swatch + 3}), k.label)
	}
}
