package validate_test

import (
	"math"
	"reflect"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/validate"
)

type unscaled struct{ envs.Instance }

func (unscaled) Scale() envs.Objectives { return envs.Objectives{Time: 1, Cost: 1} }

// The instances differ far more than the methods, which hides the lead from any comparison that is not paired.
func TestStudyFindsASmallSteadyLead(t *testing.T) {
	const instances = 50
	e, known := validate.Evaluation{Weights: []envs.Goal{envs.TimeWeight(1)}}, make(validate.Fronts, instances)
	for i := range known {
		e.Instances, known[i] = append(e.Instances, unscaled{}), []envs.Objectives{{Time: 6000, Cost: 1}}
	}
	entry := func(name string, seeds int, lag func(i int) float64) validate.Entry {
		entry := validate.Entry{Method: name, Runs: make([][]validate.Answer, seeds)}
		for s := range seeds {
			for i := range instances {
				o := envs.Objectives{Time: 100*float64(i+1) + lag(i), Cost: 1}
				point := validate.Point{Solution: envs.Solution{Objectives: o}, Weight: envs.TimeWeight(1), Scaled: o}
				entry.Runs[s] = append(entry.Runs[s], validate.Answer{Points: []validate.Point{point}})
			}
		}
		return entry
	}
	none := func(int) float64 { return 0 }
	entries := []validate.Entry{
		entry("a", 3, none), entry("b", 1, func(i int) float64 { return float64(i)/8 - 0.05 }), entry("twin", 1, none),
	}
	for _, metric := range []validate.Metric{validate.ByHypervolume, validate.ByObjective} {
		s := e.Study(known, entries, 1, metric)
		if len(s.Pairs) != 2 {
			t.Fatalf("%s: the pairs are %+v", metric, s.Pairs)
		}
		lead, twin := s.Pairs[0], s.Pairs[1]
		// Of all 2^50 ways to sign the ranks, two have a sum of at most 1 on one side.
		if want := math.Ldexp(4, -instances); lead.Wins != 49 || lead.Losses != 1 || lead.Uncorrected != want || lead.P != 2*want {
			t.Errorf("%s: %+v", metric, lead)
		}
		if lead.Interval[0]*lead.Interval[1] <= 0 || s.Rows[0].Interval[1] < s.Rows[1].Interval[0] {
			t.Errorf("%s: the difference has the interval %v, and the rows %v and %v", metric, lead.Interval, s.Rows[0].Interval, s.Rows[1].Interval)
		}
		if twin.Ties != instances || twin.P != 1 {
			t.Errorf("%s: %+v", metric, twin)
		}
		if alone := e.Study(known, entries[1:2], 1, metric); !reflect.DeepEqual(alone.Rows[0], s.Rows[1]) {
			t.Errorf("%s: b's row depends on the other entries", metric)
		}
	}
}
