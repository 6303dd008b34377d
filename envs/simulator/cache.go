package simulator

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/ppotrain/ppotrain/internal/atomicfile"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/process"
)

// A run's folder in the cache is named by a hash of all that goes into it. The file <hash>.json beside it is written
// last, and says how the run ended. Outputs are read from the folder each time, so other ones can be chosen for free.
const cacheVersion = 1

type ending struct {
	Version  int     `json:"format_version"`
	Ending   string  `json:"ending"` // empty after a success
	TimedOut bool    `json:"timed_out"`
	Limit    float64 `json:"time_limit_seconds"`
	Seconds  float64 `json:"seconds"`
}

func (s *Simulator) key(point Point, files map[string][]byte) string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%x %q\n", s.identity, s.arguments(point, specPlaceholder, runPlaceholder))
	for _, name := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(hash, "%q %x\n", filepath.ToSlash(name), sha256.Sum256(files[name]))
	}
	return fmt.Sprintf("%.16x", hash.Sum(nil))
}

// cached holds the run's lock, so that neither another goroutine nor another process pays for it too.
func (s *Simulator) cached(ctx context.Context, point Point, files map[string][]byte) (r Result, err error) {
	r.Dir = filepath.Join(s.cache, s.key(point, files))
	err = atomicfile.MakeDir(s.cache)
	lock := atomicfile.NewLock(r.Dir + ".lock")
	if err == nil {
		_, err = lock.TryLockContext(ctx, 10*time.Millisecond)
	}
	if err != nil {
		return r, fmt.Errorf("the cache %s: %w", s.cache, err)
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()
	if known, found := s.results.Load(point.Key()); found {
		return known.(Result), nil
	}

	end, err := readEnding(r.Dir)
	if err != nil {
		return r, err
	}
	r.Cached = end != nil
	if r.Cached {
		s.conclude(&r, end)
	}
	if !r.Cached || (end.TimedOut && end.Limit < s.spec.limit.Seconds()) || (r.Status != OK && s.RetryFailures) {
		end, err = s.execute(ctx, r.Dir, point, files)
		if err != nil {
			return r, err
		}
		r = Result{Dir: r.Dir}
		s.conclude(&r, end)
	}
	s.results.Store(point.Key(), r)
	return r, nil
}

// readEnding returns nil for a run that was not finished, or whose record or folder is damaged.
func readEnding(dir string) (*ending, error) {
	var end ending
	text, _ := os.ReadFile(dir + ".json")
	_, missing := os.Stat(filepath.Join(dir, stderrFile))
	if usable := json.Unmarshal(text, &end) == nil && end.Version > 0 && missing == nil; !usable {
		return nil, nil
	}
	if end.Version > cacheVersion {
		return nil, fmt.Errorf("%s.json: %w, or choose another --cache", dir, fault.TooNew(end.Version, cacheVersion))
	}
	return &end, nil
}

// execute starts from an empty folder, since a simulator that gives up may leave earlier results in place.
func (s *Simulator) execute(ctx context.Context, dir string, point Point, files map[string][]byte) (*ending, error) {
	err := errors.Join(os.RemoveAll(dir+".json"), os.RemoveAll(dir), atomicfile.MakeDir(dir))
	for name, content := range files {
		err = errors.Join(err, atomicfile.WriteBytes(filepath.Join(dir, name), content))
	}
	if err != nil {
		return nil, err
	}
	start := time.Now()
	args := s.arguments(point, s.spec.dir, dir)
	outcome, err := process.Invocation{Dir: dir, Limit: s.spec.limit, Program: s.program, Args: args}.Run(ctx)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("running %s: %w", s.program, err), os.RemoveAll(dir))
	}
	end := &ending{cacheVersion, outcome.Ending, outcome.TimedOut, s.spec.limit.Seconds(), time.Since(start).Seconds()}
	text, err := json.Marshal(end)
	err = errors.Join(err, atomicfile.WriteBytes(filepath.Join(dir, stdoutFile), outcome.Stdout),
		atomicfile.WriteBytes(filepath.Join(dir, stderrFile), outcome.Stderr))
	if err != nil {
		return nil, err
	}
	return end, atomicfile.WriteBytes(dir+".json", append(text, '\n'))
}

func (s *Simulator) conclude(r *Result, end *ending) {
	r.Status, r.Reason = Crashed, end.Ending
	if end.TimedOut {
		r.Status = TimedOut
	} else if end.Ending == "" {
		scored := *r
		err := s.score(&scored)
		if err == nil {
			scored.Status = OK
			*r = scored
			return
		}
		r.Status = Missing
		r.Reason = err.Error()
	}
	if words := lastWords(r.Dir); words != "" {
		r.Reason += "; it said: " + words
	}
}

// lastWords returns the end of a run's error stream or, if that is empty, the last line of its output, as one line.
func lastWords(dir string) string {
	const longest = 600
	for _, stream := range []struct {
		file  string
		lines int
	}{{stderrFile, 3}, {stdoutFile, 1}} {
		text, _ := os.ReadFile(filepath.Join(dir, stream.file))
		lines := strings.FieldsFunc(string(bytes.TrimSpace(text)), func(r rune) bool { return r == '\n' || r == '\r' })
		if len(lines) == 0 {
			continue
		}
		words := []rune(strings.Join(lines[max(len(lines)-stream.lines, 0):], " | "))
		if len(words) > longest {
			words = slices.Concat(words[:longest/2], []rune(" ... "), words[len(words)-longest/2:])
		}
		return strings.Map(func(r rune) rune {
			if unicode.IsPrint(r) {
				return r
			}
			return ' '
		}, string(words))
	}
	return ""
}
