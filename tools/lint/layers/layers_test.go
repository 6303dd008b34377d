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

	"golang.org/x/tools/go/packages"
)

const root, module = "../../..", "github.com/ppotrain/ppotrain/"

// layers runs from top to bottom. A package belongs to the nearest folder that is listed.
var layers = [][]string{
	{"cmd/ppotrain", "examples", "tools"},
	{"cmd/cli"},
	{"place", "envs/simulator/tune"}, // tune trains a policy, and was released under envs
	{"ppo/sweep"},
	{"validate"},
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
	{"gen", "envs"},              // gen's released API uses the contract's types
	{"gen/internal/dag", "envs"}, // gen.Placement is defined here, and has those types
	{"gen/importer", "envs"},     // it fills in a gen.Placement
	{"logs/plot", "validate"},    // its figures and report count the points of a front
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
		if entry.Name() == "deprecated.go" {
			return nil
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

// Only other forwarders, and the tests in a deprecated_test.go, may use what a deprecated.go declares.
func TestNothingUsesADeprecatedName(t *testing.T) {
	const mode = packages.NeedName | packages.NeedSyntax | packages.NeedTypes | packages.NeedTypesInfo
	loaded, err := packages.Load(&packages.Config{Mode: mode, Dir: root, Tests: true}, module+"...")
	if err != nil {
		t.Fatal(err)
	}
	if packages.PrintErrors(loaded) > 0 || len(loaded) == 0 {
		t.Fatal("the project and its tests must compile")
	}
	var uses []string
	for _, p := range loaded {
		if strings.HasSuffix(p.ID, ".test") {
			continue // the generated main of a test
		}
		for name, object := range p.TypesInfo.Uses {
			if object.Pkg() == nil || !strings.HasPrefix(object.Pkg().Path(), module) ||
				filepath.Base(p.Fset.Position(object.Pos()).Filename) != "deprecated.go" {
				continue
			}
			at := p.Fset.Position(name.Pos())
			if file := filepath.Base(at.Filename); file != "deprecated.go" && file != "deprecated_test.go" {
				uses = append(uses, at.String()+" uses "+object.Pkg().Name()+"."+name.Name)
			}
		}
	}
	slices.Sort(uses)
	for _, use := range slices.Compact(uses) { // a package is loaded both with its tests and without
		t.Errorf("%s, which a deprecated.go declares", use)
	}
}
