package importer

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/document"
	"github.com/ppotrain/ppotrain/internal/quantity"
	"github.com/ppotrain/ppotrain/internal/table"
)

// maxAttempts bounds a trace's rows, of which a task may have several.
const maxAttempts = 4 * gen.MaxTasks

// unknownRun is the run of a cached task whose first trace was not found.
const unknownRun = -1

// attempt is a row of a Nextflow trace. A figure that it lacks is 0.
type attempt struct {
	line                     int
	number                   float64 // the task_id, or else the row's number
	name, process, tag, hash string
	tagFromName              bool
	status                   string
	try                      float64 // which attempt of its task it is, from 1
	action                   string  // what Nextflow did about its failure
	// run is 0 for the trace's own, and rank is the task_id there, which counts tasks in the order of their creation.
	run  int
	rank float64

	written                 writtenTimes
	local                   bool    // those are dates in an unnamed zone, and were read as UTC
	submit, start, complete float64 // in Unix seconds, with the gaps filled
	ready                   float64 // the latest time at which its inputs came
	work                    float64
	timed                   bool // it has a realtime, which leaves out the engine's delays

	declared, used gen.Resources
	accelerated    bool // it asked for a GPU or the like
}

// writtenTimes are those that a row gives.
type writtenTimes struct{ submit, start, complete, duration float64 }

// nextflowMemory is in GB. Nextflow's own units are powers of 1024, and a raw trace has bytes.
var nextflowMemory = unitSystem{bare: 1e-9, hint: "bytes, or a size such as 1.5 GB", factors: map[string]float64{
	"b": 1e-9, "kb": 1 << 10 / 1e9, "mb": 1 << 20 / 1e9, "gb": 1 << 30 / 1e9, "tb": 1 << 40 / 1e9, "pb": 1 << 50 / 1e9,
}}

func (a *attempt) succeeded() bool {
	return a.status == "COMPLETED" || a.status == "CACHED" || a.status == ""
}

func (l *traceLayout) attempts(text []byte) ([]attempt, error) {
	switch {
	case !l.has("name") && !l.has("process"):
		return nil, fmt.Errorf("line %d: a Nextflow trace needs the column name or process; add it to trace.fields",
			l.line)
	case !l.has("realtime") && !l.has("duration") && (!l.has("complete") || !l.has("start") && !l.has("submit")):
		return nil, fmt.Errorf("line %d: a Nextflow trace needs the column realtime; add it to trace.fields", l.line)
	}
	rows, err := l.asTable(text)
	if err != nil {
		return nil, err
	}
	return readAttempts(rows)
}

func readAttempts(rows *table.Table) (attempts []attempt, err error) {
	err = rows.Each(func(row *table.Row) error {
		if len(attempts) == maxAttempts {
			return fmt.Errorf("the trace passes the limit of %d rows", maxAttempts)
		}
		a, err := readAttempt(traceRow{row})
		a.number = cmp.Or(a.rank, float64(len(attempts)+1))
		attempts = append(attempts, a)
		return err
	})
	return attempts, err
}

// traceRow is a row in which "-" stands for no value.
type traceRow struct{ *table.Row }

func (r traceRow) text(column string) string {
	if !r.Has(column) || r.Text(column) == "-" {
		return ""
	}
	return strings.ReplaceAll(r.Text(column), "\u00a0", " ") // as a copy from a web page has
}

func (r traceRow) value(column string, read func(string) (float64, error)) float64 {
	if r.text(column) == "" {
		return 0
	}
	return table.Cell(r.Row, column, read)
}

func readAttempt(r traceRow) (attempt, error) {
	a := attempt{
		line:   r.Line,
		rank:   r.value("task_id", quantity.Float),
		name:   r.text("name"),
		hash:   r.text("hash"),
		status: strings.ToUpper(r.text("status")),
		try:    r.value("attempt", quantity.Float),
		action: strings.ToUpper(r.text("error_action")),
		written: writtenTimes{
			submit:   r.value("submit", traceMoment),
			start:    r.value("start", traceMoment),
			complete: r.value("complete", traceMoment),
			duration: r.value("duration", traceSeconds),
		},
		local:    strings.Contains(r.text("submit")+r.text("start")+r.text("complete"), ":"),
		work:     r.value("realtime", traceSeconds),
		timed:    r.text("realtime") != "",
		declared: gen.Resources{Cores: r.value("cpus", quantity.Float), Memory: r.value("memory", traceMemory)},
		used: gen.Resources{
			Cores:  max(r.value("%cpu", tracePercent), 0),
			Memory: max(r.value("peak_rss", traceMemory), r.value("rss", traceMemory), 0),
		},
	}
	a.accelerated = strings.Trim(r.text("accelerator"), "0.") != ""
	if a.status == "CACHED" {
		a.run = unknownRun
	}
	process, tag, _ := strings.Cut(a.name, " (")
	a.process = cmp.Or(r.text("process"), process)
	a.tag = r.text("tag")
	if r.Text("tag") == "" {
		a.tag = strings.TrimSuffix(tag, ")")
		a.tagFromName = true
	}
	a.name = cmp.Or(a.name, a.process+" ("+a.tag+")")
	if a.tag == "null" { // the tag's expression had no value
		a.tag = ""
	}
	if exit := quantity.Label(r.text("exit")); a.status == "" && r.Text("exit") != "" && exit != "0" {
		a.status = "FAILED"
	}
	switch {
	case a.process == "":
		return a, errors.New("the task has neither a name nor a process")
	case !a.succeeded() && !slices.Contains([]string{"FAILED", "ABORTED", "NEW", "SUBMITTED", "RUNNING"}, a.status):
		return a, fmt.Errorf("column status: %.40q is not one of Nextflow's, such as COMPLETED", r.Text("status"))
	case !a.fillTimes() && a.succeeded():
		return a, fmt.Errorf("task %.80q has neither a realtime nor a duration", a.name)
	}
	return a, nil
}

