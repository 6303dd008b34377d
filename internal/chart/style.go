package chart

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/ppotrain/ppotrain/envs"
)

func rgb(hex uint32) color.RGBA {
	return color.RGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 0xff}
}

// categories is the palette of Okabe and Ito, whose colours stay apart under each kind of colour blindness.
var categories = [...]color.RGBA{
	rgb(0x0072b2), rgb(0xd55e00), rgb(0x009e73), rgb(0xcc79a7), rgb(0xe69f00), rgb(0x56b4e9), rgb(0x000000), rgb(0xf0e442),
}

var (
	grey      = rgb(0x555555)
	paleGrey  = rgb(0xbbbbbb)
	gridColor = rgb(0xe8e8e8)
)

// weightColor runs from dark to light along the viridis scale, so the order also shows in greyscale.
func weightColor(w envs.Weight) color.RGBA {
	stops := [...]color.RGBA{rgb(0x440154), rgb(0x414487), rgb(0x2a788e), rgb(0x22a884), rgb(0x7ad151), rgb(0xd8e219)}
	at := w.Cost() * float64(len(stops)-1)
	i := min(int(at), len(stops)-2)
	mix := func(a, b uint8) uint8 { return uint8(float64(a) + (float64(b)-float64(a))*(at-float64(i))) }
	return color.RGBA{R: mix(stops[i].R, stops[i+1].R), G: mix(stops[i].G, stops[i+1].G), B: mix(stops[i].B, stops[i+1].B), A: 0xff}
}

// style is how a series looks. It has a line if line.Width is set, marks if glyph.Shape is, and an area if fill is.
type style struct {
	fill  color.Color
	line  draw.LineStyle
	glyph draw.GlyphStyle
}

func lineStyle(c color.Color) style { return style{line: draw.LineStyle{Color: c, Width: 1.2}} }

func markStyle(c color.Color, shape draw.GlyphDrawer, radius vg.Length) style {
	return style{glyph: draw.GlyphStyle{Color: c, Shape: shape, Radius: radius}}
}

func (s style) dashed() style {
	s.line.Dashes = []vg.Length{4, 2}
	return s
}

func (s style) dotted() style {
	s.glyph = draw.GlyphStyle{Color: s.line.Color, Shape: draw.CircleGlyph{}, Radius: 1.8}
	return s
}

// weightStyle dashes every other tenth, so that neighbours differ in more than colour.
func weightStyle(w envs.Weight) style {
	if w == envs.AnyWeight {
		return lineStyle(categories[0])
	}
	if s := lineStyle(weightColor(w)); int(math.Round(10*w.Time()))%2 == 1 {
		return s
	}
	return lineStyle(weightColor(w)).dashed()
}

// diamondGlyph is an open diamond.
type diamondGlyph struct{}

func (diamondGlyph) DrawGlyph(c *draw.Canvas, s draw.GlyphStyle, at vg.Point) {
	var corners []vg.Point
	for _, toward := range []vg.Point{{X: 1}, {Y: 1}, {X: -1}, {Y: -1}, {X: 1}} {
		corners = append(corners, at.Add(toward.Scale(s.Radius)))
	}
	c.StrokeLines(draw.LineStyle{Color: s.Color, Width: 0.5}, corners)
}

// starGlyph is a plus over a cross.
type starGlyph struct{}

func (starGlyph) DrawGlyph(c *draw.Canvas, s draw.GlyphStyle, at vg.Point) {
	draw.PlusGlyph{}.DrawGlyph(c, s, at)
	draw.CrossGlyph{}.DrawGlyph(c, s, at)
}

func lettering(size vg.Length) text.Style {
	return text.Style{Color: color.Black, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}, Handler: plot.DefaultTextHandler}
}
