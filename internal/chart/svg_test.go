package chart

import (
	"encoding/xml"
	"math"
	"regexp"
	"strings"
	"testing"

	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
)

func TestAnSVGsTextKeepsItsWidthInAnyFont(t *testing.T) {
	const label = `style="font-family:Liberation Sans <b>`
	panel := &Panel{Title: "a title", X: "x", Y: "y"}
	f := Figure{Columns: 1, PanelSize: vg.Point{X: 300, Y: 200}, Panels: []*Panel{panel}}
	f.Add(panel, label, Line(Grey), plotter.XYs{{X: 0, Y: 0}, {X: 1, Y: 1}})
	svg, err := f.render("svg")
	if err != nil {
		t.Fatal(err)
	}
	var last struct {
		Width float64 `xml:"textLength,attr"`
		Style string  `xml:"style,attr"`
		Words string  `xml:",chardata"`
	}
	texts := regexp.MustCompile(`(?s)<text .*?</text>`).FindAll(svg, -1)
	if err := xml.Unmarshal(texts[len(texts)-1], &last); err != nil {
		t.Fatal(err)
	}
	want := TextStyle(9).Width(label).Points()
	if last.Words != label || math.Abs(last.Width-want) > 0.01 || !strings.Contains(last.Style, "sans-serif") {
		t.Errorf("the legend has %+v, want the width %.2f", last, want)
	}
}
