package importer

import (
	"strings"
	"testing"
)

func TestAReadingIsCheckedAgainstTheRecord(t *testing.T) {
	parent := recordedTask{start: 1000, finish: 2000}
	for _, c := range []struct {
		child  recordedTask
		joined bool
		want   string
	}{
		{recordedTask{start: 2001, finish: 2100, fed: true}, true, ""},
		{recordedTask{start: 1990, finish: 2100, fed: true}, true, ""},
		{recordedTask{fed: true}, true, ""},
		{recordedTask{start: 2001, finish: 2100}, false, ""},
		{recordedTask{start: 2001, finish: 2100, fed: true}, false, `no parent for 1 task with work upstream`},
		{recordedTask{start: 1500, finish: 2100}, true, `"b" started 500 s before its parent "a" finished`},
		{recordedTask{start: 2600, finish: 2700}, true, `no task ran in the 600 s before "b"`},
	} {
		d := newDraftOn(nil)
		d.record, d.recorded = []recordedTask{parent, c.child}, 1700
		for _, id := range []string{"a", "b"} {
			if err := d.addTask(id, 1, 1); err != nil {
				t.Fatal(err)
			}
		}
		var err error
		if c.joined {
			err = d.addDependency(0, 1, 0)
		}
		input, err := d.result("run", Options{}, err)
		if err != nil {
			t.Fatal(err)
		}
		said := strings.Join(append(input.Warnings, input.Notes...), "\n")
		if !strings.Contains(said, c.want) || c.want == "" && said != "" {
			t.Errorf("%+v: said %q, want %q", c.child, said, c.want)
		}
	}
}
