package importer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/table"
)

// executionReport is what nextflow -with-report writes: a page whose script holds a raw trace with every column.
type executionReport struct {
	// attempts is nil if the run had more tasks than report.maxTasks. There is then only the summary.
	attempts []attempt
	summary  []processSummary
	failed   bool // the run ended on an error
}

// processSummary covers all the processes of one short name. A usage is a percentage of the request.
type processSummary struct {
	Process                      string
	CPU, CPUUsage, Mem, MemUsage struct {
		Max      float64
		MaxLabel string // the task that had it
	}
}

var (
	reportData = regexp.MustCompile(`^window\.data\s*=\s*(\{\s*"trace"\s*:)`)
	// The script's strings are JSON but for one escape.
	scriptEscapes = strings.NewReplacer(`\\`, `\\`, `\'`, `'`)
	reportColumns = strings.Fields(`task_id hash process tag name status exit attempt error_action submit start complete
		duration realtime cpus memory accelerator %cpu peak_rss rss`)
)

// reportPayload returns the text from a report's data on, or nil if the text is no report.
func reportPayload(text []byte) []byte {
	for {
		at := bytes.Index(text, []byte("window.data"))
		if at < 0 {
			return nil
		}
		if match := reportData.FindSubmatchIndex(text[at:]); match != nil {
			return text[at+match[2]:]
		}
		text = text[at+1:]
	}
}

func parseReport(text []byte) (*executionReport, error) {
	payload := reportPayload(text)
	if payload == nil {
		return nil, errors.New("this is not Nextflow's execution report")
	}
	var data struct {
		Trace   []map[string]string
		Summary optional[[]processSummary]
	}
	if err := json.NewDecoder(strings.NewReader(scriptEscapes.Replace(string(payload)))).Decode(&data); err != nil {
		return nil, fmt.Errorf("the report's tasks are cut short or damaged: %w", err)
	}
	report := &executionReport{summary: data.Summary.value}
	report.failed = bytes.Contains(text[:len(text)-len(payload)], []byte("execution completed unsuccessfully"))
	rows := [][]string{reportColumns}
	for _, record := range data.Trace {
		row := make([]string, len(reportColumns))
		for i, column := range reportColumns {
			row[i] = record[column]
		}
		rows = append(rows, row)
	}
	var err error
	report.attempts, err = readAttempts(table.Find(table.Encode(rows), func([]string) bool { return true }))
	if err != nil {
		return nil, fmt.Errorf("in the report's table of tasks, %w", err)
	}
	for i := range report.attempts {
		report.attempts[i].line = 0
	}
	return report, nil
}

