package python

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"sync"
)

const (
	// shownLines is how much of what the user's code prints is passed on. A print in a step would give millions of lines.
	shownLines = 50
	// lastLines are kept to explain a child's death.
	lastLines, maxLineBytes = 30, 2000
)

// printed passes on the first lines that any of a class's children print.
type printed struct {
	to   io.Writer
	file string

	mu    sync.Mutex
	lines int
}

func (p *printed) show(line string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lines++
	switch {
	case p.lines <= shownLines:
		fmt.Fprintf(p.to, "%s printed: %s\n", p.file, line)
	case p.lines == shownLines+1:
		fmt.Fprintf(p.to, "warning: %s has printed %d lines, and the rest is left out; printing slows it down\n", p.file, shownLines)
	}
}

// output is all that one child prints.
type output struct {
	shown   *printed
	partial []byte
	lines   []string // the last ones
}

func (o *output) Write(data []byte) (int, error) {
	for line := range bytes.Lines(data) {
		o.partial = append(o.partial, line[:min(len(line), maxLineBytes-len(o.partial))]...)
		if line[len(line)-1] == '\n' {
			o.flush()
		}
	}
	return len(data), nil
}

func (o *output) flush() {
	if len(o.partial) == 0 {
		return
	}
	line := strings.TrimRight(string(o.partial), "\r\n")
	o.shown.show(line)
	o.lines = append(o.lines[max(len(o.lines)-lastLines+1, 0):], line)
	o.partial = o.partial[:0]
}

// last returns the end of a message.
func (o *output) last() string {
	if len(o.lines) == 0 {
		return ""
	}
	return "; the last that it printed was:\n" + strings.Join(o.lines, "\n")
}
