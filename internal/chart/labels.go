package chart

import (
	"image/color"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

type label struct {
	at   plotter.XY
	word string
	ink  color.Color
}

// Label writes a word beside a point. Points that nearly coincide share one label, and each label takes the first
// place that is inside the panel and clear of the marks, the lines and the other labels. If there is none,
// it is left out.
func (p *Panel) Label(at plotter.XY, word string, ink color.Color) {
	p.labels = append(p.labels, label{at, word, ink})
}

// labeller draws a panel's labels.
type labeller struct{ *Panel }

// obstacles returns a box around each mark, and small ones along each line.
func (l labeller) obstacles(x, y func(float64) vg.Length) (boxes []vg.Rectangle) {
	around := func(at vg.Point, radius vg.Length) {
		half := vg.Point{X: radius, Y: radius}
		boxes = append(boxes, vg.Rectangle{Min: at.Sub(half), Max: at.Add(half)})
	}
	for _, s := range l.Series {
		points := s.at(x, y)
		for _, at := range points {
			around(at, s.Style.Glyph.Radius)
		}
		line := s.Style.path(points)
		for i := 1; i < len(line) && s.Style.Line.Width > 0; i++ {
			for part := vg.Length(0); part < 1; part += 0.02 {
				around(line[i-1].Add(line[i].Sub(line[i-1]).Scale(part)), 1)
			}
		}
	}
	return boxes
}

const (
	mergeDistance = 7 // the distance, in points, within which labels merge
	wordsPerLine  = 5
)

func (l labeller) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	var anchors []vg.Point
	var groups [][]string
	var colors []color.Color
	taken := l.obstacles(x, y)
	for _, next := range l.labels {
		at := vg.Point{X: x(next.at.X), Y: y(next.at.Y)}
		near := func(a vg.Point) bool { return math.Hypot(float64(a.X-at.X), float64(a.Y-at.Y)) < mergeDistance }
		group := slices.IndexFunc(anchors, near)
		if group < 0 {
			group = len(anchors)
			anchors = append(anchors, at)
			groups = append(groups, nil)
			colors = append(colors, next.ink)
		}
		if colors[group] != next.ink {
			colors[group] = color.Black // several runs meet here
		}
		if !slices.Contains(groups[group], next.word) {
			groups[group] = append(groups[group], next.word)
		}
	}
	letters := TextStyle(8)
	for i, words := range groups {
		var lines []string
		for line := range slices.Chunk(words, wordsPerLine) {
			lines = append(lines, strings.Join(line, " "))
		}
		label := strings.Join(lines, "\n")
		box, found := place(anchors[i], vg.Point{X: letters.Width(label), Y: letters.Height(label)}, c.Rectangle, taken)
		if !found {
			continue
		}
		taken = append(taken, box)
		letters.Color = colors[i]
		c.FillText(letters, box.Min, label)
		// A label that had to stand off gets a line to its point.
		nearest := vg.Point{X: min(max(anchors[i].X, box.Min.X), box.Max.X), Y: min(max(anchors[i].Y, box.Min.Y), box.Max.Y)}
		if away := nearest.Sub(anchors[i]); away.Dot(away) > mergeDistance*mergeDistance {
			c.StrokeLines(draw.LineStyle{Color: colors[i], Width: 0.3}, []vg.Point{anchors[i], nearest})
		}
	}
}

func place(anchor, size vg.Point, inside vg.Rectangle, taken []vg.Rectangle) (_ vg.Rectangle, found bool) {
	for _, gap := range []vg.Length{5, 11, 18, 30, 45, 65} {
		right := gap
		left := -gap - size.X
		above := gap - 2
		level := -size.Y / 2
		below := -gap - size.Y
		for _, offset := range []vg.Point{{X: right, Y: above}, {X: right, Y: level}, {X: left, Y: level},
			{X: left, Y: below}, {X: left, Y: above}, {X: right, Y: below}, {X: -size.X / 2, Y: above}} {
			corner := anchor.Add(offset)
			corner.X = max(min(corner.X, inside.Max.X-size.X), inside.Min.X+2)
			corner.Y = max(min(corner.Y, inside.Max.Y-size.Y), inside.Min.Y+2)
			box := vg.Rectangle{Min: corner, Max: corner.Add(size)}
			if !slices.ContainsFunc(taken, func(r vg.Rectangle) bool {
				return box.Min.X < r.Max.X && r.Min.X < box.Max.X && box.Min.Y < r.Max.Y && r.Min.Y < box.Max.Y
			}) {
				return box, true
			}
		}
	}
	return vg.Rectangle{}, false
}
