package atomicfile

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestALockIsOpenForWritingAndFollowsTheUmask(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o002))
	lock := NewLock(filepath.Join(t.TempDir(), "lock"))
	if locked, err := lock.TryLock(); !locked {
		t.Fatal(err)
	}
	// The mode of a descriptor's link says how its file was opened.
	var opened os.FileMode
	links, _ := filepath.Glob("/proc/self/fd/*")
	for _, link := range links {
		if info, err := os.Lstat(link); err == nil && Same(link, lock.Path()) {
			opened = info.Mode()
		}
	}
	if opened&0o600 != 0o600 {
		t.Errorf("the lock was opened as %v", opened)
	}
	if info, err := lock.Stat(); err != nil || info.Mode() != 0o664 {
		t.Errorf("the file is %+v: %v", info, err)
	}
	if err := lock.Unlock(); err != nil {
		t.Error(err)
	}
}
