package atomicfile

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"
)

// A writer holds a lock beside its temporary file, so one whose lock is free belongs to a writer that was killed.
const temporaryMark, claimSuffix = ".tmp-", ".lock"

var temporaryName = regexp.MustCompile(`^\..*` + regexp.QuoteMeta(temporaryMark) + `[A-Z2-7]{26,}$`)

// claim marks a temporary file as in use until release is called. Without locks the write can go on: nobody else
// gets the lock either.
func claim(temporary string) (release func()) {
	lock := NewLock(temporary + claimSuffix)
	_ = lock.Lock()
	return func() {
		_ = lock.Unlock()
		_ = os.Remove(lock.Path())
	}
}

// cleared holds the folders that this process has gone through. Once is enough, and a folder may be large.
var cleared sync.Map

// removeAbandoned deletes the temporary files of killed writers from a folder, as far as it can.
func removeAbandoned(dir string) {
	if _, again := cleared.LoadOrStore(dir, true); again {
		return
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		name, isClaim := strings.CutSuffix(entry.Name(), claimSuffix)
		if !temporaryName.MatchString(name) {
			continue
		}
		// Older versions take no lock, so only its age can tell that a file of theirs is abandoned.
		if info, err := entry.Info(); isClaim || (err == nil && time.Since(info.ModTime()) > time.Hour) {
			removeIfFree(filepath.Join(dir, name))
		}
	}
}

func removeIfFree(temporary string) {
	lock := NewLock(temporary + claimSuffix)
	if free, _ := lock.TryLock(); free {
		_ = os.Remove(temporary)
		_ = lock.Unlock()
		_ = os.Remove(lock.Path())
	}
}
