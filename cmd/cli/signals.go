package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
)

// errTerminated is the cause with which SIGTERM ends a command's context.
var errTerminated = fmt.Errorf("%w by SIGTERM", context.Canceled)

// untilSignal returns a context that the first signal ends. A second ends the process at once.
func untilSignal() context.Context {
	received := make(chan os.Signal, 1)
	signal.Notify(received, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // a closed terminal must end a simulator too, but nohup must still work
		signal.Notify(received, syscall.SIGHUP)
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	go func() {
		cause := context.Canceled
		if <-received == syscall.SIGTERM {
			cause = errTerminated
		}
		signal.Stop(received)
		cancel(cause)
	}()
	return ctx
}

// untilOrphaned also ends a context when standard input ends, if the parent has asked for that. The parent holds the
// pipe open, and the system closes it however the parent dies.
func untilOrphaned(ctx context.Context) context.Context {
	const variable = "PPOTRAIN_END_WITH_INPUT"
	if os.Getenv(variable) == "" {
		return ctx
	}
	_ = os.Unsetenv(variable) // it is not meant for this process's own children
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		_, _ = io.Copy(io.Discard, os.Stdin)
	}()
	return ctx
}
