// Package layers tests that the project's packages depend on each other as CONTRIBUTING.md says.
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
	{"place"},
	{"ppo/sweep"},
	{"solve"},
	{"validate"},
	{"fleet", "plain"},
	{"search", "replay"},
	{"ppo"},
	{"models", "gnn"},
	{"logs"},
	{"envs"},
	{"gen"},
	{contract},
	{"internal"},
}

// contract is the package envs itself, without the environments in its folders.
const contract = "envs/."

// depth returns a package's index in layers, or -1.
func depth(dir string) int {
	if dir == path.Clean(contract) {
		return layerOf(contract)
	}
	for ; dir != "."; dir = path.Dir(dir) {
		if layerOf(dir) >= 0 {
			return layerOf(dir)
		}
	}
	return -1
}

func layerOf(name string) int {
	return slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, name) })
}

// The files are parsed rather than loaded, so that those of every system and build tag count.
func TestImportsPointDown(t *testing.T) {
	files, imports := token.NewFileSet(), 0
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
				imports++
				if depth(imported) < depth(dir) {
					t.Errorf("%s imports %s, which is above it", name, imported)
				}
			}
		}
		return nil
	})
	if err != nil || imports == 0 {
		t.Fatalf("found %d imports of %s: %v", imports, module, err)
	}
}
