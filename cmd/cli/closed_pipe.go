package cli

import (
	"os"
	"os/signal"
	"syscall"
)

// outliveClosedPipes keeps a write to a closed standard output or error from ending the program, until stop is called.
// A command whose notes go to "head" can so finish its files.
func outliveClosedPipes() (stop func()) {
	ignored := make(chan os.Signal, 1) // signal.Ignore would be passed on to a simulator
	signal.Notify(ignored, syscall.SIGPIPE)
	return func() { signal.Stop(ignored) }
}
