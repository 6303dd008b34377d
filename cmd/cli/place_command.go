package cli

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/gen/importer"
	"github.com/ppotrain/ppotrain/internal/process"
)

// repeatable returns the words of the command, without its file and the flags that say what to show.
func repeatable(c *cli.Context) (words []string) {
	shown := []string{"html", "plot", "pick", "export", "json", "details", "rows", "config", "help"}
	for _, f := range c.Command.Flags {
		name := f.Names()[0]
		if !c.IsSet(name) || slices.Contains(shown, name) {
			continue
		}
		switch f.(type) {
		case *cli.BoolFlag:
			word := "--" + name
			if !c.Bool(name) {
				word += "=false"
			}
			words = append(words, word)
		case *cli.StringSliceFlag:
			for _, value := range c.StringSlice(name) {
				words = append(words, "--"+name, process.Quote(value))
			}
		default:
			words = append(words, "--"+name, process.Quote(c.String(name)))
		}
	}
	return words
}

// exportCommand returns the command that exports the schedule with a number, or the chosen one for zero. It is empty if
// the search would not find the same again.
func (o *placeOptions) exportCommand(number int) string {
	if o.job == nil && o.Search.Seconds > 0 || o.interrupted && number > 0 {
		return ""
	}
	file := o.file
	if strings.HasPrefix(file, "-") {
		file = "./" + file
	}
	words := slices.Concat([]string{"ppotrain", "place", process.Quote(file)}, o.words)
	if number > 0 {
		words = append(words, "--pick", strconv.Itoa(number))
	}
	kinds := strings.Join(o.exports, ",")
	if o.job != nil {
		kinds = cmp.Or(kinds, o.job.Engine, importer.Nextflow)
	}
	return strings.Join(append(words, "--export", cmp.Or(kinds, "csv")), " ")
}
