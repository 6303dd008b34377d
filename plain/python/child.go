package python

import (
	"bufio"
	"context"
	_ "embed" // for the host's source
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/process"
)

//go:embed host.py
var hostSource []byte

// The operations, as host.py has them.
const (
	askOperation = iota
	keepOperation
	startOperation
	stepOperation
	optionsOperation
	aheadOperation
	dropOperation
)

const (
	greeting      = "ppotrain is ready\n"
	none          = -1
	maxReplyBytes = 1 << 30
	// A child forgets all the instances that it was sent once they pass either of these.
	keptInstances, keptBytes = 512, 64 << 20
)

// request is one call of the host.
type request struct {
	operation, handle, first, second int32
	payload                          []byte
	// instance, unless it is nil, is sent first if the child lacks it.
	instance *instance
}

type reply struct {
	body []byte
	err  error
}

// child is one Python process. Requests gather while it works, and go to it together when it has answered the last ones.
// So the more episodes are in progress, the less an exchange costs each of them.
type child struct {
	kill   context.CancelFunc
	ended  chan struct{}
	wake   chan struct{}
	output *output

	mu      sync.Mutex // guards the rest
	pending []byte
	waiting []chan reply // for each pending request; nil if nobody waits for it
	kept    map[int32]bool
	bytes   int   // of the kept instances
	err     error // why it has ended
}

func startChild(interpreter, path, class string, shown *printed) *child {
	ctx, kill := context.WithCancel(context.Background())
	c := &child{
		kill: kill, ended: make(chan struct{}), wake: make(chan struct{}, 1), output: &output{shown: shown}, kept: map[int32]bool{},
	}
	go func() {
		defer close(c.ended)
		// Where a child dies with its parent, it really dies with the thread that started it.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		c.fail(c.run(ctx, interpreter, path, class))
	}()
	return c
}

// run returns when the process has ended, with the reason.
func (c *child) run(ctx context.Context, interpreter, path, class string) error {
	boot := fmt.Sprintf("import sys; exec(sys.stdin.buffer.read(%d))", len(hostSource))
	cmd := process.Command(ctx, interpreter, "-B", "-u", "-c", boot, path, class)
	// A set's order must not differ between children, and the cores are shared out already.
	cmd.Env = append(cmd.Environ(), "PYTHONHASHSEED=0", "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1", "MKL_NUM_THREADS=1")
	cmd.Stderr, cmd.WaitDelay = c.output, time.Second
	requests, requestsErr := cmd.StdinPipe()
	replies, repliesErr := cmd.StdoutPipe()
	if err := errors.Join(requestsErr, repliesErr); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return fault.Inputf("cannot start Python: %w; name one with %s", err, interpreterVariable)
	}
	stopped := make(chan error) // the pump is quicker on a goroutine that is free to change threads
	go func() { stopped <- c.pump(ctx, requests, bufio.NewReaderSize(replies, 1<<16)) }()
	err := <-stopped
	_ = cmd.Cancel() // whatever the user's code has started ends too
	_ = cmd.Wait()   // the state tells how
	c.output.flush()
	if fault.IsInput(err) {
		return err
	}
	return fmt.Errorf("%s (process %d) ended while it ran %s: %s%s", interpreter, cmd.Process.Pid, path, cmd.ProcessState, c.output.last())
}

// pump exchanges batches until that fails.
func (c *child) pump(ctx context.Context, requests io.Writer, replies *bufio.Reader) error {
	if _, err := requests.Write(hostSource); err != nil {
		return err
	}
	for line := ""; !strings.HasSuffix(line, greeting); {
		var err error
		line, err = replies.ReadString('\n') // a site's own start-up code may print
		if err != nil {
			return err
		}
	}
	var message []byte
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-c.wake:
		}
		runtime.Gosched() // episodes that have just been answered may be about to ask again
		c.mu.Lock()
		message = append(binary.NativeEndian.AppendUint32(message[:0], uint32(len(c.pending))), c.pending...)
		c.pending = c.pending[:0]
		count := len(c.waiting)
		c.mu.Unlock()
		if count == 0 {
			continue
		}
		if _, err := requests.Write(message); err != nil {
			return err
		}
		if err := c.receive(replies, count); err != nil {
			return err
		}
	}
}

func (c *child) receive(replies *bufio.Reader, count int) error {
	var length int32
	if err := binary.Read(replies, binary.NativeEndian, &length); err != nil {
		return err
	}
	if length == none { // the host's last words
		text, _ := io.ReadAll(io.LimitReader(replies, 1<<20))
		return fault.Inputf("%s", text)
	}
	if length < 0 || length > maxReplyBytes {
		return fault.Inputf("the episodes' features pass the limit of %d GiB for one step", maxReplyBytes>>30)
	}
	message := reader{data: make([]byte, length)}
	if _, err := io.ReadFull(replies, message.data); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, waiter := range c.waiting[:count] {
		failed, size := message.int(), int(message.int())
		r := reply{body: message.take(size)}
		message.take(-size & 3)
		if failed != 0 {
			r.err = fault.Inputf("%s", r.body)
		}
		if waiter != nil {
			waiter <- r
		}
	}
	c.waiting = c.waiting[count:]
	return message.err
}

func (c *child) fail(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.err = err
	for _, waiter := range c.waiting {
		if waiter != nil {
			waiter <- reply{err: err}
		}
	}
	c.waiting = nil
}

// send queues a request. Its reply goes to waiter, which has room for it or is nil.
func (c *child) send(r request, waiter chan reply) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err != nil {
		return c.err
	}
	if r.instance != nil && !c.kept[r.instance.key] {
		c.keep(r.instance)
	}
	c.queue(r, waiter)
	select {
	case c.wake <- struct{}{}:
	default:
	}
	return nil
}

func (c *child) keep(in *instance) {
	r := request{operation: keepOperation, handle: in.key, payload: fmt.Appendf(nil, "%s\n%s", in.settings, in.text)}
	if len(c.kept) == keptInstances || c.bytes > keptBytes {
		clear(c.kept)
		c.bytes, r.first = 0, 1
	}
	c.kept[in.key] = true
	c.bytes += len(in.text)
	c.queue(r, nil)
}

func (c *child) queue(r request, waiter chan reply) {
	c.pending = appendInts(c.pending, r.operation, r.handle, r.first, r.second, int32(len(r.payload)))
	c.pending = append(c.pending, r.payload...)
	c.waiting = append(c.waiting, waiter)
}

// call waits for a request's reply.
func (c *child) call(ctx context.Context, r request) (*reader, error) {
	waiter := make(chan reply, 1)
	if err := c.send(r, waiter); err != nil {
		return nil, err
	}
	select {
	case got := <-waiter:
		return &reader{data: got.body}, got.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
