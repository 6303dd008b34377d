package plot

import (
	"fmt"
	"image/color"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot/vg/draw"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/chart"
	"github.com/ppotrain/ppotrain/internal/table"
	"github.com/ppotrain/ppotrain/logs"
)

// Fronts draws some methods' fronts for one instance, as the report's first figure does. The path ends in .png, .svg
// or .pdf. There must be at least two objectives.
func Fronts(path string, objectives envs.ObjectiveList, points []logs.Reached) error {
	f := new(figure)
	curves := curvesOf(points)
	for i := range curves {
		if c := &curves[i]; c.family == "" {
			c.style = frontStyle(chart.Category(i), i > 0)
		}
	}
	f.addCurves(objectives, fmt.Sprint("instance ", points[0].Instance), curves)
	f.arrange()
	return f.Write(path)
}

const frontsName = "fronts"

// curve is one method's front for an instance.
type curve struct {
	method, label string
	// family is the genetic method of one that is named "<family> at <budget>".
	family string
	style  chart.Style
	points []envs.Objectives
}

var greyInks = []uint32{0xaaaaaa, 0x777777, 0x222222}

// curvesOf groups some points by their method. Each budget of a genetic method has a style already.
func curvesOf(points []logs.Reached) (curves []curve) {
	shapes := []draw.GlyphDrawer{draw.CrossGlyph{}, draw.TriangleGlyph{}, draw.SquareGlyph{}}
	budgets := map[string]int{}
	for _, p := range points {
		i := slices.IndexFunc(curves, func(c curve) bool { return c.method == p.Method })
		if i >= 0 {
			curves[i].points = append(curves[i].points, p.Objectives)
			continue
		}
		c := curve{method: p.Method, label: p.Method, points: []envs.Objectives{p.Objectives}}
		if family, budget, budgeted := strings.Cut(p.Method, " at "); budgeted {
			n := budgets[family] % len(shapes)
			c.family = family
			c.label = budget
			c.style = chart.Marks(chart.RGB(greyInks[n]), shapes[n], 3)
			budgets[family]++
		}
		curves = append(curves, c)
	}
	return curves
}

// frontStyle is thin for a front that should let an earlier one show beneath.
func frontStyle(ink color.Color, thin bool) chart.Style {
	s := chart.Line(ink).Dotted()
	s.Line.Width, s.Glyph.Radius = 0.9, 2
	if thin {
		s.Line.Width, s.Glyph.Radius = 0.5, 1.1
	}
	return s
}

// frontsFigure draws the variants that were validated alike in the same panels, each in its own colour.
func frontsFigure(variants []variant) *figure {
	f := &figure{
		name: frontsName, title: "One instance's fronts",
		caption: "The policy, alone and with search, against other methods on a typical validation instance. " +
			"Nearer the lower left is better. eval --plot draws any other instance.",
		data: [][]string{{"run", "method", "instance", "time", "cost"}},
	}
	objectives := variants[0].Objectives()
	numbers := f.totalsColumns(objectives)
	left := slices.DeleteFunc(slices.Clone(variants), func(v variant) bool { return len(v.Comparison.Example) == 0 })
	for _, v := range left {
		for _, p := range v.Comparison.Example {
			f.record(v.seeds[0], []string{table.AsText(p.Method), strconv.Itoa(p.Instance)}, numbers(p.Objectives)...)
		}
	}
	for len(left) > 0 {
		first := left[0]
		instance := first.Comparison.Example[0].Instance
		shares := func(v variant) bool {
			return validatedOn(v.Run) == validatedOn(first.Run) && v.Comparison.Example[0].Instance == instance
		}
		curves := otherCurves(first)
		for _, v := range left {
			if shares(v) {
				curves = append(curves, f.explained(learntCurves(v, len(variants) > 1))...)
			}
		}
		f.addCurves(objectives, fmt.Sprint("validation instance ", instance), curves)
		left = slices.DeleteFunc(left, shares)
	}
	f.arrange()
	return f
}

// explained puts some curves first in the legend, although they are drawn last.
func (f *figure) explained(curves []curve) []curve {
	for _, c := range curves {
		f.Explain(chart.Printable(c.label), c.style)
	}
	return curves
}

// learntCurves returns the fronts of a variant's first seed.
func learntCurves(v variant, several bool) []curve {
	curves := slices.DeleteFunc(curvesOf(v.Comparison.Example), func(c curve) bool { return !logs.IsLearnt(c.method) })
	for i := range curves {
		c := &curves[i]
		searched := logs.IsSearched(curves[i].method)
		c.style = frontStyle(v.colour, searched)
		switch {
		case several && searched:
			c.label = v.firstSeed() + " with search"
			c.style = chart.Style{Line: c.style.Dashed().Line}
		case several:
			c.label = v.firstSeed()
		case searched:
			c.style = frontStyle(chart.Category(1), true)
		}
	}
	return curves
}

// otherCurves returns the fronts that owe nothing to the policy.
func otherCurves(v variant) []curve {
	curves := slices.DeleteFunc(curvesOf(v.Comparison.Example), func(c curve) bool { return logs.IsLearnt(c.method) })
	for i := range curves {
		c := &curves[i]
		if c.family == "" && logs.IsGenetic(c.method) {
			c.style = chart.Marks(chart.RGB(greyInks[1]), draw.CrossGlyph{}, 2)
		} else if c.family == "" {
			c.style = chart.Marks(chart.Grey, chart.DiamondGlyph{}, 3)
		}
	}
	return curves
}

// addCurves adds the panels of one instance. Each genetic family gets its own, with the other methods in all of them.
func (f *figure) addCurves(objectives envs.ObjectiveList, title string, curves []curve) {
	var families []string
	for _, c := range curves {
		if c.family != "" && !slices.Contains(families, c.family) {
			families = append(families, c.family)
		}
	}
	if len(families) == 0 {
		families = []string{""}
	}
	for _, family := range families {
		heading := title
		if family != "" {
			heading += ", against " + chart.Printable(family)
		}
		for _, p := range f.addPlanes(objectives, heading, "") {
			for _, c := range curves {
				if c.family == "" || c.family == family {
					f.addFront(p, chart.Printable(c.label), c.style, c.points)
				}
			}
		}
	}
}
