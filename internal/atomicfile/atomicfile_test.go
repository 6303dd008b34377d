package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func content(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestFailedWriteKeepsTheOldFileAndLeavesNothingElse(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a", "b", "file")
	if err := WriteBytes(path, []byte("old")); err != nil {
		t.Fatal(err)
	}
	err := Write(path, func(w io.Writer) error {
		_, err := w.Write(make([]byte, 1<<20))
		return errors.Join(err, syscall.ENOSPC)
	})
	if !errors.Is(err, syscall.ENOSPC) || !strings.Contains(err.Error(), path) {
		t.Errorf("error %v should name the file and the cause", err)
	}
	if entries, _ := os.ReadDir(filepath.Dir(path)); content(t, path) != "old" || len(entries) != 1 {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestLinkIsFollowed(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "target"), filepath.Join(dir, "link")
	if err := errors.Join(WriteBytes(target, []byte("old")), os.Symlink(target, link), WriteBytes(link, []byte("new"))); err != nil {
		t.Fatal(err)
	}
	if got := content(t, target); got != "new" {
		t.Errorf("the target holds %q", got)
	}
}

func TestRemoveLeftoversSparesOtherFiles(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"w1", ".w1.tmp-X", ".w10.tmp-X"} {
		if err := WriteBytes(filepath.Join(dir, name), nil); err != nil {
			t.Fatal(err)
		}
	}
	RemoveLeftovers(filepath.Join(dir, "w1"))
	if entries, _ := os.ReadDir(dir); len(entries) != 2 || entries[0].Name() != ".w10.tmp-X" {
		t.Errorf("the folder holds %v", entries)
	}
}
