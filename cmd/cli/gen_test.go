package cli

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestTheNextWriterRemovesWhatAKilledOneLeft(t *testing.T) {
	dir := t.TempDir()
	killed := ppotrain(t, "gen --jobs 64 --count 1000 --out", filepath.Join(dir, "large.npz"))
	must(t, killed.Start())
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		if found, _ := filepath.Glob(filepath.Join(dir, ".large.npz.tmp-*[^k]")); len(found) > 0 {
			break
		} else if time.Now().After(deadline) {
			t.Fatal("gen began no file")
		}
	}
	must(t, killed.Process.Kill())
	_ = killed.Wait() // it says that it was killed
	expect(t, 0, ppotrain(t, "gen --jobs 2 --count 1 --out", filepath.Join(dir, "small.npz")))
	if entries, err := os.ReadDir(dir); err != nil || len(entries) != 1 {
		t.Errorf("the folder holds %v: %v", entries, err)
	}
}
