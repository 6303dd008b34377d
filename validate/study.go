package validate

import (
	"cmp"
	"hash/fnv"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/internal/paired"
	"github.com/ppotrain/ppotrain/internal/parallel"
)

// Metric is what a [Study] tests.
type Metric string

// More hypervolume is better, and less of the others.
const (
	ByHypervolume Metric = "hypervolume"
	ByIGD         Metric = "igd"
	// ByObjective is the weighted objective in the instance's units, as a mean over the evaluation's weights.
	ByObjective Metric = "objective"
)

// Study compares methods instance by instance.
type Study struct {
	Metric Metric `json:"metric"`
	Rows   []Row  `json:"rows"`
	Pairs  []Pair `json:"pairs"`
}

// Row holds one entry's means over its seeds and the instances.
type Row struct {
	Name        string  `json:"name"`
	Method      string  `json:"method"`
	Seeds       int     `json:"seeds"`
	Hypervolume float64 `json:"hypervolume"`
	IGD         float64 `json:"igd"`
	Objective   float64 `json:"objective"`
	FrontSize   float64 `json:"front_size"`
	Seconds     float64 `json:"seconds_per_instance"`
	// Least holds each objective's lowest value on a front, by its name.
	Least map[string]float64 `json:"least"`
	// Interval is the metric's 95% bootstrap interval, over both seeds and instances.
	Interval [2]float64 `json:"ci95"`
	// Values holds the metric on each instance that counts, as a mean over the seeds. The tests are of these.
	Values []float64 `json:"values"`
}

// Pair compares two rows.
type Pair struct {
	A string `json:"a"`
	B string `json:"b"`
	// Wins counts the instances on which A is better.
	Wins   int `json:"wins"`
	Losses int `json:"losses"`
	Ties   int `json:"ties"`
	// Difference is A's mean less B's, and Interval is as a row's.
	Difference float64    `json:"difference"`
	Interval   [2]float64 `json:"ci95"`
	// P is from Wilcoxon's two-sided signed-rank test, with Holm's correction over all the pairs.
	P           float64 `json:"p"`
	Uncorrected float64 `json:"p_uncorrected"`
}

// Study pairs each of the first few entries, the variants, with every entry after it. A row depends on no other entry.
func (e Evaluation) Study(known Fronts, entries []Entry, variants int, metric Metric) Study {
	kept := e.Counted()
	objectives := e.Objectives()
	order := e.byContent(kept)
	measures := measuresAgainst(pick(known, kept), len(objectives))
	s := Study{Metric: metric, Pairs: []Pair{}}
	resampled := make([][]float64, len(entries))
	for i, m := range e.Compare(known, entries, nil, nil).Methods {
		entry := entries[i].on(kept)
		table, values := entry.tabulate(measures[metric])
		for run := range table {
			table[run] = pick(table[run], order)
		}
		name := fnv.New32()
		_, _ = name.Write([]byte(m.Method)) // a hash takes everything
		resampled[i] = paired.Bootstrap(table,
			parallel.BootstrapStream.Rand(e.Seed, 0, 0), parallel.BootstrapStream.Rand(e.Seed, 1, int(name.Sum32())))
		s.Rows = append(s.Rows, Row{
			Name: m.Method, Method: cmp.Or(entry.Kind, m.Method), Seeds: m.Runs,
			Hypervolume: m.Hypervolume.Mean, IGD: m.IGD.Mean,
			Objective: entry.estimate(measures[ByObjective]).Mean, FrontSize: m.FrontSize.Mean, Seconds: m.Seconds.Mean,
			Interval: paired.Interval(resampled[i]), Values: values, Least: objectives.Map(entry.least()),
		})
	}
	var p []float64
	for a := range variants {
		for b := a + 1; b < len(entries); b++ {
			pair := metric.pair(&s.Rows[a], &s.Rows[b])
			pair.Interval = paired.Interval(floats.SubTo(make([]float64, paired.Resamples), resampled[a], resampled[b]))
			s.Pairs = append(s.Pairs, pair)
			p = append(p, pair.Uncorrected)
		}
	}
	for i, corrected := range paired.Holm(p) {
		s.Pairs[i].P = corrected
	}
	return s
}

func measuresAgainst(known Fronts, objectives int) map[Metric]func(int, Answer) float64 {
	return map[Metric]func(int, Answer) float64{
		ByHypervolume: func(i int, a Answer) float64 { return a.hypervolume(known[i], beyond(known[i], objectives)) },
		ByIGD:         func(i int, a Answer) float64 { return a.igd(known[i], beyond(known[i], objectives)) },
		ByObjective: func(_ int, a Answer) (mean float64) {
			for _, p := range a.Points {
				mean += p.Weight.Objective(pareto.Rounded(p.Scaled)) / float64(len(a.Points))
			}
			return mean
		},
	}
}

// least returns the mean of the fronts' ideal points.
func (entry Entry) least() (mean envs.Objectives) {
	answers := slices.Concat(entry.Runs...)
	for _, answer := range answers {
		ideal, _ := pareto.Bounds(answer.front())
		mean = mean.Plus(ideal)
	}
	return mean.Divided(float64(len(answers)))
}

// tabulate returns a measure by run and instance, and each instance's mean. That is rounded, so that equal results tie
// whatever the number of runs.
func (entry Entry) tabulate(measure func(int, Answer) float64) (table [][]float64, means []float64) {
	means = make([]float64, len(entry.Runs[0]))
	for _, run := range entry.Runs {
		row := make([]float64, len(run))
		for i, a := range run {
			row[i] = measure(i, a)
		}
		table = append(table, row)
		floats.Add(means, row)
	}
	for i, sum := range means {
		means[i] = pareto.Rounded(envs.Objectives{Time: sum / float64(len(table))}).Time
	}
	return table, means
}

func (m Metric) pair(a, b *Row) Pair {
	differences := floats.SubTo(make([]float64, len(a.Values)), a.Values, b.Values)
	pair := Pair{A: a.Name, B: b.Name, Difference: stat.Mean(differences, nil), Uncorrected: paired.Wilcoxon(differences)}
	for _, d := range differences {
		switch {
		case d == 0:
			pair.Ties++
		case (d > 0) == (m == ByHypervolume):
			pair.Wins++
		default:
			pair.Losses++
		}
	}
	return pair
}
