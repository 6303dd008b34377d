// Package process runs an outside program so that neither it nor its children outlive the call.
package process

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"time"
)

// Kept is how many bytes of the beginning of each output stream are kept, and how many of its end.
const Kept = 256 << 10

// Outcome is how a program ended.
type Outcome struct {
	// Ending is empty after a success, and otherwise as in "exit status 1" or "signal: aborted".
	Ending         string
	TimedOut       bool
	Stdout, Stderr []byte
}

// Invocation is a program to run, with no shell and no input.
type Invocation struct {
	Dir   string
	Limit time.Duration
	// Program is a path, a name on the PATH, or empty for this very program.
	Program string
	Args    []string
	// Env holds NAME=value entries that add to this process's own.
	Env []string
	// Stdout and Stderr, if they are set, get the whole of each stream, and the outcome none of it.
	Stdout, Stderr io.Writer
}

// Run ends the program's whole process group when the program ends, the limit passes or ctx is done. An error means
// that the program could not start, or is ctx's.
func (c Invocation) Run(ctx context.Context) (Outcome, error) {
	program := c.Program
	err := c.Permitted()
	if program == "" && err == nil {
		program, err = os.Executable()
	}
	if err != nil {
		return Outcome{}, err
	}
	// Where a child dies with its parent, it really dies with the thread that started it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	limited, cancel := context.WithTimeout(ctx, c.Limit)
	defer cancel()
	var stdout, stderr headAndTail
	cmd := Command(limited, program, c.Args...)
	cmd.Dir = c.Dir
	cmd.Env = append(cmd.Environ(), c.Env...)
	cmd.Stdout = cmp.Or[io.Writer](c.Stdout, &stdout)
	cmd.Stderr = cmp.Or[io.Writer](c.Stderr, &stderr)
	cmd.WaitDelay = time.Second // for a child that was left behind with the streams open
	err = cmd.Start()
	if err == nil {
		err = cmd.Wait()
		killStragglers(cmd.Process)
	}
	if ctx.Err() != nil {
		return Outcome{}, ctx.Err()
	}
	outcome := Outcome{Stdout: stdout.bytes(), Stderr: stderr.bytes()}
	switch state := cmd.ProcessState; {
	case state != nil && state.Success():
	case errors.Is(limited.Err(), context.DeadlineExceeded):
		outcome.Ending = fmt.Sprintf("stopped at the time limit of %s", c.Limit)
		outcome.TimedOut = true
	case state == nil:
		return outcome, err
	default:
		outcome.Ending = state.String()
	}
	return outcome, nil
}

// headAndTail keeps the beginning and the end of what is written to it.
type headAndTail struct {
	head, tail []byte
	dropped    int64
}

func (e *headAndTail) Write(p []byte) (int, error) {
	first := min(len(p), Kept-len(e.head))
	e.head = append(e.head, p[:first]...)
	e.tail = append(e.tail, p[first:]...)
	if len(e.tail) > 2*Kept {
		e.trim()
	}
	return len(p), nil
}

func (e *headAndTail) trim() {
	extra := max(len(e.tail)-Kept, 0)
	e.tail = append(e.tail[:0], e.tail[extra:]...)
	e.dropped += int64(extra)
}

// bytes leaves out the lines that the gap cuts, so that half a number is never taken for a whole one.
func (e *headAndTail) bytes() []byte {
	e.trim()
	if e.dropped == 0 {
		return append(e.head, e.tail...)
	}
	head := e.head[:bytes.LastIndexByte(e.head, '\n')+1]
	tail := e.tail[bytes.IndexByte(e.tail, '\n')+1:]
	return append(fmt.Appendf(head, "[%d bytes are left out]\n", e.dropped+int64(2*Kept-len(head)-len(tail))), tail...)
}
