package main

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"
)

// module returns the snapshot of a module in which package a may use b and internal/c.
func module(t *testing.T, a, b, c string) []byte {
	t.Helper()
	const imports = `import ("m.test/b"; "m.test/internal/c"); const _ = b.Used + c.Used; `
	dir := t.TempDir()
	if err := os.CopyFS(dir, fstest.MapFS{
		"go.mod":          {Data: []byte("module m.test\ngo 1.26\n")},
		"a/a.go":          {Data: []byte("package a; " + imports + a)},
		"b/b.go":          {Data: []byte("package b; const Used = 0; " + b)},
		"internal/c/c.go": {Data: []byte("package c; const Used = 0; " + c)},
	}); err != nil {
		t.Fatal(err)
	}
	data, err := snapshot(dir)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestOnlyIncompatibleChangesAreReported(t *testing.T) {
	const (
		task    = "type Task struct{ Work int; Next []*Task }; func (*Task) Run() {}; "
		users   = "func Read() map[string]Task { return nil }; type Job struct{ Task }; "
		chooser = "type Chooser interface{ Choose(Task) }; "
		generic = "type List[T any] struct{ Items []T }; func (List[T]) First() (t T) { return }; "
		rest    = users + chooser + generic
	)
	edit := strings.ReplaceAll
	released := module(t, task+rest, "", "func Hidden() {}")
	for _, c := range []struct{ name, a, b, c, want string }{
		{name: "additions", a: edit(task, "Work int", "Work, Cores int") + rest + "func New() {}"},
		{name: "a move", a: "type Task = b.Task; " + rest, b: task},
		{name: "a move and a new name", a: "type Task = c.Step; " + rest, c: edit(task, "Task", "Step")},
		{name: "a move with no alias", a: edit(rest, "Task", "b.Task"), b: task, want: "a.Task: removed"},
		{name: "a move that changes a field", a: "type Task = b.Task; " + rest, b: edit(task, "int", "uint"),
			want: "Work: changed from int to uint"},
		{name: "a move that drops a method", a: "type Task = c.Task; " + rest, c: edit(task, "Run", "run"),
			want: "Run: removed"},
		{name: "a result", a: task + edit(rest, "map[string]", "[]"), want: "a.Read: changed"},
		{name: "a larger interface", a: task + edit(rest, "Choose(Task)", "Choose(Task); Stop()"), want: "Stop: added"},
		{name: "a generic type", a: task + edit(rest, "[]T ", "*T "), want: "Items: changed"},
	} {
		t.Run(c.name, func(t *testing.T) {
			changes, err := incompatible(released, module(t, c.a, c.b, c.c))
			got := strings.Join(changes, "\n")
			if err != nil || !strings.Contains(got, c.want) || c.want == "" && got != "" {
				t.Errorf("got %q and the error %v, want %q", got, err, c.want)
			}
		})
	}
}
