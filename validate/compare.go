package validate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
)

// Entry is a method's answers: one set, or one for each of several trained runs.
type Entry struct {
	Method string
	// Kind is the method's own name, where Method is that of a variant.
	Kind string
	Runs [][]Answer
}

// Estimate is a mean with the half-widths of its 95% Student confidence intervals. Each is nil where there is
// only one instance, or only one run.
type Estimate struct {
	Mean            float64  `json:"mean"`
	AcrossInstances *float64 `json:"ci95_instances,omitempty"`
	AcrossRuns      *float64 `json:"ci95_runs,omitempty"`
}

// Measures describe one method's fronts.
type Measures struct {
	Method string `json:"method"`
	Runs   int    `json:"runs"`
	// Hypervolume is relative to that of the best known front, so it is at most 1 unless that front was given.
	// Area is the plain figure.
	Hypervolume Estimate `json:"hypervolume"`
	Area        Estimate `json:"hypervolume_area"`
	// IGD is from the best known front, with each objective in units of the reference point's.
	IGD             Estimate `json:"igd"`
	ExpectedUtility Estimate `json:"expected_utility"`
	FrontSize       Estimate `json:"front_size"`
	Seconds         Estimate `json:"seconds_per_instance"`
	// Gap is the objective's excess over the optimum in percent, over all weights; WorstGap is at the worst one.
	Gap      *Estimate `json:"gap_percent,omitempty"`
	WorstGap *float64  `json:"worst_gap_percent,omitempty"`
	Weights  []Result  `json:"weights"`
}

// Result is a method's mean result at one weight.
type Result struct {
	Code string `json:"code"`
	envs.Objectives
	Named     map[string]float64 `json:"objectives"`
	Objective float64            `json:"objective"`
	Gap       *float64           `json:"gap_percent,omitempty"`
}

// Comparison measures methods on the same instances.
type Comparison struct {
	// References holds each instance's reference point for the hypervolume.
	References []envs.Objectives `json:"reference_points"`
	Methods    []Measures        `json:"methods"`
}

// ReferenceMargin times the worst of each objective on an instance's best known front is its default reference point.
const ReferenceMargin = 1.1

// Compare measures the entries, which all answer this evaluation, against each instance's best known front. If known is
// nil, that joins all their solutions and the optima; otherwise a method's measures do not depend on the other entries.
// Both optima and reference, which replaces the default reference points, may be nil.
func (e Evaluation) Compare(known Fronts, entries []Entry, optima [][]Optimum, reference *envs.Objectives) Comparison {
	if known == nil {
		known = e.BestKnown(entries, optima)
	}
	var c Comparison
	objectives := e.Objectives()
	for i := range known {
		if reference != nil {
			c.References = append(c.References, *reference)
		} else {
			c.References = append(c.References, beyond(known[i], len(objectives)))
		}
	}
	kept := e.Counted()
	counted := Evaluation{Instances: pick(e.Instances, kept), Weights: e.Weights}
	for _, entry := range entries {
		entry = entry.on(kept)
		m := counted.measure(entry, pick(known, kept), pick(c.References, kept))
		counted.addResults(&m, entry, pick(optima, kept))
		c.Methods = append(c.Methods, m)
	}
	return c
}

func (a Answer) front() []envs.Objectives { return pareto.Points(a.Solutions()) }

// beyond returns a front's default reference point. An objective that is zero all along the front gets 1.
func beyond(front []envs.Objectives, objectives int) (reference envs.Objectives) {
	_, worst := pareto.Bounds(front)
	for i := range objectives {
		reference.Set(i, 1)
		if worst.At(i) > 0 {
			reference.Set(i, ReferenceMargin*worst.At(i))
		}
	}
	return reference
}

func allOver(points []envs.Objectives, unit envs.Objectives) (scaled []envs.Objectives) {
	for _, p := range points {
		scaled = append(scaled, p.Over(unit))
	}
	return scaled
}

// hypervolume is relative to that of a known front.
func (a Answer) hypervolume(known []envs.Objectives, reference envs.Objectives) float64 {
	if best := pareto.Hypervolume(known, reference); best > 0 {
		return pareto.Hypervolume(a.front(), reference) / best
	}
	return 0
}

func (a Answer) igd(known []envs.Objectives, reference envs.Objectives) float64 {
	return IGD(allOver(a.front(), reference), allOver(known, reference))
}

func (e Evaluation) measure(entry Entry, known [][]envs.Objectives, references []envs.Objectives) Measures {
	objectives := len(e.Objectives())
	return Measures{
		Method: entry.Method, Runs: len(entry.Runs),
		Area:        entry.estimate(func(i int, a Answer) float64 { return pareto.Hypervolume(a.front(), references[i]) }),
		Hypervolume: entry.estimate(func(i int, a Answer) float64 { return a.hypervolume(known[i], references[i]) }),
		IGD:         entry.estimate(func(i int, a Answer) float64 { return a.igd(known[i], references[i]) }),
		ExpectedUtility: entry.estimate(func(i int, a Answer) float64 {
			return ExpectedUtility(allOver(a.front(), e.Instances[i].Scale()), objectives)
		}),
		FrontSize: entry.estimate(func(_ int, a Answer) float64 { return float64(len(a.front())) }),
		Seconds: entry.estimate(func(_ int, a Answer) (seconds float64) {
			for _, p := range a.Points {
				seconds += p.Seconds
			}
			return seconds
		}),
	}
}

func (e Evaluation) addResults(m *Measures, entry Entry, optima [][]Optimum) {
	gap := func(i, w int, a Answer) float64 { return 100 * (a.Points[w].Objective()/optima[i][w].Objective - 1) }
	objectives := e.Objectives()
	all := slices.Concat(entry.Runs...)
	worst := math.Inf(-1)
	for w, weight := range e.Weights {
		plain, scaled := Mean(all, w)
		result := Result{Code: weight.Code(), Objectives: plain, Named: objectives.Map(plain), Objective: weight.Objective(scaled)}
		if optima != nil {
			result.Gap = new(entry.estimate(func(i int, a Answer) float64 { return gap(i, w, a) }).Mean)
			worst = max(worst, *result.Gap)
		}
		m.Weights = append(m.Weights, result)
	}
	if optima != nil {
		m.WorstGap = &worst
		m.Gap = new(entry.estimate(func(i int, a Answer) (mean float64) {
			for w := range e.Weights {
				mean += gap(i, w, a) / float64(len(e.Weights))
			}
			return mean
		}))
	}
}

func (entry Entry) estimate(measure func(instance int, a Answer) float64) Estimate {
	byRun := make([]float64, len(entry.Runs))
	byInstance := make([]float64, len(entry.Runs[0]))
	for r, run := range entry.Runs {
		for i, answer := range run {
			v := measure(i, answer)
			byRun[r] += v / float64(len(byInstance))
			byInstance[i] += v / float64(len(byRun))
		}
	}
	return Estimate{Mean: stat.Mean(byInstance, nil), AcrossInstances: halfWidth(byInstance), AcrossRuns: halfWidth(byRun)}
}

func halfWidth(sample []float64) *float64 {
	n := float64(len(sample))
	if n < 2 {
		return nil
	}
	deviation := math.Sqrt(max(stat.Variance(sample, nil), 0))
	return new(distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.975) * deviation / math.Sqrt(n))
}
