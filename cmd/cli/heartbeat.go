package cli

import (
	"fmt"
	"sync"
	"time"
)

// heartbeat writes a line to stderr every few seconds, on what a long command is doing.
type heartbeat struct {
	mu    sync.Mutex
	doing string
	timer *time.Timer
}

// startHeartbeat returns one that is silent until it has been told something. The caller must stop it.
func startHeartbeat() *heartbeat {
	const first, longest = 2 * time.Second, 30 * time.Second
	h := new(heartbeat)
	began := time.Now()
	h.mu.Lock()
	defer h.mu.Unlock()
	h.timer = time.AfterFunc(first, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if h.timer == nil {
			return
		}
		spent := time.Since(began)
		if h.doing != "" {
			notef("%s: %s", spent.Round(time.Second), h.doing)
		}
		h.timer.Reset(min(max(spent/4, first), longest))
	})
	return h
}

func (h *heartbeat) tellf(format string, args ...any) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.doing = fmt.Sprintf(format, args...)
}

func (h *heartbeat) stop() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.timer.Stop()
	h.timer = nil
}
