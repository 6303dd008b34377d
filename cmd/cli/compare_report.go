package cli

import (
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/validate"
)

type compareReport struct {
	Version    int                 `json:"format_version"`
	Data       string              `json:"data"`
	Instances  int                 `json:"instances"`
	Names      []string            `json:"instance_names,omitempty"` // of those that count, in the order of each row's values
	Objectives envs.ObjectiveList  `json:"objectives"`
	Weights    []string            `json:"weights"`
	Variants   map[string][]string `json:"variants"` // their runs, by name
	Front      string              `json:"reference_front"`
	Passed     []validate.Passing  `json:"reference_passed_by,omitempty"`
	validate.Study
	relativeTo string
	frontless  bool // the tables leave out the measures of a front
}

func newCompareReport(
	s *testbed, counted []string, variants []variant, front *referenceFront, study validate.Study,
) compareReport {
	r := compareReport{
		Version: reportVersion, Data: s.data, Instances: len(study.Rows[0].Values), Names: counted,
		Objectives: s.objectives(), Variants: map[string][]string{}, Front: front.source, Study: study, relativeTo: front.describe(),
		Passed: front.passed,
	}
	for _, w := range s.weights {
		r.Weights = append(r.Weights, w.Code())
	}
	for _, v := range variants {
		r.Variants[v.name] = v.sources
	}
	return r
}

func (r compareReport) print(w io.Writer, format string) error {
	better := "less"
	if r.Metric == validate.ByHypervolume {
		better = "more"
	}
	tables := []captioned{r.fronts()}
	if r.frontless {
		tables[0] = r.totals()
	}
	if len(r.Pairs) > 0 {
		tables = append(tables, captioned{labels: 2, rows: r.pairs(), caption: fmt.Sprintf(
			"A against B on each instance, by %s, of which %s is better.\n"+
				"p is from Wilcoxon's two-sided signed-rank test, with Holm's correction for %s.\n"+
				"Intervals are from a bootstrap over seeds and instances.", r.Metric, better, count(len(r.Pairs), "pair"))})
	}
	if !r.frontless {
		tables = append(tables, r.ends())
	}
	return printTables(w, format, tables)
}

// means begins the caption of the first table.
func (r compareReport) means() string {
	return fmt.Sprintf("Means over seeds and %s of %s", count(r.Instances, "instance"), filepath.Base(r.Data))
}

// fronts is the table of each method's measures.
func (r compareReport) fronts() captioned {
	var weights []string
	for _, code := range r.Weights {
		weights = append(weights, r.Objectives.Label(code))
	}
	t := captioned{labels: 1, best: map[int]order{2: mostIsBest, 3: leastIsBest, 4: leastIsBest}}
	t.caption = fmt.Sprintf("%s, at the weights %s.\nHypervolume is in %s, relative to %s.",
		r.means(), strings.Join(weights, ", "), r.Objectives.Phrase(), r.relativeTo)
	t.rows = [][]string{{
		"name", "seeds", "hypervolume", "IGD", "objective", "95% interval of " + string(r.Metric), "front size", "ms an instance",
		"method",
	}}
	for _, row := range r.Rows {
		t.rows = append(t.rows, []string{
			row.Name, strconv.Itoa(row.Seeds), decimals(row.Hypervolume, 4), decimals(row.IGD, 4), significant(row.Objective),
			r.interval(row.Interval), decimals(row.FrontSize, 1), millisecondsOf(row), row.Method,
		})
	}
	return t
}

// totals takes the place of fronts for a single objective.
func (r compareReport) totals() captioned {
	only := r.Objectives[0]
	t := captioned{labels: 1, best: map[int]order{2: leastIsBest, 3: leastIsBest}}
	t.caption = fmt.Sprintf("%s.\nThe objective is %s, in units of each instance's scale.", r.means(), only.Name)
	t.rows = [][]string{{"name", "seeds", only.Title(), "objective", "95% interval of objective", "ms an instance", "method"}}
	for _, row := range r.Rows {
		t.rows = append(t.rows, []string{
			row.Name, strconv.Itoa(row.Seeds), significant(row.Least[only.Name]), significant(row.Objective),
			r.interval(row.Interval), millisecondsOf(row), row.Method,
		})
	}
	return t
}

func millisecondsOf(row validate.Row) string {
	if row.Method == importedKind && row.Seconds == 0 {
		return "unknown"
	}
	return decimals(1000*row.Seconds, 2)
}

// ends is the table of what each method reaches in each objective alone.
func (r compareReport) ends() captioned {
	t := captioned{
		labels: 1, rows: [][]string{{"name"}}, best: map[int]order{},
		caption: "The least of each objective on a method's front, as a mean over seeds and instances.",
	}
	for i, objective := range r.Objectives {
		t.rows[0] = append(t.rows[0], objective.Title())
		t.best[1+i] = leastIsBest
	}
	for _, row := range r.Rows {
		cells := []string{row.Name}
		for _, objective := range r.Objectives {
			cells = append(cells, significant(row.Least[objective.Name]))
		}
		t.rows = append(t.rows, cells)
	}
	return t
}

// measure formats a value of the metric, or a difference of two.
func (r compareReport) measure(v float64) string {
	if r.Metric == validate.ByObjective && r.Rows[0].Objective >= 100 {
		return decimals(v, 2)
	}
	return decimals(v, 4)
}

func (r compareReport) interval(ends [2]float64) string {
	return "[" + r.measure(ends[0]) + ", " + r.measure(ends[1]) + "]"
}

func (r compareReport) pairs() [][]string {
	rows := [][]string{{"A", "B", "wins", "losses", "ties", "A - B", "95% interval", "p"}}
	for _, p := range r.Pairs {
		rows = append(rows, []string{
			p.A, p.B, strconv.Itoa(p.Wins), strconv.Itoa(p.Losses), strconv.Itoa(p.Ties), r.measure(p.Difference),
			r.interval(p.Interval), strconv.FormatFloat(p.P, 'g', 2, 64),
		})
	}
	return rows
}
