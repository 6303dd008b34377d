package validate_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/envtest/toy"
	"github.com/ppotrain/ppotrain/validate"
)

// twoInstances has instances of scale one, whose only colour is their index.
var twoInstances = validate.Evaluation{
	Instances: []envs.Instance{&toy.Instance{Colours: []int32{0}}, &toy.Instance{Colours: []int32{1}}},
	Weights:   []envs.Goal{envs.TimeWeight(1), envs.TimeWeight(0)},
}

// answers evaluates a method that finds the given fronts on the two instances.
func answers(t *testing.T, fronts ...[]envs.Objectives) []validate.Answer {
	t.Helper()
	all, err := twoInstances.Evaluate(t.Context(), validate.Method{Front: func(_ context.Context, in envs.Instance, _ *rand.Rand) (found []envs.Solution, _ error) {
		for i, p := range fronts[in.(*toy.Instance).Colours[0]] {
			found = append(found, envs.Solution{Objectives: p, Choices: []int32{int32(i), 9}})
		}
		return found, nil
	}})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func readOptima(t *testing.T, content string) ([][]validate.Optimum, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "best.csv")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	optima, _, err := twoInstances.ReadOptima(path)
	return optima, err
}

func TestCompareMatchesAWorkedExample(t *testing.T) {
	best, middle := []envs.Objectives{point(10, 20), point(20, 10)}, []envs.Objectives{point(20, 20)}
	// A spreadsheet has turned the code 010 into 10.
	optima, err := readOptima(t, "Instance;Code;Optimum\n0;100;10\n0;10;10\n1;100;10\n1;10.0;5\n")
	if err != nil {
		t.Fatal(err)
	}
	c := twoInstances.Compare(nil, []validate.Entry{{Method: "m", Runs: [][]validate.Answer{answers(t, best, best), answers(t, best, middle)}}}, optima, nil)
	// Within (22, 22) the best front covers 44 and the middle point 4, so the ratios are 1, 1, 1 and 1/11. With
	// two values the half-width is 12.706 times half their difference.
	m := c.Methods[0]
	got := fmt.Sprintf("%.0f %.4f %.3f %.3f %.2f %.0f %.0f", c.References, m.Hypervolume.Mean, *m.Hypervolume.AcrossInstances,
		*m.Hypervolume.AcrossRuns, m.FrontSize.Mean, m.Gap.Mean, *m.WorstGap)
	if want := "[{22 22 0 0} {22 22 0 0}] 0.7727 2.888 2.888 1.75 62 100"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestCSVHasARowForEachWeightAndThenTheRestOfTheFront(t *testing.T) {
	front := []envs.Objectives{point(1, 9), point(2, 3), point(1, 4), point(5, 5), point(3, 0.5)}
	var out strings.Builder
	if err := validate.WriteCSV(&out, envs.TimeAndCost(), []validate.Entry{{Method: "m", Runs: [][]validate.Answer{answers(t, front, front)[:1]}}}, false); err != nil {
		t.Fatal(err)
	}
	want := "instance,method,code,w_time,w_cost,time,cost,objective,seconds,placement\n" +
		"0,m,100,1,0,1,4,1,S,2 9\n0,m,010,0,1,3,0.5,0.5,S,4 9\n0,m,,,,2,3,,0,1 9\n"
	if got := regexp.MustCompile(`\d+\.\d{9}`).ReplaceAllString(out.String(), "S"); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestOptimumFaults(t *testing.T) {
	for rows, want := range map[string]string{
		"0,100,1\n":          "best.csv: there is no row for instance 0 at weight 010",
		"2,100,1\n":          "best.csv: line 2: instance 2 is not in the dataset",
		"0,56,1\n":           `line 2: "56" is not a weight code`,
		"0,100,0\n":          "line 2: the optimum is 0",
		"0,100,x\n":          `line 2: column optimum: "x"`,
		"0,100,1\n0,100,2\n": "line 3: instance 0 already has the optimum 1",
	} {
		if _, err := readOptima(t, "instance,code,optimum\n"+rows); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
}
