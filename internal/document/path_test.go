package document

import "testing"

func TestLookup(t *testing.T) {
	const text = `{"a": {"b": 1}, "a.b": 2, "t[s]": 3, "list": [{"w": 0.5, "v": 4}, 7, {"w": "x\u0079", "v": [5, "6"]}], "none": null}`
	for path, want := range map[string]string{
		"a": `{"b": 1}`, "a.b": "2", "t[s]": "3", "list.0.v": "4", "list[2].v[0]": "5", "list.1": "7", "none": "null",
		"list.w=0.5.v": "4", "list.w=xy.v.1": "6", "list[w=xy].v.0": "5",
	} {
		if got, err := Lookup([]byte(text), path); got != want || err != nil {
			t.Errorf("%s is %q (%v), want %q", path, got, err, want)
		}
	}
	for _, path := range []string{"", "b", "a.c", "a.b.c", "list.3", "list.w=1.v", "list.v"} {
		if got, err := Lookup([]byte(text), path); err == nil {
			t.Errorf("%s is %q, want an error", path, got)
		}
	}
}
