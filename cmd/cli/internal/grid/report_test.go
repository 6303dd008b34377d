package grid

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/internal/fault"
)

// testdata/v1 is a grid in version 1 of every format. It is never regenerated: a new version gets a new folder.
func openVersion1(t *testing.T) (spec *Spec, dir string) {
	dir = t.TempDir()
	err := os.CopyFS(dir, os.DirFS(filepath.Join("testdata", "v1")))
	if err == nil {
		spec, err = Read(filepath.Join(dir, "grid.yaml"))
	}
	if err != nil {
		t.Fatal(err)
	}
	return spec, dir
}

func TestVersion1(t *testing.T) {
	spec, dir := openVersion1(t)
	if plan, err := spec.Backlog(dir); err != nil || len(plan.Units) != 1 || plan.Label(0) != `name="a b" threads=2, repeat 2` {
		t.Fatalf("only the failed repeat should be left: %+v, %v", plan, err)
	}
	report, err := spec.Report(dir)
	if err != nil {
		t.Fatal(err)
	}
	// One thread took 12 and 24 s, and two took 6 s.
	if s := report.Rows[1].Metrics["seconds"]; s.Count != 1 || s.SD != nil || *s.Speedup != 3 || *s.Efficiency != 1.5 {
		t.Errorf("got %+v", s)
	}
	again := t.TempDir()
	if err := report.Write(again); err != nil {
		t.Fatal(err)
	}
	got, _ := os.ReadFile(filepath.Join(again, "report.csv"))
	if want, err := os.ReadFile(filepath.Join(dir, "report.csv")); err != nil || !bytes.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s%v", got, want, err)
	}
}

func TestDamagedRecordIsRefused(t *testing.T) {
	for content, message := range map[string]string{
		`{"format_version": 2}`:              "upgrade ppotrain",
		`{"format_version": 1, "rep`:         "is damaged",
		`{"format_version": 1, "repeat": 1}`: "not the record of this repeat",
	} {
		spec, dir := openVersion1(t)
		path := filepath.Join(doneFolder(dir, spec.Cells[0], 1), recordFile)
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
		if _, err := spec.Backlog(dir); !fault.IsInput(err) || !strings.Contains(err.Error(), message) || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: got %v", content, err)
		}
	}
}
