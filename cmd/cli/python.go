package cli

import (
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/plain/python"
)

// withPython runs a command. If its --env is FILE.py:Class, it first runs that file, and makes --env the name of the
// class's environment. Nothing else runs Python, so a name in a run, a checkpoint or a request cannot.
func withPython(c *cli.Context, action cli.ActionFunc) error {
	reference := c.String("env")
	if !python.IsReference(reference) {
		return action(c)
	}
	class, err := python.Open(c.Context, reference, os.Stderr)
	if err != nil {
		return fmt.Errorf("--env %s: %w", reference, err)
	}
	defer class.Close()
	class.Register()
	if err := c.Set("env", class.Name); err != nil {
		return err
	}
	return action(c)
}

// pythonSettings returns settings that declare the flags of any class, since those are needed before one is named.
func pythonSettings() envs.Settings { return (*python.Class)(nil).Defaults() }
