package fleet

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/gen"
)

func TestSamplesAreToldFromReferencesIntervalsAndLanes(t *testing.T) {
	// Each process is its tags, and begins with + if it belongs to the samples. An underscore is a task with no tag.
	// The first process is the only one that waits for none.
	for name, c := range map[string]struct{ processes, samples string }{
		"a reference":           {"-ref; -ref; -ref; +a b; -_", "a b"},
		"one sample, intervals": {"-ref; -chr1 chr2 chr3; +a; +a a a; +a; +a; +a; -_", "a"},
		"one sample in lanes":   {"-ref; +a-L1 a-L2; +a-L1 a-L2; +a; +a", "a-L1 a-L2"},
		"lanes":                 {"+a-L1 a-L2 b-L1; +a-L1 a-L2 b-L1; +a b", "a b"},
		"a scatter":             {"-ref; -1 2; +1,a 2,a 1,b 2,b; +1,a 2,a 1,b 2,b; +a b; +a b", "a b"},
		"pairs":                 {"+t n; +t n; +t_vs_n", "n t"},
		"a batch's number":      {"+s_1 s_2; +s_1 s_2; -1; -1", "s_1 s_2"},
		"contrasts":             {"+a b; +a b; -x y; -x y; -x y", "a b"},
		"no tags":               {"-_; +_ _", ""},
	} {
		var w gen.Workflow
		var want []string
		for i, process := range strings.Split(c.processes, "; ") {
			for tag := range strings.FieldsSeq(process[1:]) {
				if i > 0 {
					w.Dependencies = append(w.Dependencies, gen.Dependency{Child: int32(len(w.Tasks))})
				}
				w.Tasks = append(w.Tasks, gen.Task{Group: strconv.Itoa(i), Tag: strings.TrimPrefix(tag, "_")})
			}
			if process[0] == '+' {
				want = append(want, strconv.Itoa(i))
			}
		}
		if got := FindSamples(&w); !slices.Equal(got.Repeated, want) || strings.Join(got.Names, " ") != c.samples {
			t.Errorf("%s: got %+v, want the processes %v and the samples %s", name, got, want, c.samples)
		}
	}
}
