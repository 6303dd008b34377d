package atomicfile

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestAWriteRemovesOnlyWhatKilledWritersLeft(t *testing.T) {
	dir, kept := t.TempDir(), map[string]bool{}
	leave := func(name string, age time.Duration, stays bool) string {
		path, then := filepath.Join(dir, name), time.Now().Add(-age)
		if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Chtimes(path, then, then)); err != nil {
			t.Fatal(err)
		}
		kept[path] = stays
		return path
	}
	killed := temporaryPrefix("killed") + rand.Text()
	leave(killed, 0, false)
	leave(killed+claimSuffix, 0, false)
	leave(temporaryPrefix("killed after its rename")+rand.Text()+claimSuffix, 0, false)
	leave(temporaryPrefix("old, with no lock")+rand.Text(), 2*time.Hour, false)
	leave(temporaryPrefix("new, with no lock")+rand.Text(), time.Minute, true)
	leave(".another program's.tmp-1", 2*time.Hour, true)
	defer claim(leave(temporaryPrefix("slow")+rand.Text(), 2*time.Hour, true))()

	if err := WriteBytes(filepath.Join(dir, "file"), nil); err != nil {
		t.Fatal(err)
	}
	for path, stays := range kept {
		if _, err := os.Stat(path); (err == nil) != stays {
			t.Errorf("%s: staying should be %t, and the error is %v", filepath.Base(path), stays, err)
		}
	}
}
