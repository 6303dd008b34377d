package reference

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// KeepsRelease fails unless current has every entry of a list in tools/release, with the same description. New
// entries are fine. With $PPOTRAIN_RECORD set, it replaces the list instead.
func KeepsRelease(t *testing.T, list string, current map[string]string) {
	t.Helper()
	path := filepath.Join(checkout(t), "tools", "release", list)
	if os.Getenv("PPOTRAIN_RECORD") != "" {
		var text []byte
		for _, name := range slices.Sorted(maps.Keys(current)) {
			text = fmt.Appendf(text, "%s: %s\n", name, current[name])
		}
		if err := os.WriteFile(path, text, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for i, line := range strings.Split(strings.TrimSpace(string(text)), "\n") {
		name, released, _ := strings.Cut(strings.TrimSpace(line), ": ")
		if now, found := current[name]; !found {
			t.Errorf("%s:%d: the release has %q, which is gone", path, i+1, name)
		} else if now != released {
			t.Errorf("%s:%d: %q is %s; the release has %s", path, i+1, name, now, released)
		}
	}
}
