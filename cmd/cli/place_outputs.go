package cli

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/internal/atomicfile"
	"github.com/ppotrain/ppotrain/internal/chart"
	"github.com/ppotrain/ppotrain/internal/output"
)

// nameOutputs names the plan after the file, in a folder, and checks the outputs that follow from that.
func (o *placeOptions) nameOutputs(c *cli.Context, files []string, folder, preferred string) error {
	picture := o.plot.path
	for {
		o.plot.path = picture // an earlier turn may have named it after another plan
		name := namePlan(folder, preferred, o.file)
		o.out = name.path()
		if err := o.checkOutputs(c, files); err != nil {
			return err
		}
		if err := name.claim(); !errors.Is(err, errNameTaken) {
			return err
		}
	}
}

func (o *placeOptions) checkOutputs(c *cli.Context, files []string) error {
	o.plot.beside(o.out, ".png")
	warnOfName(o.out, "JSON")
	o.inputs = append([]string{o.platform, o.dag, o.calibration, c.String("config")}, files...)
	if o.shopData != nil {
		o.inputs = append(o.inputs, o.shop.Files(o.file)...)
	}
	return checkOutputs(c, o.outputs(), o.inputs...)
}

func (o *placeOptions) outputs() []output.File {
	outputs := []output.File{planFile.At(o.out), o.plot.file(), pageFile.At(o.html)}
	for _, kind := range o.exports {
		outputs = append(outputs, o.exportFiles(kind)...)
	}
	return outputs
}

// companions returns the files that belong to the plan by their names, whether or not they are asked for.
func (o *placeOptions) companions() (files []output.File) {
	if info, err := os.Stat(o.out); err != nil || !info.Mode().IsRegular() || filepath.Dir(o.out) == "/dev" {
		return nil // nothing lies beside a stream
	}
	files = slices.Concat(o.exportFiles("nextflow"), o.exportFiles("snakemake"), o.workflowFiles(), o.shopFiles())
	if strings.HasSuffix(o.out, planSuffix) { // under another name, the picture may be another command's
		files = append(files, chart.Picture.At(besidePath(o.out, ".png")))
	}
	return files
}

// removeStale deletes what an earlier plan left beside the new one, and returns what to tell of that.
func (o *placeOptions) removeStale(exported bool) (notes []string) {
	fresh := o.outputs()
	if !exported {
		fresh = []output.File{o.plot.file(), pageFile.At(o.html)}
	}
	for _, f := range o.companions() {
		if slices.ContainsFunc(fresh, func(other output.File) bool { return atomicfile.Same(other.Path, f.Path) }) {
			continue
		}
		removed, err := f.Remove(o.inputs...)
		switch {
		case err != nil:
			notes = append(notes, "warning: "+f.Path+" is not of this plan; it stays, since it may be your own")
		case removed:
			notes = append(notes, "removed "+f.Path+", which was of an earlier plan")
			if folder := filepath.Dir(f.Path); folder != filepath.Dir(o.out) {
				_ = os.Remove(folder) // it stays if it holds more
			}
		}
	}
	return notes
}
