package cli

import (
	"flag"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/setting"
)

// flagsFunc makes a function a group of settings.
type flagsFunc func(*flag.FlagSet)

func (f flagsFunc) Flags(flags *flag.FlagSet) { f(flags) }

// some returns the group of those of a group's settings that have the given names.
func some(group setting.Binder, names ...string) flagsFunc {
	return func(flags *flag.FlagSet) {
		setting.Bind(group).VisitAll(func(f *flag.Flag) {
			if slices.Contains(names, f.Name) {
				flags.Var(f.Value, f.Name, f.Usage)
			}
		})
	}
}

func jsonFlag() cli.Flag {
	return &cli.BoolFlag{Name: "json", Usage: "print JSON for scripts", DisableDefaultText: true}
}

func threadsFlag(flags *flag.FlagSet, threads *int) {
	flags.Var(setting.Value(threads), "threads", "`N` threads; 0 is all cores")
}

// learningFlags is a heading in the help, which lists the flags that have none first.
const learningFlags = "Network and PPO"

// otherNames lets the list of things to compare be called --methods in every command.
var otherNames = map[string][]string{"methods": {"method"}, "method": {"methods"}, "policy": {"methods"}}

// declare returns command-line flags for groups of settings. The flags only carry text, which apply hands to the
// settings; so one flag can serve several environments, and its value can come from a --config file.
func declare(category string, groups ...setting.Binder) (flags []cli.Flag) {
	setting.Bind(groups...).VisitAll(func(f *flag.Flag) {
		if b, ok := f.Value.(interface{ IsBoolFlag() bool }); ok && b.IsBoolFlag() {
			flags = append(flags, &cli.BoolFlag{Name: f.Name, Usage: f.Usage, Category: category, DisableDefaultText: true})
		} else {
			flags = append(flags, &cli.StringFlag{
				Name: f.Name, Aliases: otherNames[f.Name], Usage: f.Usage, Category: category, DefaultText: shownDefault(f),
			})
		}
	})
	return flags
}

// shownDefault is a flag's default for the help, unless its usage already says what that is.
func shownDefault(f *flag.Flag) string {
	if strings.Contains(f.Usage, "(default: ") {
		return ""
	}
	return f.DefValue
}

// apply sets those of the groups' settings whose flags were given.
func apply(c *cli.Context, groups ...setting.Binder) error {
	doubts, err := setting.ApplyDoubting(givenFlags(c, declare("", groups...)), groups...)
	warnAll(doubts)
	return fault.Input(err)
}

// givenFlags returns the text of those of some flags that were given, by name.
func givenFlags(c *cli.Context, flags []cli.Flag) map[string]string {
	given := map[string]string{}
	for _, f := range flags {
		if name := f.Names()[0]; c.IsSet(name) {
			given[name] = c.String(name)
		}
	}
	return given
}

// firstGiven returns the name of the first of some flags that was given, or nothing. It passes over the exceptions.
func firstGiven(c *cli.Context, flags []cli.Flag, except ...string) string {
	for _, f := range flags {
		if name := f.Names()[0]; c.IsSet(name) && !slices.Contains(except, name) {
			return name
		}
	}
	return ""
}

// wrongArguments is the error that shows a command's usage.
func wrongArguments(c *cli.Context) error {
	return fault.Inputf("usage: %s %s", c.Command.HelpName, c.Command.ArgsUsage)
}

// anyNumber is the number of arguments of a command that takes a list of files.
const anyNumber = -1

// command completes a command with what all of them share: --config, usage errors and a count of arguments.
func command(arguments int, cmd *cli.Command) *cli.Command {
	cmd.Flags = append(cmd.Flags, &cli.StringFlag{Name: "config", Usage: "read flags from a YAML `FILE`; the command line overrides it"})
	cmd.OnUsageError = usageError
	cmd.HideHelpCommand = true
	action := cmd.Action
	cmd.Action = func(c *cli.Context) error {
		switch {
		case arguments == anyNumber:
		case c.NArg() > arguments:
			return fault.Inputf("unexpected argument %q (a list is one argument, as in 1,2,4); see %s --help",
				c.Args().Get(arguments), c.Command.HelpName)
		case c.NArg() < arguments:
			return wrongArguments(c)
		}
		if !c.IsSet("config") {
			return withPython(c, action)
		}
		places, err := applyConfig(c, c.String("config"))
		if err != nil {
			return fault.Input(err)
		}
		return locate(withPython(c, action), places)
	}
	return cmd
}

func findFlag(flags []cli.Flag, name string) cli.Flag {
	for _, f := range flags {
		if slices.Contains(f.Names(), name) {
			return f
		}
	}
	return nil
}

// withNew appends those of more whose names are not yet among flags.
func withNew(flags, more []cli.Flag) []cli.Flag {
	for _, f := range more {
		if findFlag(flags, f.Names()[0]) == nil {
			flags = append(flags, f)
		}
	}
	return flags
}
