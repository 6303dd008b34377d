package paired

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func bootstrap(table ...[]float64) []float64 {
	return Bootstrap(table, rand.New(rand.NewPCG(1, 1)), rand.New(rand.NewPCG(2, 2)))
}

func TestAgreesWithSciPy(t *testing.T) {
	var recorded struct {
		Tests []struct {
			D []float64
			P float64
		}
		Sample, Interval []float64
	}
	text, err := os.ReadFile("testdata/scipy.json")
	if err == nil {
		err = json.Unmarshal(text, &recorded)
	}
	if err != nil || len(recorded.Tests) < 30 {
		t.Fatal(len(recorded.Tests), "tests:", err)
	}
	for _, test := range recorded.Tests {
		if got := Wilcoxon(test.D); !(math.Abs(got/test.P-1) < 1e-9) {
			t.Errorf("p is %v, and SciPy's %v, for %v", got, test.P, test.D)
		}
	}
	got, width := Interval(bootstrap(recorded.Sample)), recorded.Interval[1]-recorded.Interval[0]
	if floats.Distance(got[:], recorded.Interval, math.Inf(1)) > 0.03*width {
		t.Errorf("the interval is %v, and SciPy's %v", got, recorded.Interval)
	}
}

func TestNoDifference(t *testing.T) {
	for _, n := range []int{1, 20, 100} {
		if p := Wilcoxon(make([]float64, n)); p != 1 {
			t.Errorf("p is %v for %d zeros", p, n)
		}
	}
}

func TestHolm(t *testing.T) {
	got, want := Holm([]float64{0.01, 0.04, 0.03, 0.005, 0.9}), []float64{0.04, 0.09, 0.09, 0.025, 0.9}
	if !floats.EqualApprox(got, want, 1e-12) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := Holm([]float64{0.6, 0.7}); !floats.Equal(got, []float64{1, 1}) {
		t.Errorf("got %v, want ones", got)
	}
}

func TestBootstrapDrawsSeedsAndKeepsPairs(t *testing.T) {
	if got := Interval(bootstrap([]float64{1, 1, 1}, []float64{3, 3, 3})); got != [2]float64{1, 3} {
		t.Errorf("two seeds that differ give %v", got)
	}
	lead := bootstrap([]float64{1, 101, 1001})
	floats.Sub(lead, bootstrap([]float64{0, 100, 1000}))
	if got := Interval(lead); !floats.EqualApprox(got[:], []float64{1, 1}, 1e-9) {
		t.Errorf("a lead of 1 on every instance gives %v", got)
	}
}
