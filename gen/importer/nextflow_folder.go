package importer

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/gen"
)

// maxRunFiles bounds the files of each kind that are opened in a folder of many runs. They are the latest.
const maxRunFiles = 50

var (
	traceName  = regexp.MustCompile(`(?i)^(.*[^a-z])?trace([^a-z].*)?\.(txt|tsv|csv)$`)
	reportName = regexp.MustCompile(`(?i)^(execution_|nextflow[_.-])?report([^a-z].*)?\.html$`)
	// namedReport also matches other tools' reports, so it serves only where a file's content is checked.
	namedReport = regexp.MustCompile(`(?i)report.*\.html$`)
	dagName     = regexp.MustCompile(`(?i)^(.*[^a-z])?(dag|flowchart)([^a-z].*)?\.(dot|gv|gexf|svg|mmd|html|png|pdf)$`)
	nonDigits   = regexp.MustCompile(`\D`)

	// dagFormats lists the exact drawings first, and last the pictures, which cannot be read.
	dagFormats = []string{".dot", ".gv", ".gexf", ".svg", ".mmd", ".html", ".png", ".pdf"}
)

// stampOf returns the digits of a file's name, which the files of one run share.
func stampOf(path string) string { return nonDigits.ReplaceAllString(filepath.Base(path), "") }

// runFiles lists a folder's files of one kind, the latest stamp first.
func runFiles(dir string, kind *regexp.Regexp) (paths []string) {
	entries, _ := os.ReadDir(dir) // a pipe has no folder
	for _, entry := range entries {
		if !entry.IsDir() && kind.MatchString(entry.Name()) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	slices.SortStableFunc(paths, func(a, b string) int { return cmp.Compare(stampOf(b), stampOf(a)) })
	return paths
}

// runFilesBeside lists the files of one kind in another's folder, beginning with those that have its stamp.
func runFilesBeside(path string, kind *regexp.Regexp) []string {
	var own, others []string
	for _, found := range runFiles(filepath.Dir(path), kind) {
		if stampOf(found) == stampOf(path) {
			own = append(own, found)
		} else {
			others = append(others, found)
		}
	}
	all := slices.Concat(own, others)
	return all[:min(len(all), maxRunFiles)]
}

// dagBeside finds the DAG in a trace's folder. Of several runs' it takes the one with the trace's stamp, or any if
// they are all the same.
func dagBeside(trace string) (string, error) {
	const redraw = "nextflow run -preview -with-dag dag.dot draws one without running any task"
	all := runFilesBeside(trace, dagName)
	if all == nil {
		return "", errors.New("a Nextflow trace has no dependencies; name its DAG with --dag, or keep it beside the " +
			"trace. " + redraw)
	}
	format := func(path string) int { return slices.Index(dagFormats, strings.ToLower(filepath.Ext(path))) }
	isPicture := func(path string) bool { return format(path) >= slices.Index(dagFormats, ".png") }
	readable := slices.DeleteFunc(slices.Clone(all), isPicture)
	if len(readable) == 0 {
		return "", fmt.Errorf("its DAG %s is a picture, which cannot be read; %s", all[0], redraw)
	}
	if stampOf(readable[0]) == stampOf(trace) {
		readable = slices.DeleteFunc(readable, func(path string) bool { return stampOf(path) != stampOf(trace) })
	}
	best := slices.MinFunc(readable, func(a, b string) int { return cmp.Compare(format(a), format(b)) })
	stem := func(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) }
	if slices.ContainsFunc(readable, func(path string) bool { return stem(path) != stem(best) && differ(path, best) }) {
		for i, path := range readable {
			readable[i] = filepath.Base(path)
		}
		return "", fmt.Errorf("the trace's DAG could be any of %s; name it with --dag", gen.QuotedNames(readable, ", "))
	}
	return best, nil
}

func differ(a, b string) bool {
	first, firstErr := readInputText(a, maxDrawingBytes)
	second, secondErr := readInputText(b, maxDrawingBytes)
	return firstErr != nil || secondErr != nil || !bytes.Equal(first, second)
}

