package reference

import (
	"math"
	"os"
	"strconv"
	"strings"
	"testing"
)

// Golden fails unless text is what a file holds, word for word. Numbers may differ by a thousandth, since processors
// round differently. With $PPOTRAIN_RECORD set, it replaces the file instead.
func Golden(t *testing.T, path, text string) {
	t.Helper()
	if os.Getenv("PPOTRAIN_RECORD") != "" {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	recorded, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	got := strings.Split(text, "\n")
	want := strings.Split(string(recorded), "\n")
	for line := range min(len(got), len(want)) {
		if word := firstDifference(strings.Fields(got[line]), strings.Fields(want[line])); word >= 0 {
			t.Fatalf("%s:%d: word %d differs\n got %s\nwant %s", path, line+1, word+1, got[line], want[line])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("%s: got %d lines, want %d", path, len(got), len(want))
	}
}

// firstDifference returns the index of the first word that differs, or -1.
func firstDifference(got, want []string) int {
	for i := range max(len(got), len(want)) {
		if i >= min(len(got), len(want)) || !isNear(got[i], want[i]) {
			return i
		}
	}
	return -1
}

func isNear(got, want string) bool {
	a, gotErr := strconv.ParseFloat(got, 64)
	b, wantErr := strconv.ParseFloat(want, 64)
	if gotErr != nil || wantErr != nil {
		return got == want
	}
	return math.Abs(a-b) <= 1e-3*math.Abs(b)+1e-6
}
