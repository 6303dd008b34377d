package fence_test

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"github.com/ppotrain/ppotrain/internal/fence"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// publish makes the working folder again if it is gone, as a stalled attempt's own code would.
func publish(a *fence.Attempt, path, text string) error {
	own := filepath.Join(a.Work, "file")
	if err := errors.Join(os.MkdirAll(a.Work, 0o777), os.WriteFile(own, []byte(text), 0o666)); err != nil {
		return err
	}
	return a.Publish(own, path)
}

func read(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

func TestAnAttemptThatIsShutOutChangesNothing(t *testing.T) {
	for name, shutOut := range map[string]func(fence.Term) error{
		"a later attempt": func(term fence.Term) error {
			later, err := term.Claim(0, 3)
			if err == nil {
				later.Close()
			}
			return err
		},
		"the term's end": fence.Term.End,
		"a new term":     func(term fence.Term) error { _, err := fence.Begin(term.Dir); return err },
		"clearing":       func(term fence.Term) error { return fence.Clear(term.Dir) },
	} {
		term, err := fence.Begin(t.TempDir())
		must(t, err)
		first, err := term.Claim(0, 1)
		must(t, err)
		path := filepath.Join(term.Dir, "results", "file")
		must(t, publish(first, path, "early"), shutOut(term))
		_, again := term.Claim(0, 1)
		_, late := term.Claim(0, 2)
		for _, err := range []error{publish(first, path, "late"), first.Remove(path), again, late} {
			if !errors.Is(err, fence.ErrSuperseded) || read(path) != "early" {
				t.Errorf("after %s: %v, and the file holds %q", name, err, read(path))
			}
		}
	}
}

// Attempts begin in any order and publish as fast as they can. Once the highest has its claim, the file is its own.
func TestRacingAttempts(t *testing.T) {
	const highest = 4
	term, err := fence.Begin(t.TempDir())
	must(t, err)
	for unit := range 40 {
		path := filepath.Join(term.Dir, strconv.Itoa(unit))
		var lower sync.WaitGroup
		for number := 1; number < highest; number++ {
			lower.Go(func() {
				a, err := term.Claim(unit, number)
				for i := 0; err == nil && i < 1000; i++ {
					err = publish(a, path, "lower")
				}
			})
		}
		if unit%2 == 1 { // let them get going
			for read(path) == "" {
				continue
			}
		}
		a, err := term.Claim(unit, highest)
		must(t, err)
		must(t, publish(a, path, "highest"))
		lower.Wait()
		if read(path) != "highest" {
			t.Fatalf("unit %d holds %q", unit, read(path))
		}
	}
}
