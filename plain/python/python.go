// Package python makes an environment of a class in a Python file, whose episodes run in child processes.
//
// Only [Open] runs such a file. An environment's name, which is all that a run or a checkpoint stores, never does.
package python

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/internal/process"
	"github.com/ppotrain/ppotrain/plain/internal/raw"
)

// interpreterVariable names the Python to use in place of the one on the PATH.
const interpreterVariable = "PPOTRAIN_PYTHON"

// IsReference reports whether a text is meant as FILE.py:Class, and not as the name of an environment.
func IsReference(text string) bool {
	lower := strings.ToLower(strings.TrimSpace(text))
	return strings.HasSuffix(lower, ".py") || strings.Contains(lower, ".py:")
}

// Class is a user's class, and the processes that run it. It is safe for concurrent use.
type Class struct {
	// Name is that of its environment: [envs.PythonPrefix] and the class's, in small letters.
	Name string

	interpreter, path, class string
	printed                  *printed
	environment              *raw.Environment
	handles                  atomic.Int32 // the latest of an instance or an episode

	mu       sync.Mutex // guards the rest
	children []*worker
	threads  int
	closed   bool
}

// worker is a child, and how busy it is.
type worker struct {
	*child
	ready    atomic.Bool
	episodes atomic.Int32 // in progress
}

// Open runs the file that a text such as "offloading.py:Offloading" names. The first lines that the code prints go to
// messages. ctx ends whatever has no context of its own. The caller must close the class.
func Open(ctx context.Context, reference string, messages io.Writer) (_ *Class, err error) {
	c := &Class{threads: parallel.Workers(0)}
	c.path, c.class, err = parseReference(reference)
	if err != nil {
		return nil, fault.Input(err)
	}
	c.interpreter, err = findInterpreter()
	if err != nil {
		return nil, err
	}
	c.Name = envs.PythonPrefix + strings.ToLower(c.class)
	c.printed = &printed{to: messages, file: filepath.Base(c.path)}
	first := &worker{child: startChild(c.interpreter, c.path, c.class, c.printed)}
	c.children = []*worker{first}
	var loaded struct{ Graph bool }
	if err := askJSON(ctx, first, question{Ask: "load"}, nil, &loaded); err != nil {
		c.Close()
		return nil, err
	}
	first.ready.Store(true)
	c.environment = &raw.Environment{Name: c.Name, HasGraph: loaded.Graph, Context: ctx}
	return c, nil
}

func parseReference(reference string) (path, class string, _ error) {
	reference = strings.TrimSpace(reference)
	colon := strings.LastIndex(reference, ":")
	path, class = reference[:max(colon, 0)], reference[colon+1:]
	foreign := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	if path == "" || class == "" || strings.ContainsFunc(class, foreign) {
		return "", "", errors.New("expected a file and a class, as in offloading.py:Offloading")
	}
	info, err := os.Stat(path)
	if err != nil {
		return "", "", err
	}
	if !info.Mode().IsRegular() {
		return "", "", fmt.Errorf("%s is not a file", path)
	}
	path, err = filepath.Abs(path)
	return path, class, err
}

func findInterpreter() (string, error) {
	names := []string{"python3", "python"}
	if named := os.Getenv(interpreterVariable); named != "" {
		names = []string{named}
	}
	if err := (process.Invocation{Program: names[0]}).Permitted(); err != nil {
		return "", err
	}
	for _, name := range names {
		path, err := exec.LookPath(name)
		if err == nil {
			return path, nil
		}
	}
	return "", fault.Inputf("cannot find %s; name a Python that has NumPy with %s", strings.Join(names, " or "), interpreterVariable)
}

// Register makes the class's environment available by its name, as [envs.Register] does.
func (c *Class) Register() { envs.Register(c.Name, c.Defaults, RuleFlags()...) }

// RuleFlags returns those of every class, as [envs.RuleFlags] does.
func RuleFlags() []string { return []string{raw.ObjectivesFlag, settingsFlag} }

// Defaults returns new settings. Those of a nil class only declare their flags.
func (c *Class) Defaults() envs.Settings {
	settings := &raw.Settings{Own: &arguments{class: c}}
	if c != nil {
		settings.Environment = c.environment
	}
	return settings
}

// Close ends the processes, and any that they have started.
func (c *Class) Close() {
	c.mu.Lock()
	c.closed = true
	children := c.children
	c.mu.Unlock()
	for _, w := range children {
		w.kill()
		<-w.ended
	}
}

// prepare sets how many children there may be.
func (c *Class) prepare(_ context.Context, threads int) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.threads = parallel.Workers(threads)
	return nil
}

// idlest returns the child with the fewest episodes. If even that has one, another is started for later calls.
func (c *Class) idlest() *worker {
	c.mu.Lock()
	defer c.mu.Unlock()
	best := c.children[0]
	for _, w := range c.children[:min(len(c.children), c.threads)] {
		if w.ready.Load() && w.episodes.Load() < best.episodes.Load() {
			best = w
		}
	}
	starting := !c.children[len(c.children)-1].ready.Load()
	if best.episodes.Load() > 0 && !starting && !c.closed {
		for range min(len(c.children), c.threads-len(c.children)) {
			c.grow()
		}
	}
	return best
}

// grow starts a child. One that fails to load is never used, since the others can do its work.
func (c *Class) grow() {
	w := &worker{child: startChild(c.interpreter, c.path, c.class, c.printed)}
	c.children = append(c.children, w)
	go func() {
		_, err := w.ask(context.Background(), question{Ask: "load"}, nil)
		w.ready.Store(err == nil)
	}()
}

// question is a request that is too rare to need a form of its own.
type question struct {
	Ask      string     `json:"ask"`
	Settings string     `json:"settings"`
	Seed     []uint64   `json:"seed,omitempty"`
	Steps    [][2]int32 `json:"steps,omitempty"`
	Rule     string     `json:"rule,omitempty"`
	Prices   []float64  `json:"prices,omitempty"`
	MaxSteps int        `json:"max_steps,omitempty"`
}

// ask may be about an instance.
func (w *worker) ask(ctx context.Context, q question, about *instance) (*reader, error) {
	payload, err := json.Marshal(q)
	if err != nil {
		return nil, err
	}
	r := request{operation: askOperation, payload: payload, instance: about}
	if about != nil {
		r.handle = about.key
	}
	w.episodes.Add(1)
	defer w.episodes.Add(-1)
	return w.call(ctx, r)
}

func askJSON[T any](ctx context.Context, w *worker, q question, about *instance, answer *T) error {
	got, err := w.ask(ctx, q, about)
	if err != nil {
		return err
	}
	return json.Unmarshal(got.data, answer)
}
