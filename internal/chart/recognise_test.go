package chart

import (
	"bytes"
	"image"
	"image/png"
	"testing"

	"github.com/ppotrain/ppotrain/internal/output"
)

func TestAnotherProgramsPictureIsNotOurs(t *testing.T) {
	var screenshot bytes.Buffer
	if err := png.Encode(&screenshot, image.NewNRGBA(image.Rect(0, 0, 800, 600))); err != nil {
		t.Fatal(err)
	}
	for _, content := range []string{screenshot.String(), pngStart, "%PDF-1.4\n", "<?xml version=\"1.0\"?>\n<svg/>"} {
		if Picture.Holds(output.Sample{Head: []byte(content), Tail: []byte(content)}) {
			t.Errorf("%.20q counts as ours", content)
		}
	}
}
