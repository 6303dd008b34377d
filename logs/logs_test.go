package logs

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ppotrain/ppotrain/internal/atomicfile"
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

// write logs the updates that follow a mark, up to last. It returns the new mark and the warnings.
func write(t *testing.T, f Folder, from Mark, last int) (mark Mark, warnings string) {
	t.Helper()
	w, err := OpenWriter(f, "010", from, func(s string) { warnings += s })
	must(t, err)
	for u := max(from.Trained, 0) + 1; u <= last; u++ {
		must(t, w.Update(Update{Update: u, Return: float64(last)}), w.Validation(Validation{Update: u, BestUpdate: 2}), w.Placements([]Placement{{Update: u}}))
	}
	must(t, w.Sync(), w.Close())
	return w.Mark(), warnings
}

func tear(t *testing.T, path string) {
	t.Helper()
	info, err := os.Stat(path)
	must(t, err)
	must(t, os.Truncate(path, info.Size()-3))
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
	saved, _ := write(t, f, Beginning(), 2)
	write(t, f, saved, 4)
	tear(t, f.weightLog("010", "train.csv"))
	if got, want := summary(t, f), "010 1:2 2:2 3:4 4 4 best 2, 1 warnings"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	saved, warnings := write(t, f, saved, 5)
	const want = "010 1:2 2:2 3:5 4:5 5:5 5 5 best 2, 0 warnings"
	if got := summary(t, f); got != want || !strings.Contains(warnings, "w010.train.csv: the last line is incomplete") || !f.At("010", saved) {
		t.Errorf("got %q with the warnings %q", got, warnings)
	}

	// A line that was saved before it was torn comes back.
	tear(t, f.weightLog("010", "train.csv"))
	tear(t, f.weightLog("010", "validation.csv"))
	if f.At("010", saved) {
		t.Error("torn logs pass as sound")
	}
	write(t, f, saved, 5)
	if summary(t, f) != want {
		t.Errorf("got %q", summary(t, f))
	}
	if events, _ := filepath.Glob(filepath.Join(string(f), "tensorboard", "w010", "*")); len(events) != 1 {
		t.Errorf("the event files are %v", events)
	}
}

func TestDamagedRowIsNamedAndKept(t *testing.T) {
	f := newFolder(t, t.TempDir())
	saved, _ := write(t, f, Beginning(), 3)
	path := f.weightLog("010", "validation.csv")
	content, err := os.ReadFile(path)
	damaged := strings.Replace(string(content), "\n2,0", "\n2,x", 1)
	must(t, err, os.WriteFile(path, []byte(damaged), 0o600))
	_, err = OpenWriter(f, "010", saved, func(string) {})
	if after, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), "w010.validation.csv: line 3: column time") || string(after) != damaged {
		t.Errorf("got %v", err)
	}
}

func TestLatestAndFind(t *testing.T) {
	root := t.TempDir()
	if _, err := Latest(root, ""); !errors.Is(err, ErrNoRun) {
		t.Errorf("got %v", err)
	}
	for age, name := range []string{"b/seed-1", "a", "c", "b/seed-2"} {
		when := time.Now().Add(-time.Duration(age) * time.Hour)
		must(t, os.Chtimes(newFolder(t, filepath.Join(root, name)).log("settings.json"), when, when))
	}
	if latest, err := Latest(root, ""); err != nil || filepath.Base(latest) != "b" || len(Find(latest)) != 2 {
		t.Errorf("the latest is %q, with the runs %v: %v", latest, Find(latest), err)
	}
}

func TestNewerVersionIsRefused(t *testing.T) {
	f := newFolder(t, t.TempDir())
	must(t, atomicfile.WriteJSON(f.log("settings.json"), settingsFile{Version: version + 1}))
	if _, err := Read(f); err == nil || !strings.Contains(err.Error(), "upgrade ppotrain") {
		t.Errorf("got %v", err)
	}
}
