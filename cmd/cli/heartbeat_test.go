package cli

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"
)

func TestProgressIsShownOnlyWhileACommandIsLong(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	must(t, err)
	defer func(stderr *os.File) { os.Stderr = stderr }(os.Stderr)
	os.Stderr = file

	synctest.Test(t, func(*testing.T) {
		h := startHeartbeat()
		for _, doing := range []string{"too short to show", "reading", "solving", "solving"} {
			h.tellf("%s", doing)
			time.Sleep(1100 * time.Millisecond)
		}
		h.stop()
		time.Sleep(time.Hour)
	})

	must(t, file.Close())
	got, err := os.ReadFile(file.Name())
	must(t, err)
	if want := "2s: reading\n4s: solving\n"; string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
