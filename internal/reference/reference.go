// Package reference finds what tests compare with: outside data and programs, and the lists of what was released.
package reference

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Data returns the path of a reference file, or skips the test. The files are in $PPOTRAIN_DATA, or else in
// shared/data beside the checkout.
func Data(t *testing.T, name string) string {
	t.Helper()
	root := os.Getenv("PPOTRAIN_DATA")
	if root == "" {
		root = filepath.Join(checkout(t), "..", "shared", "data")
	}
	t.Attr("reference", name) // tools/test.sh looks for this, and for the message below
	path := filepath.Join(root, filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		t.Skipf("the reference data is absent; set PPOTRAIN_DATA to its folder (%v)", err)
	}
	return path
}

func checkout(t *testing.T) string {
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}

// Program returns the program that an environment variable names. The test is skipped if the variable is not
// set, and fails if it names nothing that can be run.
func Program(t *testing.T, variable, what string) string {
	t.Helper()
	name := os.Getenv(variable)
	if name == "" {
		t.Skipf("set %s to %s", variable, what)
	}
	path, err := exec.LookPath(name)
	if err != nil {
		t.Fatalf("%s: %v", variable, err)
	}
	return path
}
