package sim

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/ppotrain/ppotrain/envs/cluster/traces"
	"github.com/ppotrain/ppotrain/internal/foreign"
	"github.com/ppotrain/ppotrain/internal/quantity"
	"github.com/ppotrain/ppotrain/internal/table"
	"github.com/ppotrain/ppotrain/internal/textfile"
)

const maxWorkloadBytes = 64 << 20

var workloadColumns = table.Input{Required: []string{"name", "time", "application", "num_replicas", "batch_size"}}

// ReadWorkload reads a CSV file with the columns name, time, application, num_replicas and batch_size, and checks
// that the cluster can run each job. The last two columns are not read for an inference job. Dates and Unix times
// count from the earliest.
func ReadWorkload(path string, set *traces.Set, config Config) (workload []Request, warnings []string, err error) {
	text, err := textfile.Read(path, maxWorkloadBytes)
	err = cmp.Or(err, config.Validate())
	if err != nil {
		return nil, nil, err
	}
	if err := refuseDurations(text); err != nil {
		return nil, nil, foreign.Explain(path, fmt.Errorf("%s: %w", path, err))
	}
	lines := map[string]int{}
	var dates []time.Time // of all the jobs, or of none
	warnings, err = workloadColumns.Each(path, text, func(row *table.Row) (err error) {
		submitted := table.Cell(row, "time", quantity.ParseMoment)
		if !submitted.Date.IsZero() {
			dates = append(dates, submitted.Date)
		}
		r := Request{Name: row.Text("name"), Submitted: submitted.Seconds, GPUs: 1, Batch: 1}
		switch line, twice := lines[r.Name]; {
		case len(workload) == MaxJobs:
			return fmt.Errorf("the workload passes the limit of %d jobs", MaxJobs)
		case r.Name == "":
			return fmt.Errorf("the job of the application %.80q has no name", row.Text("application"))
		case twice:
			return fmt.Errorf("duplicate name %.80q, which line %d also has", r.Name, line)
		case len(dates) > 0 && len(dates) != len(workload)+1:
			return fmt.Errorf("job %.80q: the column time mixes dates or Unix times with seconds from the start", r.Name)
		}
		r.Application, err = set.Application(row.Text("application"))
		if err != nil {
			return fmt.Errorf("job %.80q: %w", r.Name, err)
		}
		if !r.Application.Inference {
			r.GPUs, r.Batch = row.Int("num_replicas"), row.Int("batch_size")
		}
		lines[r.Name] = row.Line
		workload = append(workload, r)
		return config.Check(r)
	})
	if err == nil && len(workload) == 0 {
		err = fmt.Errorf("%s: there is no job under the header", path)
	}
	if err == nil && !slices.ContainsFunc(workload, isNoSerialDate) {
		warnings = append(warnings, path+": the column time may hold a spreadsheet's dates, which count days, "+
			"but was read as seconds; write dates as 2024-01-31 09:30:00")
	}
	if err != nil || dates == nil {
		return workload, warnings, err
	}
	start := slices.MinFunc(dates, time.Time.Compare)
	for i := range workload {
		workload[i].Submitted = dates[i].Sub(start).Seconds()
		if err := config.Check(workload[i]); err != nil {
			return nil, nil, fmt.Errorf("%s: line %d: %w", path, lines[workload[i].Name], err)
		}
	}
	return workload, warnings, nil
}

// durationColumn matches the keys of the columns in which traces of rigid jobs give how long each ran.
var durationColumn = regexp.MustCompile(`duration|elapsed|(run|running|wall|wallclock|exec|execution|service|` +
	`processing|training|end|finish|completion)time|^(job)?(dur|length|jct|end|finish|seconds|minutes|hours)` +
	`(in)?(s|ms|secs?|seconds|mins?|minutes|h|hrs?|hours)?$|^gpu(time|seconds|hours)$`)

// refuseDurations fails for a workload that says how long its jobs run, since the simulation would not honour that.
func refuseDurations(text []byte) error {
	isDuration := func(name string) bool { return durationColumn.MatchString(table.Key(name)) }
	isApplication := func(name string) bool { return table.Key(name) == "application" }
	t := table.Find(text, func(header []string) bool { return slices.ContainsFunc(header, isApplication) })
	if t == nil { // another simulator's trace
		t = table.Find(text, func(header []string) bool {
			return len(header) > 2 && slices.ContainsFunc(header, isDuration)
		})
	}
	if t == nil || !slices.ContainsFunc(t.Header, isDuration) {
		return nil
	}
	return fmt.Errorf("line %d: the column %.40q gives how long each job runs, but this simulator is for profiled, "+
		"elastic jobs, whose time follows from their application's traces and the GPUs that they get; it cannot "+
		"replay fixed durations. Remove the column to simulate the applications",
		t.Line, t.Header[slices.IndexFunc(t.Header, isDuration)])
}

// isNoSerialDate reports whether a submission, taken for a spreadsheet's count of days, is outside 2000 to 2049.
func isNoSerialDate(r Request) bool { return r.Submitted < 36_526 || r.Submitted >= 54_789 }
