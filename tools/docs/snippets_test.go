package docs

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	goBlock = regexp.MustCompile("(?s)```go\n(.*?)```")
	// declaration matches a statement of one line that declares variables.
	declaration = regexp.MustCompile(`(?m)^([\w, ]+) := .*[^{,(]$`)
)

// importable lists the packages that a snippet may use.
var importable = []string{
	"math", module + "/envs", module + "/fleet", module + "/gen", module + "/gen/importer", module + "/place",
	module + "/replay",
}

// A snippet is a few statements, which may use ctx and the files in examples and testdata. None of its calls may fail.
func TestEverySnippetRuns(t *testing.T) {
	pages, err := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	must(t, err)
	var body strings.Builder
	snippets := 0
	for _, page := range append(pages, filepath.Join(root, "README.md")) {
		text, err := os.ReadFile(page)
		must(t, err)
		for _, block := range goBlock.FindAllSubmatch(wholeFile.ReplaceAll(text, nil), -1) {
			snippets++
			statements := declaration.ReplaceAllStringFunc(string(block[1]), withCheck)
			fmt.Fprintf(&body, "{\n//line %s:1\n%s}\n", filepath.Base(page), statements)
		}
	}
	if snippets == 0 {
		t.Fatal("found no snippet in the docs")
	}
	dir := newModule(t, map[string]string{"main.go": programOf(body.String())})
	must(t, os.CopyFS(filepath.Join(dir, "examples"), os.DirFS(filepath.Join(root, "examples"))))
	must(t, os.CopyFS(dir, os.DirFS("testdata")))
	execute(t, dir, "go", "run", ".")
}

// withCheck follows a declaration with a use of its variables, which fails if one is an error.
func withCheck(statement string) string {
	names, _, _ := strings.Cut(statement, " := ")
	return statement + "\ncheck(" + strings.ReplaceAll(names, "_", "nil") + ")"
}

func programOf(body string) string {
	imports := `import "context"`
	for _, name := range importable {
		if regexp.MustCompile(`\b` + path.Base(name) + `\.[A-Z]`).MatchString(body) {
			imports += fmt.Sprintf("\nimport %q", name)
		}
	}
	return "package main\n" + imports + `
func check(values ...any) {
	for _, value := range values {
		if err, failed := value.(error); failed {
			panic(err)
		}
	}
}

func main() {
	ctx := context.Background()
` + body + "}\n"
}
