package simulator

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/simulator/internal/astra"
	"github.com/ppotrain/ppotrain/internal/table"
)

// score reads the outputs of a run that ended well.
func (s *Simulator) score(r *Result) (err error) {
	r.Outputs = map[string]float64{}
	if s.spec.astra.wanted() {
		r.Outputs, err = astra.ReadOutputs(r.Dir)
		if err != nil {
			return err
		}
	}
	for _, o := range s.spec.outputs {
		r.Outputs[o.name], err = o.read(r.Dir)
		if err != nil {
			return err
		}
	}
	var values []float64
	totals := len(s.spec.totals)
	for i, name := range slices.Concat(s.spec.totals, s.spec.observed) {
		v, err := lookUp(r.Outputs, name)
		if err == nil && i < totals && v < 0 {
			err = fmt.Errorf("%s is %v, but %s must not be negative", name, v, s.Objectives().Phrase())
		}
		if err != nil {
			return err
		}
		values = append(values, v)
	}
	r.Objectives = envs.ObjectivesOf(values[:totals]...)
	if i := s.Objectives().Index("time"); i >= 0 && r.At(i) == 0 && !s.Observes() {
		dir := r.Dir
		s.zeroTime.CompareAndSwap(nil, &dir)
	}
	if s.Observes() {
		distance := 1.0
		for _, v := range values[totals:] {
			distance = math.Hypot(distance, v-1)
		}
		r.ArchGym = 1 / distance
	}
	return nil
}

// maxOutput keeps sums and squares of outputs finite.
const maxOutput = 1e100

// lookUp finds an output in any letter case. The one with no name is 0.
func lookUp(outputs map[string]float64, name string) (float64, error) {
	names := slices.Sorted(maps.Keys(outputs))
	if _, exact := outputs[name]; !exact && name != "" {
		i := slices.IndexFunc(names, func(other string) bool { return table.Key(other) == table.Key(name) })
		if i < 0 {
			return 0, fmt.Errorf("there is no output %.80q; there are %s", name, strings.Join(names, ", "))
		}
		name = names[i]
	}
	if v := outputs[name]; !(math.Abs(v) <= maxOutput) {
		return 0, fmt.Errorf("%s is %v, which is beyond %g", name, v, maxOutput)
	}
	return outputs[name], nil
}
