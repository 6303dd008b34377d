package cli

import (
	"errors"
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

func (o *simulateOptions) write(r simulateReport, asJSON bool) (err error) {
	rows := [][]string{{"policy", "mean completion s", "99th percentile s", "makespan s", "GPU-hours", "restarts"}}
	picture := pictures.Allocations{GPUs: r.GPUs}
	for _, run := range r.Results {
		name := strings.TrimSpace(run.Policy + " " + run.Code)
		rows = append(rows, []string{name, decimals(run.Mean, 1), decimals(run.P99, 1), decimals(run.Makespan, 0), figure(run.GPUHours), strconv.Itoa(run.Restarts)})
		picture.Histories = append(picture.Histories, pictures.History{Scheduler: name, Result: run.result})
	}
	if asJSON {
		err = printJSON(r)
	} else {
		fmt.Printf("%s: %s on %s\n\n", r.Workload, count(r.Results[0].Jobs, "job"), count(r.GPUs, "GPU"))
		err = printTable(os.Stdout, rows)
	}
	if o.out != "" {
		err = errors.Join(err, atomicfile.Write(o.out, r.Results[0].result.WriteCSV))
	}
	if err != nil {
		return err
	}
	return o.plot.draw(picture.Write)
}
