package table

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/internal/textfile"
)

func parse(text []byte) (got string, err error) {
	err = Each("f.csv", text, []string{"task_id", "size"}, func(row *Row) error {
		got += fmt.Sprintf("%d:%g:%s ", row.Int("task_id"), row.Float("size"), row.Text("note"))
		return nil
	})
	return got, err
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16 := "\xff\xfe"
	for _, r := range "task_id\tsize\tnote\r\n1\t2.5\té\r\n2\t-30\t\r\n" {
		utf16 += string([]byte{byte(r), 0})
	}
	for _, content := range []string{
		"task_id,size,note\n1,2.5,é\n2,-30,\n",
		"\ufeffTask ID;SIZE;Note\r\n1;2,5;é\r\n2;-30\r\n",
		"My table, 2026\n\nnote, size, task-id,\n é , \"2.5\", 1.0,\n,,\n\n# a remark\n,-3e1,2",
		"sep=|\rtask_id|size|note\r1|2.5|\xe9\rtask_id|size|note\r2|-30|\r\x1a",
		"# task_id,size\nnote,size,task_id\né,2.5,1\n,-30,2\n",
		"```csv\ntask_id,size,note\n1,2.5,é\n2,-30,\n```\n",
		utf16,
	} {
		path := filepath.Join(t.TempDir(), "f.csv")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		text, err := textfile.Read(path, 1<<20)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := parse(text); err != nil || got != "1:2.5:é 2:-30: " {
			t.Errorf("%q gave %q, %v", content, got, err)
		}
		if _, err := textfile.Read(path, 10); err == nil {
			t.Error("a file past the limit was read")
		}
	}
}

var faults = map[string]string{
	"title\ntask_id;size\n1;2\n2;1,234\n": `f.csv: line 4: column size: "1,234" is ambiguous`,
	"task_id,size\n1,NaN\n":               `line 2: column size: "NaN" is not a plain number`,
	"task_id,size\n1.5,2\n":               "line 2: column task_id: \"1.5\" is not a whole number",
	"task_id,size\n1,2,5\n":               "line 2: found 3 cells",
	"task_id,size\n1\n":                   `line 2: column size: ""`,
	"task_id,size\n1,\"2\n":               "line 2: extraneous or missing",
	"task_id,size,Size\n":                 `two columns named "Size"`,
	"task_id,length\n1,2\n":               "it lacks size",
}

func TestFaultsNameTheirPlace(t *testing.T) {
	for content, want := range faults {
		if _, err := parse([]byte(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: want an error with %q, got %v", content, want, err)
		}
	}
}

func FuzzEach(f *testing.F) {
	for content := range faults {
		f.Add([]byte(content))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if _, err := parse(text); err != nil && !strings.HasPrefix(err.Error(), "f.csv: ") {
			t.Fatalf("the error does not name the file: %v", err)
		}
	})
}
