package cli

import (
	"fmt"
	"os"
	"sync"

	_ "github.com/ppotrain/ppotrain/envs/placement" // registers the environment
	_ "github.com/ppotrain/ppotrain/envs/shop"      // registers the environment
	_ "github.com/ppotrain/ppotrain/envs/workflow"  // registers the environment
)

// notef writes a line of progress or advice.
func notef(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }

func noteLine(line string) { notef("%s", line) }

// shownWarnings holds what this process has printed, since a command may read one input several times.
var shownWarnings sync.Map

func warnAll(warnings []string) {
	for _, warning := range warnings {
		if _, repeated := shownWarnings.LoadOrStore(warning, true); !repeated {
			notef("warning: %s", warning)
		}
	}
}
