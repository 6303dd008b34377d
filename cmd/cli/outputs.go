package cli

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/internal/chart"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/output"
)

// plotFlag is --plot, which the name of a picture may follow.
type plotFlag struct {
	wanted bool
	path   string
}

func (p *plotFlag) declare(flags *flag.FlagSet, what string) {
	usage := "draw " + what + "; the name of a .png, .svg or .pdf file may follow"
	if p.wanted {
		usage += "; on unless --plot=false"
	}
	flags.BoolVar(&p.wanted, "plot", p.wanted, usage)
}

// takeName finds the picture's name among a command's arguments, and returns the others.
func (p *plotFlag) takeName(c *cli.Context) (files []string) {
	files = c.Args().Slice()
	if i := slices.IndexFunc(files, func(path string) bool { return chart.PictureFormat(path) != "" }); i >= 0 && p.wanted {
		p.path = files[i]
		files = slices.Delete(files, i, i+1)
	}
	return files
}

// take is takeName where there must be count other arguments.
func (p *plotFlag) take(c *cli.Context, count int) (files []string, err error) {
	files = p.takeName(c)
	switch {
	case len(files) < count:
		return nil, wrongArguments(c)
	case len(files) > count:
		return nil, fault.Inputf("unexpected argument %q (is its flag missing? "+
			"A list is one argument, and a picture's name ends in .png, .svg or .pdf); see %s --help",
			files[count], c.Command.HelpName)
	}
	return files, nil
}

// beside names the picture after another file, unless it has a name.
func (p *plotFlag) beside(path, extension string) {
	if p.wanted && p.path == "" {
		p.path = besidePath(path, extension)
	}
}

// besidePath gives a path another extension. What belongs beside a stream goes in the runs folder.
func besidePath(path, extension string) string {
	if info, err := os.Stat(path); (err == nil && !info.Mode().IsRegular()) || filepath.Dir(path) == "/dev" {
		path = filepath.Join(runsFolder, filepath.Base(path))
	}
	return stem(path) + extension
}

// draw writes the picture if it is wanted, and tells where it is.
func (p *plotFlag) draw(write func(path string) error) error {
	if !p.wanted {
		return nil
	}
	err := write(p.path)
	if err == nil {
		notef("drew %s", p.path)
	}
	return err
}

// stem returns a path without its extension.
func stem(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) }

// file returns the picture as an output.
func (p *plotFlag) file() output.File { return chart.Picture.At(p.path) }

// checkOutputs applies [output.Check] to a command, which also reads its --config. Every command that writes calls it
// before it does any work.
func checkOutputs(c *cli.Context, outputs []output.File, inputs ...string) error {
	return output.Check(outputs, append(slices.Clip(inputs), c.String("config"))...)
}

// warnOfName speaks up if an --out file is named after another format than the one that it will hold.
func warnOfName(path, format string) {
	named := strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
	if slices.Contains([]string{"csv", "json", "npz", "yaml", "xlsx"}, named) && !strings.EqualFold(named, format) {
		notef("warning: this command's --out is always %s, whatever the name %s suggests", format, path)
	}
}
