package coordinate

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/rpc"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/process"
)

// Children are agents and observers that this program started from its own file. One goroutine uses them.
type Children struct {
	// Token goes to each through the environment.
	Token   string
	started []*exec.Cmd
}

// Start runs a command that listens on a free loopback port, and returns its URL.
func (c *Children) Start(ctx context.Context, args ...string) (string, error) {
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	var complaints bytes.Buffer
	cmd := process.Command(ctx, program, append(args, "--listen", "127.0.0.1:0")...)
	cmd.Env = append(os.Environ(), rpc.TokenVariable+"="+c.Token)
	cmd.Stderr = &complaints
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return "", err
	}
	line, _ := bufio.NewReader(io.LimitReader(stdout, 1<<10)).ReadString('\n')
	if url, listening := strings.CutPrefix(strings.TrimSpace(line), "listening on "); listening {
		c.started = append(c.started, cmd)
		return url, nil
	}
	_ = cmd.Cancel() // it has most likely ended already
	_ = cmd.Wait()   // and its own words say more than its status
	err = fmt.Errorf("ppotrain %s did not start: %s", args[0], strings.TrimPrefix(strings.TrimSpace(complaints.String()), "ppotrain: "))
	if cmd.ProcessState.ExitCode() == 2 {
		err = fault.Input(err)
	}
	return "", cmp.Or(ctx.Err(), err)
}

// Stop ends them all.
func (c *Children) Stop() {
	for _, cmd := range c.started {
		_ = cmd.Cancel() // it may have ended already
		_ = cmd.Wait()   // it was killed
	}
	c.started = nil
}
