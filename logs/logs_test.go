package logs

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func newFolder(t *testing.T, path string) Folder {
	t.Helper()
	must(t, Folder(path).WriteSettings(Settings{Env: "toy", Flags: map[string]string{}}))
	return Folder(path)
}

// write logs the updates that follow saved, up to last, and returns the warnings.
func write(t *testing.T, f Folder, saved, last int) (warnings string) {
	t.Helper()
	w, err := OpenWriter(f, "010", Saved{saved, saved, saved}, func(s string) { warnings += s })
	must(t, err)
	for u := saved + 1; u <= last; u++ {
		must(t, w.Update(Update{Update: u, Return: float64(-saved)}), w.Validation(Validation{Update: u, BestUpdate: 2}), w.Placements([]Placement{{Update: u}}))
	}
	must(t, w.Sync(), w.Close())
	return warnings
}

func summary(t *testing.T, f Folder) (text string) {
	t.Helper()
	run, err := Read(f)
	must(t, err)
	h := run.Weights[0]
	for _, u := range h.Updates {
		text += fmt.Sprintf("%d:%g ", u.Update, u.Return)
	}
	best, _ := h.Best()
	return fmt.Sprintf("%s %s%d %d best %d, %d warnings", h.Code, text, len(h.Validations), len(h.Placements), best.Update, len(run.Warnings))
}

func TestResumeCutsBackToWhatWasSavedAndDropsATornLine(t *testing.T) {
	f := newFolder(t, t.TempDir())
	write(t, f, 0, 4)
	train := f.weightLog("010", "train.csv")
	info, err := os.Stat(train)
	must(t, err, os.Truncate(train, info.Size()-3))
	if got, want := summary(t, f), "010 1:0 2:0 3:0 4 4 best 2, 1 warnings"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if warnings := write(t, f, 2, 5); !strings.Contains(warnings, "w010.train.csv: the last line is incomplete") {
		t.Errorf("the warnings are %q", warnings)
	}
	if got, want := summary(t, f), "010 1:0 2:0 3:-2 4:-2 5:-2 5 5 best 2, 0 warnings"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if events, _ := filepath.Glob(filepath.Join(string(f), "tensorboard", "w010", "*")); len(events) != 1 {
		t.Errorf("the event files are %v", events)
	}
}

func TestDamagedRowIsNamedAndKept(t *testing.T) {
	f := newFolder(t, t.TempDir())
	write(t, f, 0, 3)
	path := f.weightLog("010", "validation.csv")
	content, err := os.ReadFile(path)
	damaged := strings.Replace(string(content), "\n2,0", "\n2,x", 1)
	must(t, err, os.WriteFile(path, []byte(damaged), 0o600))
	_, err = OpenWriter(f, "010", Saved{3, 3, 3}, func(string) {})
	if after, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), "w010.validation.csv: line 3: column time") || string(after) != damaged {
		t.Errorf("got %v", err)
	}
}

func TestLatestAndFind(t *testing.T) {
	root := t.TempDir()
	if _, err := Latest(root); !errors.Is(err, ErrNoRun) {
		t.Errorf("got %v", err)
	}
	for age, name := range []string{"b/seed-1", "a", "c", "b/seed-2"} {
		when := time.Now().Add(-time.Duration(age) * time.Hour)
		must(t, os.Chtimes(newFolder(t, filepath.Join(root, name)).log("settings.json"), when, when))
	}
	if latest, err := Latest(root); err != nil || filepath.Base(latest) != "b" || len(Find(latest)) != 2 {
		t.Errorf("the latest is %q, with the runs %v: %v", latest, Find(latest), err)
	}
}

func TestNewerVersionIsRefused(t *testing.T) {
	f := newFolder(t, t.TempDir())
	must(t, writeJSON(f.log("settings.json"), settingsFile{Version: version + 1}))
	if _, err := Read(f); err == nil || !strings.Contains(err.Error(), "upgrade ppotrain") {
		t.Errorf("got %v", err)
	}
}
