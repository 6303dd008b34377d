// Package layers tests that the project's packages depend on each other as docs/architecture.md says.
package layers

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const root, module = "../../..", "github.com/ppotrain/ppotrain/"

// layers runs from top to bottom. A package belongs to the nearest folder that is listed.
var layers = [][]string{
	{"cmd/ppotrain", "examples", "tools"},
	{"cmd/cli"},
	{"place", "envs/simulator/tune"}, // tune trains a policy, and was released under envs
	{"ppo/sweep"},
	{"solve"},
	{"validate"},
	{"fleet"},
	{"search", "replay"},
	{"ppo"},
	{"models", "gnn"},
	{"logs"},
	{"envs"},
	{"gen"},
	{"internal"},
}

// upward lists the imports that may point up, each as the importer and the imported.
var upward = [][2]string{
	{"gen", "envs"},           // gen's released API uses the contract's types
	{"gen/importer", "envs"},  // it fills in a gen.Placement
	{"logs/plot", "validate"}, // its figures and report count the points of a front
}

// depth returns a package's index in layers, or -1.
func depth(dir string) int {
	for ; dir != "."; dir = path.Dir(dir) {
		if i := slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, dir) }); i >= 0 {
			return i
		}
	}
	return -1
}

// The files are parsed rather than loaded, so that those of every system and build tag count.
func TestImportsPointDown(t *testing.T) {
	files, imports := token.NewFileSet(), map[[2]string]bool{}
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (entry.Name() == "testdata" || entry.Name()[0] == '.'):
			return fs.SkipDir
		case path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		dir := path.Dir(name)
		if depth(dir) < 0 {
			t.Errorf("%s is in no layer; add its folder to the list", name)
		}
		file, err := parser.ParseFile(files, filepath.Join(root, name), nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
			if imported, own := strings.CutPrefix(imported, module); own {
				pair := [2]string{dir, imported}
				imports[pair] = true
				if depth(imported) < depth(dir) && !slices.Contains(upward, pair) {
					t.Errorf("%s imports %s, which is above it", name, imported)
				}
			}
		}
		return nil
	})
	if err != nil || len(imports) == 0 {
		t.Fatalf("found %d imports of %s: %v", len(imports), module, err)
	}
	for _, pair := range upward {
		if !imports[pair] {
			t.Errorf("%s no longer imports %s; remove the exception", pair[0], pair[1])
		}
	}
}
