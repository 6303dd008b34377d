// Package warning reports a doubt about an input from a reader whose released signature cannot return one.
package warning

import (
	"fmt"
	"log"
	"sync"
)

// given holds the warnings so far, since one command may read the same input several times.
var given sync.Map

// Printf writes a warning once, to where the standard logger writes: stderr, unless a caller has redirected it.
func Printf(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if _, repeated := given.LoadOrStore(text, true); !repeated {
		fmt.Fprintln(log.Writer(), "warning:", text)
	}
}

// About writes a file's warnings.
func About(path string, warnings []string) {
	for _, text := range warnings {
		Printf("%s: %s", path, text)
	}
}
