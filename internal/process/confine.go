package process

import (
	"os"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/internal/fault"
)

// confinement is an environment variable, so that it also binds what a child ppotrain would run, such as a simulator.
const confinement = "PPOTRAIN_CONFINED"

// safeVariables are the variables that cannot make a program load other code, as LD_PRELOAD can.
var safeVariables = []string{"GOMAXPROCS", "GOGC", "GOMEMLIMIT"}

// Confine makes this process, and its children, refuse to run any program but this one.
func Confine() error { return os.Setenv(confinement, "1") }

// Permitted returns an error if [Confine] forbids the command.
func (c Invocation) Permitted() error {
	if os.Getenv(confinement) == "" {
		return nil
	}
	if c.Program != "" {
		return fault.Inputf("this worker runs only ppotrain, and refuses %.200q; start it with --allow-commands", c.Program)
	}
	for _, entry := range c.Env {
		if name, _, _ := strings.Cut(entry, "="); !slices.Contains(safeVariables, name) {
			return fault.Inputf("this worker sets only %s, and refuses %.80q; start it with --allow-commands", strings.Join(safeVariables, ", "), name)
		}
	}
	return nil
}
