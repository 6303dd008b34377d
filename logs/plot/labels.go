package plot

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// labels writes a word beside each of some points. Points that nearly coincide share one label, and each label
// takes the first place that is inside the panel and clear of the points and of the other labels.
type labels struct {
	points plotter.XYs
	words  []string
}

const (
	together     = 7 // the distance, in points, within which labels merge
	wordsPerLine = 5
)

func (l *labels) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	var anchors []vg.Point
	var groups [][]string
	var taken []vg.Rectangle
	for i, point := range l.points {
		at := vg.Point{X: x(point.X), Y: y(point.Y)}
		taken = append(taken, vg.Rectangle{Min: at.Sub(vg.Point{X: 4.5, Y: 4.5}), Max: at.Add(vg.Point{X: 4.5, Y: 4.5})})
		group := slices.IndexFunc(anchors, func(a vg.Point) bool { return math.Hypot(float64(a.X-at.X), float64(a.Y-at.Y)) < together })
		if group < 0 {
			group, anchors, groups = len(anchors), append(anchors, at), append(groups, nil)
		}
		if !slices.Contains(groups[group], l.words[i]) {
			groups[group] = append(groups[group], l.words[i])
		}
	}
	letters := lettering(8)
	for i, words := range groups {
		var lines []string
		for line := range slices.Chunk(words, wordsPerLine) {
			lines = append(lines, strings.Join(line, " "))
		}
		label := strings.Join(lines, "\n")
		box := place(anchors[i], vg.Point{X: letters.Width(label), Y: letters.Height(label)}, c.Rectangle, taken)
		taken = append(taken, box)
		c.FillText(letters, box.Min, label)
	}
}

func place(anchor, size vg.Point, inside vg.Rectangle, taken []vg.Rectangle) vg.Rectangle {
	var first *vg.Rectangle
	for _, gap := range []vg.Length{5, 11, 18, 30} {
		right, left, above, level, below := gap, -gap-size.X, gap-2, -size.Y/2, -gap-size.Y
		for _, offset := range []vg.Point{{X: right, Y: above}, {X: right, Y: level}, {X: left, Y: level}, {X: left, Y: below}, {X: left, Y: above}, {X: right, Y: below}} {
			corner := anchor.Add(offset)
			corner.X, corner.Y = max(min(corner.X, inside.Max.X-size.X), inside.Min.X+2), max(min(corner.Y, inside.Max.Y-size.Y), inside.Min.Y+2)
			box := vg.Rectangle{Min: corner, Max: corner.Add(size)}
			if !slices.ContainsFunc(taken, func(r vg.Rectangle) bool {
				return box.Min.X < r.Max.X && r.Min.X < box.Max.X && box.Min.Y < r.Max.Y && r.Min.Y < box.Max.Y
			}) {
				return box
			}
			first = cmp.Or(first, &box)
		}
	}
	return *first
}
