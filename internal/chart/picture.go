package chart

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"

	"github.com/ppotrain/ppotrain/internal/atomicfile"
)

// PictureFormat returns png, svg or pdf, as a file's name says, or "".
func PictureFormat(path string) string {
	format := strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
	if slices.Contains([]string{"png", "svg", "pdf"}, format) {
		return format
	}
	return ""
}

// Write draws a figure that stands alone.
func (f *Figure) Write(path string) error {
	if PictureFormat(path) == "" {
		return fmt.Errorf("%s: a picture's name must end in .png, .svg or .pdf", path)
	}
	content, err := f.render(PictureFormat(path))
	if err != nil {
		return fmt.Errorf("drawing %s: %w", path, err)
	}
	if PictureFormat(path) == "png" {
		content = signedPNG(content)
	}
	return atomicfile.WriteBytes(path, content)
}

// NarrowSVG draws the figure for a phone's screen, with as many columns as leave its text legible there.
func (f *Figure) NarrowSVG() ([]byte, error) {
	const width = 300
	narrow := *f
	narrow.Columns = max(int(1.15*width/f.PanelSize.X), 1)
	narrow.PanelSize.X = width / vg.Length(min(narrow.Columns, len(f.Panels)))
	return narrow.render("svg")
}
