package chart

import (
	"bytes"
	"fmt"
	"io"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// svgCanvas keeps each text to the width that the layout gave it. An SVG only names its font, and in a viewer that
// lacks the font a wider one would run into the neighbouring labels.
type svgCanvas struct {
	*vgsvg.Canvas
	widths []vg.Length
}

func (c *svgCanvas) FillString(face font.Face, at vg.Point, text string) {
	c.widths = append(c.widths, face.Width(text))
	c.Canvas.FillString(face, at, text)
}

func (c *svgCanvas) WriteTo(w io.Writer) (int64, error) {
	var plain, fitted bytes.Buffer
	if _, err := c.Canvas.WriteTo(&plain); err != nil {
		return 0, err
	}
	// Arial and Helvetica have the same widths.
	const family = `style="font-family:Liberation Sans`
	rest := plain.Bytes()
	for _, width := range c.widths {
		before, after, _ := bytes.Cut(rest, []byte(family))
		fitted.Write(before)
		fmt.Fprintf(&fitted, `textLength="%.2f" lengthAdjust="spacingAndGlyphs" %s,Arial,Helvetica,sans-serif`, width.Points(), family)
		rest = after
	}
	fitted.Write(rest)
	return fitted.WriteTo(w)
}
