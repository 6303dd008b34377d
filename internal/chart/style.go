package chart

import (
	"image/color"
	"strings"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// RGB returns the colour that is written 0xRRGGBB.
func RGB(hex uint32) color.RGBA {
	return color.RGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 0xff}
}

// Categories is the palette of Okabe and Ito, whose colours stay apart under each kind of colour blindness.
var Categories = [...]color.RGBA{
	RGB(0x0072b2), RGB(0xd55e00), RGB(0x009e73), RGB(0xcc79a7), RGB(0xe69f00), RGB(0x56b4e9), RGB(0x000000), RGB(0xf0e442),
}

// Category returns the colour of the category with an index. The colours repeat.
func Category(index int) color.RGBA { return Categories[index%len(Categories)] }

// Colours for what belongs to no category.
var (
	Grey      = RGB(0x555555)
	PaleGrey  = RGB(0xbbbbbb)
	gridColor = RGB(0xe8e8e8)
)

// Style is how a series looks. It has a line if Line.Width is set, marks if Glyph.Shape is, and an area if Fill is.
type Style struct {
	Fill  color.Color
	Line  draw.LineStyle
	Glyph draw.GlyphStyle
	// Steps draws the line level from each point, and then upright to the next.
	Steps bool
}

// Line is the style of a plain line.
func Line(c color.Color) Style { return Style{Line: draw.LineStyle{Color: c, Width: 1.2}} }

// Marks is the style of points with no line.
func Marks(c color.Color, shape draw.GlyphDrawer, radius vg.Length) Style {
	return Style{Glyph: draw.GlyphStyle{Color: c, Shape: shape, Radius: radius}}
}

// Dashed returns the style with a dashed line.
func (s Style) Dashed() Style {
	s.Line.Dashes = []vg.Length{4, 2}
	return s
}

// Dotted returns the style with a dot at each point.
func (s Style) Dotted() Style {
	s.Glyph = draw.GlyphStyle{Color: s.Line.Color, Shape: draw.CircleGlyph{}, Radius: 1.8}
	return s
}

// InSteps returns the style with a line that goes in steps, as the edge of what a front dominates does.
func (s Style) InSteps() Style {
	s.Steps = true
	return s
}

// path returns the corners of the line through some points.
func (s Style) path(points []vg.Point) (corners []vg.Point) {
	if !s.Steps {
		return points
	}
	for i, point := range points {
		if i > 0 {
			corners = append(corners, vg.Point{X: point.X, Y: points[i-1].Y})
		}
		corners = append(corners, point)
	}
	return corners
}

// DiamondGlyph is an open diamond.
type DiamondGlyph struct{}

// DrawGlyph implements [draw.GlyphDrawer].
func (DiamondGlyph) DrawGlyph(c *draw.Canvas, s draw.GlyphStyle, at vg.Point) {
	var corners []vg.Point
	for _, toward := range []vg.Point{{X: 1}, {Y: 1}, {X: -1}, {Y: -1}, {X: 1}} {
		corners = append(corners, at.Add(toward.Scale(s.Radius)))
	}
	c.StrokeLines(draw.LineStyle{Color: s.Color, Width: 0.5}, corners)
}

// StarGlyph is a plus over a cross.
type StarGlyph struct{}

// DrawGlyph implements [draw.GlyphDrawer].
func (StarGlyph) DrawGlyph(c *draw.Canvas, s draw.GlyphStyle, at vg.Point) {
	draw.PlusGlyph{}.DrawGlyph(c, s, at)
	draw.CrossGlyph{}.DrawGlyph(c, s, at)
}

// TextStyle is the style of all text, at a size in points.
func TextStyle(size vg.Length) text.Style {
	sans := font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
	return text.Style{Color: color.Black, Font: sans, Handler: plot.DefaultTextHandler}
}

// BaselineShapes are open or thin, so that a policy's point on top of a baseline's leaves both visible.
var BaselineShapes = map[string]draw.GlyphDrawer{
	"single": draw.SquareGlyph{}, "greedy": draw.TriangleGlyph{}, "nearest": draw.PlusGlyph{},
	"cheapest": draw.CrossGlyph{}, "moheft": DiamondGlyph{}, "heft": StarGlyph{},
	"edd": draw.PlusGlyph{}, "mdd": draw.SquareGlyph{}, "atcs": DiamondGlyph{},
	"spt": draw.CrossGlyph{}, "mwkr": draw.SquareGlyph{}, "mopnr": DiamondGlyph{},
	"tiresias": DiamondGlyph{}, "optimus": StarGlyph{}, "fifo": draw.SquareGlyph{},
}

// Shortened returns the printable end of a name.
func Shortened(name string, longest int) string {
	if letters := []rune(name); len(letters) > longest {
		name = "..." + string(letters[len(letters)-longest+3:])
	}
	return Printable(name)
}

// Printable replaces what a font cannot show.
func Printable(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return '?'
	}, name)
}
