package grid

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/internal/fault"
)

func readText(t *testing.T, text string) (*Spec, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "grid.yaml")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return Read(path)
}

func folders(t *testing.T, text string) (names []string) {
	t.Helper()
	s, err := readText(t, text)
	if err != nil {
		t.Fatal(err)
	}
	for _, cell := range s.Cells {
		names = append(names, cell.Folder)
	}
	slices.Sort(names)
	return names
}

func TestKeyIsTheExactCell(t *testing.T) {
	const axes, command = "axes: {a: [1, 2], b: [x]}\n", "command: [run, '{a}', '{b}']\n"
	base := folders(t, axes+command)
	for _, same := range []string{
		"axes: {b: [x], a: [2, 1]}\n" + command,
		"\ufeffAXES:\r\n  A: ['1', 2]\r\n\r\n  b: x\r\nCommand: [run, '{a}', '{b}']\r\n",
		`{"axes": {"a": [1, 2], "b": ["x"]}, "command": ["run", "{a}", "{b}"]}`,
		"axes: {a: [1, 2, 3], b: [x, y]}\nexclude: [{a: 3}, {a: [1, 2], b: y}]\n" + command,
		axes + command + "repeats: 9\nretries: 1\ntime limit: 2 min\nmetrics: {m: {json: m}}",
	} {
		if got := folders(t, same); !slices.Equal(got, base) {
			t.Errorf("%q gives %v, not %v", same, got, base)
		}
	}
	for _, other := range []string{
		"axes: {a: [1.0, 02], b: [x]}\n" + command, "axes: {a: [1, 2], b: [X]}\n" + command, axes + "command: [run, '{a} {b}']",
		axes + command + "env: {A: b}", axes + command + "setup: [make]", axes + command + "cleanup: [make]",
	} {
		for _, name := range folders(t, other) {
			if slices.ContainsFunc(base, func(b string) bool { return strings.EqualFold(b, name) }) {
				t.Errorf("%q shares %s", other, name)
			}
		}
	}
}

func TestFill(t *testing.T) {
	const template, want = `{a}{A} {{a}} ${a} {"k": 1} {} {b}`, `{b}{b} {a} ${a} {"k": 1} {} $1`
	if got := fill(template, map[string]string{"a": "{b}", "b": "$1"}); got != want {
		t.Errorf("got %s", got)
	}
}

func TestBadFiles(t *testing.T) {
	const axes, good = "axes: {a: [1, 2]}\n", "axes: {a: [1, 2]}\ncommand: [run]\n"
	wide := "[" + strings.Join(strings.Split("abcdefghijklmnopqrstuvwxyzABCD", ""), ",") + "]"
	for text, message := range map[string]string{
		"":                                    "expected YAML with the keys",
		"command: [run]":                      "expected from 1 to 32 axes",
		axes:                                  "command must be a list",
		axes + "command: run it":              "line 2: command must be a list",
		axes + "command: [run, {a}]":          `line 2: YAML reads this value of command as a map; put it in quotes, as in "{a}"`,
		axes + "command: [run, '{b}']":        "line 2: {b} is none of {a}, {repeat}",
		axes + `command: [run, "\0"]`:         "NUL",
		"axes: {a: []}":                       "the axis a has no values",
		"axes: {a: [1, 1]}":                   `has "1" twice`,
		"axes:\n  a:\n":                       "a value of a is missing",
		"axes:\n  a: 1, 2":                    "line 2: \"1, 2\" may be one value or several",
		"axes: {a: [1], A: [2]}":              `"A" is already in use`,
		"axes: {repeat: [1]}":                 `"repeat" is already in use`,
		"axes: {=a: [1]}":                     "cannot name an axis",
		good + "exclude: [{a: 3}]":            `line 3: exclude: the axis a has no value "3"`,
		good + "exclude: [{b: 1}]":            `there is no axis "b"`,
		good + "exclude: [{a: [1, 2]}]":       "exclude leaves no cell",
		good + "repeats: 0":                   "line 3: repeats \"0\": expected a whole number from 1 to 50000",
		good + "time_limit: [1]":              "line 3: time_limit",
		good + "timeout: soon":                "expected seconds",
		good + "metrics: {m: x}":              "give either json or pattern",
		good + "metrics: {m: {pattern: a}}":   "exactly one group",
		good + "metrics: {m: {pattern: '('}}": "missing closing )",
		good + "env: [A=1]":                   "env takes names with values",
		good + "against: b":                   `against: there is no axis "b"`,
		good + "format_version: 2":            "upgrade ppotrain",
		good + "comand: [x]":                  `line 3: unknown field "comand"`,

		"axes: {a: [x]}\ncommand: [run]\nworkers: a":                                                          "cannot count workers",
		fmt.Sprintf("axes: {a: %s, b: %[1]s, c: %[1]s}", wide):                                                "limit of 20000 cells",
		"axes: {a: [" + strings.Repeat("x", 1000) + "]}\ncommand: [r, '" + strings.Repeat("{a}", 1000) + "']": "limit of 64 KiB",
		"axes: " + strings.Repeat("[", 100) + strings.Repeat("]", 100):                                        "nesting",
		strings.Repeat("#\n", maxSpecBytes):                                                                   "limit of 1 MiB",
	} {
		if _, err := readText(t, text); !fault.IsInput(err) || !strings.Contains(err.Error(), message) || !strings.Contains(err.Error(), "grid.yaml") {
			t.Errorf("%.80q: got %v, want %q", text, err, message)
		}
	}
}

