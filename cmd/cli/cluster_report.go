package cli

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/pictures"
	"github.com/ppotrain/ppotrain/envs/cluster/sim"
	"github.com/ppotrain/ppotrain/internal/atomicfile"
)

type simulateReport struct {
	Version   int         `json:"format_version"`
	Workload  string      `json:"workload"`
	Synthetic bool        `json:"synthetic"`
	GPUs      int         `json:"gpus"`
	Results   []simulated `json:"results"`
}

type simulated struct {
	Policy string `json:"policy"`
	Code   string `json:"code,omitempty"`
	sim.Summary
	result *sim.Result
}

func (s *simulated) name() string { return strings.TrimSpace(s.Policy + " " + s.Code) }

func (o *simulateOptions) write(r simulateReport) error {
	if o.out != "" {
		if err := atomicfile.Write(o.out, r.Results[0].result.WriteCSV); err != nil {
			return err
		}
	}
	picture := pictures.Allocations{GPUs: r.GPUs}
	for _, run := range r.Results {
		picture.Histories = append(picture.Histories, pictures.History{Scheduler: run.name(), Result: run.result})
	}
	return o.plot.draw(picture.Write)
}

func (r simulateReport) print(asJSON bool) error {
	if asJSON {
		return printJSON(r)
	}
	rows := [][]string{{"policy", "mean completion s", "99th percentile s", "makespan s", "GPU-hours", "restarts"}}
	for _, run := range r.Results {
		rows = append(rows, []string{
			run.name(), decimals(run.Mean, 1), decimals(run.P99, 1), decimals(run.Makespan, 0), figure(run.GPUHours),
			strconv.Itoa(run.Restarts),
		})
	}
	fmt.Printf("%s: %s on %s\n\n", r.Workload, count(r.Results[0].Jobs, "job"), count(r.GPUs, "GPU"))
	return printTable(os.Stdout, rows)
}