// fillTimes works out the times that a trace's columns leave out, and reports whether the task's work is known.
func (a *attempt) fillTimes() bool {
	a.submit = a.written.submit
	a.start = a.written.start
	a.complete = a.written.complete
	duration := a.written.duration
	if a.submit == 0 && a.complete != 0 && duration != 0 {
		a.submit = a.complete - duration
	}
	if a.complete == 0 && a.submit != 0 && duration != 0 {
		a.complete = a.submit + duration
	}
	began := cmp.Or(a.start, a.submit)
	ran := began != 0 && a.complete != 0
	if !a.timed {
		a.work = duration
		if ran {
			a.work = a.complete - began
		}
	}
	if a.complete == 0 && began != 0 {
		a.complete = began + a.work
	}
	if a.start == 0 && a.complete != 0 {
		a.start = a.complete - a.work
	}
	a.submit = cmp.Or(a.submit, a.start)
	return a.timed || ran || duration != 0
}

// shift moves an attempt's known times.
func (a *attempt) shift(seconds float64) {
	for _, moment := range []*float64{&a.submit, &a.start, &a.complete} {
		if *moment != 0 {
			*moment += seconds
		}
	}
}

var (
	// roundedMoment matches what a spreadsheet leaves of a time: 1.66957E+12, its count of days, or 52:31.7.
	roundedMoment = regexp.MustCompile(`^(\d[.,]\d{1,5}E\+12|\d{5}[.,]\d*[1-9]\d*|\d+:[\d:.,]+)$`)
	withSeconds   = regexp.MustCompile(`\d:\d\d:\d\d`)

	errRounded = errors.New("has been rounded by a spreadsheet; use the trace as Nextflow wrote it")
)

// traceMoment reads a date or Unix time. The dependencies rest on it, so it must have its day and its seconds.
func traceMoment(text string) (float64, error) {
	if roundedMoment.MatchString(text) {
		return 0, errRounded
	}
	moment, err := quantity.ParseMoment(text)
	if err != nil {
		var date quantity.Date
		date, err = quantity.ParseDate(text, quantity.UnknownOrder)
		moment.Date = date.Time
	}
	switch {
	case errors.Is(err, quantity.ErrNoDate):
		return 0, errors.New("is not a date such as 2024-01-31 09:30:00.250, or milliseconds since 1970")
	case err != nil:
		return 0, err
	case moment.Date.IsZero():
		return moment.Seconds / 1000, nil
	case strings.ContainsAny(text, "-/: ") && !withSeconds.MatchString(text):
		return 0, errRounded
	}
	return float64(moment.Date.UnixMilli()) / 1000, nil
}

// traceSeconds reads a length of time, which in a raw trace is milliseconds.
func traceSeconds(text string) (float64, error) {
	if err := checkRaw(text); err != nil {
		return 0, err
	}
	if milliseconds, err := quantity.Float(text); err == nil {
		return milliseconds / 1000, nil
	}
	return quantity.Seconds(text)
}

// checkRaw refuses a number such as 2.000. A raw trace has whole milliseconds and bytes, so that may well be 2000.
func checkRaw(text string) error {
	if _, err := quantity.Whole[int64](text); quantity.IsAmbiguous(err) {
		return err
	}
	return nil
}

func traceMemory(text string) (float64, error) {
	if err := checkRaw(text); err != nil {
		return 0, err
	}
	size, err := nextflowMemory.read(&document.Node{Kind: document.Scalar, Text: text}, "")
	if err != nil {
		return 0, errors.New("is not " + nextflowMemory.hint)
	}
	return size, nil
}

func tracePercent(text string) (float64, error) {
	percent, err := quantity.Float(strings.TrimSuffix(text, "%"))
	return percent / 100, err
}
