package sim

import (
	"cmp"
	"fmt"

	"github.com/ppotrain/ppotrain/envs/cluster/traces"
	"github.com/ppotrain/ppotrain/internal/table"
	"github.com/ppotrain/ppotrain/internal/textfile"
)

const maxWorkloadBytes = 64 << 20

// ReadWorkload reads a CSV file with the columns name, time, application, num_replicas and batch_size, and checks
// that the cluster can run each job. The last two columns are not read for an inference job.
func ReadWorkload(path string, set *traces.Set, config Config) (workload []Request, err error) {
	text, err := textfile.Read(path, maxWorkloadBytes)
	if err = cmp.Or(err, config.Validate()); err != nil {
		return nil, err
	}
	lines := map[string]int{}
	columns := []string{"name", "time", "application", "num_replicas", "batch_size"}
	err = table.Each(path, text, columns, func(row *table.Row) (err error) {
		r := Request{Name: row.Text("name"), Submitted: row.Float("time"), GPUs: 1, Batch: 1}
		switch line, twice := lines[r.Name]; {
		case len(workload) == MaxJobs:
			return fmt.Errorf("the workload passes the limit of %d jobs", MaxJobs)
		case r.Name == "":
			return fmt.Errorf("the job of the application %.80q has no name", row.Text("application"))
		case twice:
			return fmt.Errorf("duplicate name %.80q, which line %d also has", r.Name, line)
		}
		if r.Application, err = set.Application(row.Text("application")); err != nil {
			return fmt.Errorf("job %.80q: %w", r.Name, err)
		}
		if !r.Application.Inference {
			r.GPUs, r.Batch = row.Int("num_replicas"), row.Int("batch_size")
		}
		lines[r.Name], workload = row.Line, append(workload, r)
		return config.Check(r)
	})
	if err == nil && len(workload) == 0 {
		err = fmt.Errorf("%s: there is no job under the header", path)
	}
	return workload, err
}
