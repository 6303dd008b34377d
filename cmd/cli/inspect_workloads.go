package cli

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"

	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/fault"
)

type workloadFacts struct {
	Version      int            `json:"format_version"`
	Kind         string         `json:"kind"`
	Instances    int            `json:"instances"`
	Jobs         spread         `json:"jobs"`
	Submitted    spread         `json:"submitted"`
	GPUs         spread         `json:"gpus"`
	Applications map[string]int `json:"applications"`
}

func inspectWorkloads(path string, asJSON bool) error {
	all, err := gen.ReadWorkloads(path)
	if err != nil {
		return fault.Input(err)
	}
	f := workloadFacts{Version: reportVersion, Kind: "cluster dataset", Instances: len(all), Applications: map[string]int{}}
	for _, workload := range all {
		f.Jobs.add(float64(len(workload)))
		for _, j := range workload {
			f.Submitted.add(j.Submitted)
			f.GPUs.add(float64(j.GPUs))
			f.Applications[j.Application]++
		}
	}
	if asJSON {
		return printJSON(f)
	}
	rows := [][]string{
		{"kind", f.Kind}, {"instances", strconv.Itoa(f.Instances)}, {"jobs", f.Jobs.String()}, {"submitted", f.Submitted.String()}, {"GPUs", f.GPUs.String()},
	}
	for _, name := range slices.Sorted(maps.Keys(f.Applications)) {
		rows = append(rows, []string{fmt.Sprintf("%q", name), count(f.Applications[name], "job")})
	}
	return printTable(os.Stdout, rows)
}
