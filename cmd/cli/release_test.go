package cli

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/internal/reference"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/ppo/sweep"
)

func TestTheReleasedFlagsRemain(t *testing.T) {
	flags := map[string]string{}
	var list func(parent string, commands []*cli.Command)
	list = func(parent string, commands []*cli.Command) {
		for _, c := range commands {
			for _, name := range c.Names() {
				flags[parent+name] = "command"
				for _, f := range c.Flags {
					for _, spelling := range f.Names() {
						flags[parent+name+" --"+spelling] = kindAndDefault(t, f)
					}
				}
				list(parent+name+" ", c.Subcommands)
			}
		}
	}
	list("", newApp().Commands)

	// A command's flag shows one environment's default, and each of the others has its own.
	for _, env := range []string{"cluster", "external", "placement", "simulator", "workflow"} {
		settings, err := sweep.DefaultSettings(env)
		must(t, err)
		for name, value := range setting.Text(settings) {
			flags["--env "+env+" --"+name] = strconv.Quote(value)
		}
	}
	reference.KeepsRelease(t, "flags.txt", flags)
}

func kindAndDefault(t *testing.T, f cli.Flag) string {
	switch f := f.(type) {
	case *cli.BoolFlag:
		return fmt.Sprint("switch ", f.Value)
	case *cli.StringSliceFlag:
		return fmt.Sprintf("repeated %q", f.GetValue())
	case *cli.StringFlag:
		// What follows depends on which other environments are registered.
		shown, _, _ := strings.Cut(f.DefaultText, "; for ")
		return fmt.Sprintf("value %q", cmp.Or(f.Value, shown))
	}
	t.Fatalf("--%s is a %T, a kind of flag that this test cannot describe", f.Names()[0], f)
	return ""
}
