package distributed

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/fence"
	"github.com/ppotrain/ppotrain/ppo/sweep"
)

// The plans in testdata/v1 are never regenerated: a new version gets a new folder.
func TestVersion1(t *testing.T) {
	open := func(name, version string) (*plan, error) {
		term, err := fence.Begin(t.TempDir())
		text, readErr := os.ReadFile(filepath.Join("testdata", "v1", name))
		must(t, err, readErr)
		must(t, os.WriteFile(term.Path(planFile), []byte(strings.Replace(string(text), `"format_version":1`, `"format_version":`+version, 1)), 0o666))
		return readPlan(term)
	}
	p, err := open("sweep.json", "1")
	must(t, err)
	settings, err := sweep.StoredSettings(p.Sweep.Settings)
	must(t, err)
	if last := p.Sweep.Steps[10]; p.label(10) != "weight 010" || last.Updates != 1_000_000 || !slices.Equal(last.Ancestors, []string{"55"}) || settings.Network.Hidden != 8 {
		t.Errorf("got %+v and %+v", last, settings)
	}
	p, err = open("grid.json", "1")
	must(t, err)
	if p.count() != 2 || p.label(1) != "a=2, repeat 1" || p.Grid.Limit != 24*time.Hour || !slices.Equal(p.Grid.CommandLines(1), []string{"sleep 5"}) {
		t.Errorf("got %+v", p.Grid)
	}
	if _, err := open("grid.json", "2"); !fault.IsInput(err) {
		t.Errorf("a newer plan: %v", err)
	}
}