func TestMetrics(t *testing.T) {
	const report = `{"a": {"b": 1.5}, "list": [{"id": "x", "v": 2}, {"id": "y", "v": -3e2}], "none": null}`
	took := Metric{Pattern: `took (\S+) s$`}
	for _, c := range []struct {
		metric               Metric
		stdout, stderr, want string
	}{
		{Metric{JSON: "a.b"}, report, "", "1.5"},
		{Metric{JSON: "list.0.v"}, "starting\n{\"list\": []}\n" + report + "\nbye\n", "", "2"},
		{Metric{JSON: "list.id=y.v"}, report, "", "-300"},
		{Metric{JSON: "list.2.v"}, report, "", `there is no key "list.2.v"`},
		{Metric{JSON: "none"}, report, "", "not a finite number"},
		{Metric{JSON: "a"}, "a: 1", report, "printed no JSON"},
		{took, "took 1 s\r\ntook 2 s\r\n", "took 3 s", "2"},
		{took, strings.Repeat("x", 2*maxLineBytes) + "took 1 s\n", "took 3 s", "3"},
		{took, "took NaN s", "", "not a finite number"},
		{took, "took 1,5 s", "", "1.5"},
		{took, "took 1,500 s", "", `"1,500"`},
		{took, "", "", "no line of the output matches"},
	} {
		dir := t.TempDir()
		for name, text := range map[string]string{stdoutFile: c.stdout, stderrFile: c.stderr} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		if v, err := c.metric.measure(dir); (err == nil && fmt.Sprint(v) != c.want) || (err != nil && (len(c.want) < 5 || !strings.Contains(err.Error(), c.want))) {
			t.Errorf("%+v in %.60q: got %v and %v, want %s", c.metric, c.stdout, v, err, c.want)
		}
	}
}

func FuzzSpec(f *testing.F) {
	f.Add("axes: {a: [1, 2], threads: [1, 2]}\nexclude: [{a: 1}]\nsetup: [[x], [y]]\nenv: {A: '{a}'}\ncommand: [run, '{a}']\nmetrics: {m: {json: a.b}}")
	f.Fuzz(func(t *testing.T, text string) {
		s, err := readText(t, text)
		if err != nil {
			return
		}
		for _, cell := range s.Cells {
			if !filepath.IsLocal(cell.Folder) || filepath.Base(cell.Folder) != cell.Folder {
				t.Errorf("the folder %q", cell.Folder)
			}
		}
	})
}
