package cli

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/internal/chart"
)

// flagsFirst moves a command's file arguments behind its flags, since parsing stops at the first of them.
// It warns of a flag that is given twice.
func flagsFirst(app *cli.App, args []string) []string {
	commands := app.Commands
	start := 1
	var flags []cli.Flag
	for ; start < len(args); start++ {
		i := slices.IndexFunc(commands, func(c *cli.Command) bool { return c.HasName(args[start]) })
		if i < 0 {
			break
		}
		flags = commands[i].Flags
		commands = commands[i].Subcommands
	}
	if len(commands) > 0 || args[len(args)-1] == completionFlag {
		return args
	}
	ordered := slices.Clone(args[:start])
	files := []string{"--"}
	given := map[cli.Flag]bool{}
	for i := start; i < len(args); i++ {
		warnIfRepeated(args[i], flags, given)
		switch arg := args[i]; {
		case arg == "--help" || arg == "-help" || arg == "-h":
			return append(args[:start:start], arg) // a file would be taken for a topic
		case arg == "--":
			files = append(files, args[i+1:]...)
			i = len(args)
		case strings.HasPrefix(arg, "--plot=") && chart.PictureFormat(arg) != "":
			ordered = append(ordered, "--plot")
			files = append(files, strings.TrimPrefix(arg, "--plot="))
		case len(arg) < 2 || arg[0] != '-':
			files = append(files, arg)
		default:
			ordered = append(ordered, arg)
			if f, ok := findFlag(flags, strings.TrimLeft(arg, "-")).(cli.DocGenerationFlag); ok && f.TakesValue() {
				i++
				if i == len(args) {
					return ordered // the parser reports the missing value
				}
				ordered = append(ordered, args[i])
			}
		}
	}
	return append(ordered, files...)
}

// warnIfRepeated adds the flag that an argument names, if any, to those that were given.
func warnIfRepeated(arg string, flags []cli.Flag, given map[cli.Flag]bool) {
	name, _, _ := strings.Cut(strings.TrimLeft(arg, "-"), "=")
	f := findFlag(flags, name)
	if f == nil || !strings.HasPrefix(arg, "-") {
		return
	}
	if _, repeats := f.(*cli.StringSliceFlag); given[f] && !repeats {
		notef("warning: --%s is given twice, and only the last counts", name)
	}
	given[f] = true
}