func loadReport(path string) (*executionReport, error) {
	text, err := readInputText(path, maxWorkflowFileBytes)
	if err != nil {
		return nil, err
	}
	report, err := parseReport(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return report, nil
}

// readReport reads a run from its report alone.
func (d *draft) readReport(text []byte, path, dagPath string) error {
	d.engine = Nextflow
	report, err := parseReport(text)
	if err != nil {
		return err
	}
	if report.attempts == nil {
		return errors.New("the report lists no task, as when a run has more than report.maxTasks; give the trace")
	}
	d.warnOfFailure(report)
	return d.addAttempts(report.attempts, path, dagPath)
}

func (d *draft) warnOfFailure(report *executionReport) {
	if report.failed {
		d.warnf("the run ended on an error, so the pipeline may be larger")
	}
}

// consultReports adds what a trace's columns leave out, from the reports beside it. A run that was killed wrote none,
// but that of its resumption lists the same tasks.
func (d *draft) consultReports(attempts []attempt, trace string) {
	found := make([]*attempt, len(attempts))
	for _, path := range runFilesBeside(trace, namedReport) {
		own := stampOf(path) == stampOf(trace)
		report, err := loadReport(path)
		if err != nil {
			if own && strings.HasPrefix(filepath.Base(path), "execution_report") {
				d.warnf("could not use the report: %v", err)
			}
			continue
		}
		if report.attempts == nil && own && report.summarise(attempts) {
			d.warnOfFailure(report)
			d.notef("%s lists no tasks, so each process's declared requests are worked out from its summary",
				filepath.Base(path))
			return
		}
		if report.match(attempts, found) {
			d.notef("took the declared requests from %s", filepath.Base(path))
			if own {
				d.warnOfFailure(report)
			}
		}
		if !slices.Contains(found, nil) {
			break
		}
	}
	// Times are taken for all the attempts or for none, since the report's are on another clock.
	exact := !slices.Contains(found, nil)
	for i, full := range found {
		if full != nil {
			attempts[i].fillFrom(full, exact)
		}
	}
}

// match finds attempts among the report's, and reports whether any was new. An attempt is known by its hash; without
// that column, by its task_id and a like runtime.
func (r *executionReport) match(attempts []attempt, found []*attempt) (matched bool) {
	type key struct {
		name, hash string
		number     float64
	}
	index := map[key]*attempt{}
	for i := range r.attempts {
		a := &r.attempts[i]
		index[key{name: a.name, hash: a.hash}] = a
		index[key{name: a.name, number: a.number}] = a
	}
	for i, a := range attempts {
		full := index[key{name: a.name, hash: a.hash}]
		if a.hash == "" {
			full = index[key{name: a.name, number: a.number}]
		}
		if found[i] == nil && full != nil && (a.hash != "" || !a.timed || math.Abs(full.work-a.work) <= submitSlack) {
			found[i] = full
			matched = true
		}
	}
	return matched
}

// fillFrom takes from a report's row what the trace's lacks. What the trace has stands, since users edit it.
func (a *attempt) fillFrom(full *attempt, times bool) {
	a.declared.Cores = cmp.Or(a.declared.Cores, full.declared.Cores)
	a.declared.Memory = cmp.Or(a.declared.Memory, full.declared.Memory)
	a.used.Cores = cmp.Or(a.used.Cores, full.used.Cores)
	a.used.Memory = cmp.Or(a.used.Memory, full.used.Memory)
	a.accelerated = a.accelerated || full.accelerated
	a.try = cmp.Or(a.try, full.try)
	a.action = cmp.Or(a.action, full.action)
	if a.tagFromName {
		a.tag, a.tagFromName = full.tag, false
	}
	if !a.timed && full.timed {
		a.work, a.timed = full.work, true
	}
	if times {
		a.written, a.local = full.written, false
		a.fillTimes()
	}
}

// summarise works out each process's request from the task that used most, and reports whether it found any.
func (r *executionReport) summarise(attempts []attempt) (found bool) {
	names := map[string]bool{}
	for _, a := range attempts {
		names[a.name] = true
	}
	requests := map[string]gen.Resources{}
	for _, s := range r.summary {
		if names[s.CPU.MaxLabel] || names[s.Mem.MaxLabel] {
			requests[shortName(s.Process)] = s.request()
		}
	}
	for i := range attempts {
		a := &attempts[i]
		request := requests[shortName(a.process)]
		a.declared.Cores = cmp.Or(a.declared.Cores, request.Cores)
		a.declared.Memory = cmp.Or(a.declared.Memory, request.Memory)
	}
	return len(requests) > 0
}

// request divides a use by its share of the request, where both are one task's and the share's two decimals suffice.
func (s processSummary) request() (request gen.Resources) {
	const leastShare, rounding = 0.1, 0.005
	if s.CPUUsage.Max >= leastShare && s.CPU.MaxLabel == s.CPUUsage.MaxLabel {
		request.Cores = math.Round(s.CPU.Max / s.CPUUsage.Max)
	}
	if s.MemUsage.Max >= leastShare && s.Mem.MaxLabel == s.MemUsage.MaxLabel {
		gibibytes := s.Mem.Max / s.MemUsage.Max * 100 / (1 << 30)
		if whole := math.Round(gibibytes); math.Abs(whole/gibibytes-1) <= rounding/s.MemUsage.Max {
			gibibytes = whole
		}
		request.Memory = gibibytes * (1 << 30) / 1e9
	}
	return request
}
