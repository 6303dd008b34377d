package grid

import (
	"cmp"
	"errors"
	"os"
	"sync"
)

// output is a file that both of a command's streams may write to. It remembers a failed write, so that a full disk
// is not taken for a failure of the command, nor a cut output for a whole one.
type output struct {
	mutex   sync.Mutex
	file    *os.File
	midLine bool
	err     error
}

func newOutput(path string) (*output, error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	return &output{file: file}, nil
}

func (o *output) Write(p []byte) (int, error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	n, err := o.file.Write(p)
	o.err = cmp.Or(o.err, err)
	if n > 0 {
		o.midLine = p[n-1] != '\n'
	}
	return n, err
}

// endLine is for use between commands.
func (o *output) endLine() {
	if o.midLine {
		_, _ = o.Write([]byte{'\n'}) // close reports a failure
	}
}

func (o *output) close() error {
	if o == nil {
		return nil
	}
	return errors.Join(o.err, o.file.Sync(), o.file.Close())
}
