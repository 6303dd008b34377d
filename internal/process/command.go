package process

import (
	"context"
	"os/exec"
)

// Command returns a command that runs beside the caller in a process group of its own, which its Cancel ends. On
// Linux it also ends with the thread that starts it, so that goroutine should be locked to its thread meanwhile.
func Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.SysProcAttr = ownGroup()
	cmd.Cancel = func() error { return killGroup(cmd.Process) }
	return cmd
}
