package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/validate"
)

type evalReport struct {
	Version    int                `json:"format_version"`
	Data       string             `json:"data"`
	Instances  int                `json:"instances"`
	Counted    int                `json:"distinct_instances"`
	Runs       []string           `json:"runs"`
	Samples    int                `json:"samples"`
	Objectives envs.ObjectiveList `json:"objectives"`
	Reference  string             `json:"reference"`
	Front      string             `json:"reference_front"`
	Passed     []validate.Passing `json:"reference_passed_by,omitempty"`
	validate.Comparison
	relativeTo string
}

func newEvalReport(s *testbed, samples int, reference *envs.Objectives, comparison validate.Comparison) evalReport {
	r := evalReport{
		Version: reportVersion, Data: s.data, Instances: len(s.instances), Runs: s.sources, Samples: samples,
		Comparison: comparison,
	}
	r.Objectives = s.objectives()
	if reference != nil {
		r.Reference = r.Objectives.Format(*reference, exact)
		return r
	}
	var sum envs.Objectives
	for _, point := range comparison.References {
		sum = sum.Plus(point)
	}
	mean := sum.Divided(float64(r.Instances))
	r.Reference = fmt.Sprintf("for each instance, %g times the worst %s on that front (mean: %s)",
		validate.ReferenceMargin, r.Objectives.Phrase(), r.Objectives.Format(mean, figure))
	return r
}

// warnOfReference warns of the instances on which no method has any hypervolume.
func warnOfReference(objectives envs.ObjectiveList, reference envs.Objectives, entries []validate.Entry) {
	covered := make([]bool, len(entries[0].Runs[0]))
	var worst envs.Objectives
	for _, entry := range entries {
		for _, run := range entry.Runs {
			for i, answer := range run {
				for _, s := range answer.Solutions() {
					margins := reference.Minus(s.Objectives).Array()
					covered[i] = covered[i] || slices.Min(margins[:len(objectives)]) > 0
					worst = worst.Max(s.Objectives)
				}
			}
		}
	}
	instances := count(len(covered), "instance")
	if empty := len(slices.DeleteFunc(covered, func(c bool) bool { return c })); empty > 0 {
		notef("warning: on %d of %s the hypervolume is 0, since no solution is below --reference %s in every objective; "+
			"the solutions reach %s",
			empty, instances, strings.Join(objectives.Cells(reference, exact), ","), objectives.Format(worst, roundedUp))
	}
}

func (r evalReport) print(w io.Writer) error {
	fmt.Fprintf(w, "%s: means over %s\n\n", r.Data, count(r.Counted, "instance"))
	if err := printTable(w, r.weightRows()); err != nil {
		return err
	}
	fmt.Fprintln(w)
	if err := printTable(w, r.frontRows()); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w, "\n± is a 95%% confidence interval across instances. Times are for all weights, on one core.\n"+
		"Hypervolume is relative to %s.\nReference point: %s.\n", r.relativeTo, r.Reference)
	return err
}

// weightRows shows one method in full, and several by their objectives.
func (r evalReport) weightRows() [][]string {
	rows := [][]string{{"weight"}}
	for _, result := range r.Methods[0].Weights {
		rows = append(rows, []string{r.Objectives.Label(result.Code)})
	}
	column := func(title string, m validate.Measures, cell func(validate.Result) string) {
		rows[0] = append(rows[0], title)
		for i, result := range m.Weights {
			rows[i+1] = append(rows[i+1], cell(result))
		}
	}
	for i, m := range r.Methods {
		title := m.Method
		if i == 0 {
			for index, name := range r.Objectives.Names() {
				column(title+" "+name, m, func(r validate.Result) string { return figure(r.At(index)) })
			}
			title += " objective"
		}
		column(title, m, func(r validate.Result) string { return figure(r.Objective) })
		if i == 0 && m.Gap != nil {
			column(m.Method+" gap %", m, func(r validate.Result) string { return decimals(*r.Gap, 3) })
		}
	}
	return rows
}

func (r evalReport) frontRows() [][]string {
	rows := [][]string{{"method", "hypervolume", "IGD", "expected utility", "front size", "ms an instance"}}
	if r.Methods[0].Gap != nil {
		rows[0] = append(rows[0], "gap %", "worst gap %")
	}
	for _, m := range r.Methods {
		row := func(name string, interval func(validate.Estimate) *float64) []string {
			cell := func(e validate.Estimate, unit float64, places int) string {
				if half := interval(e); half != nil {
					return decimals(e.Mean*unit, places) + " ± " + decimals(*half*unit, places)
				}
				return decimals(e.Mean*unit, places)
			}
			cells := []string{
				name, cell(m.Hypervolume, 1, 4), cell(m.IGD, 1, 4), cell(m.ExpectedUtility, 1, 2), cell(m.FrontSize, 1, 1),
				cell(m.Seconds, 1000, 2),
			}
			if m.Gap != nil {
				cells = append(cells, cell(*m.Gap, 1, 3), decimals(*m.WorstGap, 3))
			}
			return cells
		}
		rows = append(rows, row(m.Method, func(e validate.Estimate) *float64 { return e.AcrossInstances }))
		if m.Runs > 1 {
			rows = append(rows, row(fmt.Sprintf("  ± across %d seeds", m.Runs), func(e validate.Estimate) *float64 { return e.AcrossRuns }))
		}
	}
	return rows
}