// loadAttempts reads a trace or a report by itself.
func loadAttempts(path string) ([]attempt, error) {
	if reportName.MatchString(filepath.Base(path)) {
		report, err := loadReport(path)
		if err != nil {
			return nil, err
		}
		return report.attempts, nil
	}
	text, err := readInputText(path, maxWorkflowFileBytes)
	if err != nil {
		return nil, err
	}
	layout := findTrace(text, true)
	if layout == nil {
		return nil, fmt.Errorf("%s: found no header of a Nextflow trace", path)
	}
	attempts, err := layout.attempts(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return attempts, nil
}

// traceCachedTasks finds the earlier run of each cached task among the traces beside its own. A cached task has that
// run's times but this run's task_id, and only the two of one run say when it was ready.
func traceCachedTasks(attempts []attempt, path string) {
	type key struct{ name, hash string }
	cached := map[key]*attempt{}
	for i := range attempts {
		if a := &attempts[i]; a.run == unknownRun && a.hash != "" {
			cached[key{a.name, a.hash}] = a
		}
	}
	for run, other := range runFilesBeside(path, traceName) {
		if len(cached) == 0 {
			return
		}
		earlier, _ := loadAttempts(other) // it is not this run's, so it need not be whole
		for _, a := range earlier {
			if again := cached[key{a.name, a.hash}]; again != nil && a.status == "COMPLETED" {
				again.run = run + 1
				again.rank = a.rank
				delete(cached, key{a.name, a.hash})
			}
		}
	}
}

// nextflowRuns lists the traces, or else the reports, in a folder or in the pipeline_info under it, the latest first.
func nextflowRuns(dir string) []string {
	for _, inner := range []string{"", "pipeline_info", filepath.Join("results", "pipeline_info")} {
		for _, kind := range []*regexp.Regexp{traceName, reportName} {
			if runs := runFiles(filepath.Join(dir, inner), kind); runs != nil {
				return runs
			}
		}
	}
	return nil
}

// loadNextflowFolder reads the latest of a folder's runs that reached its end, or else the one that came furthest. A resumed
// run lists its cached tasks, so it holds the whole pipeline.
func loadNextflowFolder(dir string, options Options) (*Input, error) {
	runs := nextflowRuns(dir)
	if runs == nil {
		return nil, fmt.Errorf("%s is a directory with no run of Snakemake or Nextflow; give a file", dir)
	}
	if len(runs) == 1 {
		return Load(runs[0], options)
	}
	reports := map[string]string{} // by stamp
	for _, report := range runFiles(filepath.Dir(runs[0]), reportName) {
		if slices.ContainsFunc(runs, func(run string) bool { return stampOf(run) == stampOf(report) }) {
			reports[stampOf(report)] = report
		}
	}
	chosen, most, finished := "", 0, false
	var firstErr error
	for _, path := range runs[:min(len(runs), maxRunFiles)] {
		attempts, err := loadAttempts(path)
		firstErr = cmp.Or(firstErr, err)
		done := countFunc(attempts, func(a attempt) bool { return a.succeeded() })
		finished = done > 0 && reachedItsEnd(path, attempts, reports)
		if finished || done > most {
			chosen, most = path, done
		}
		if finished {
			break
		}
	}
	if chosen == "" {
		return nil, cmp.Or(firstErr, fmt.Errorf("%s: no run of Nextflow completed a task", dir))
	}
	input, err := Load(chosen, options)
	if err != nil {
		return nil, err
	}
	if firstErr != nil {
		input.Warnings = append(input.Warnings, "passed over "+firstErr.Error())
	}
	if !finished {
		input.Warnings = append(input.Warnings, chosen+": no run in the folder reached its end; this came furthest")
	} else {
		input.Notes = slices.Insert(input.Notes, 0, fmt.Sprintf(
			"%s: this is the last of the folder's %d runs to reach its end; for another, name its trace", chosen, len(runs)))
	}
	return input, nil
}

// reachedItsEnd goes by the run's report. Nextflow writes that last, so a run that lacks one, where others have
// theirs, was killed or is still under way.
func reachedItsEnd(path string, attempts []attempt, reports map[string]string) bool {
	if len(reports) == 0 {
		return !slices.ContainsFunc(attempts, func(a attempt) bool { return a.status == "ABORTED" })
	}
	own, found := reports[stampOf(path)]
	if !found {
		return false
	}
	report, err := loadReport(own)
	return err == nil && !report.failed
}
