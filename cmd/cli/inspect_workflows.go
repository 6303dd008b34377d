package cli

import (
	"os"
	"strconv"

	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/fault"
)

type workflowFacts struct {
	Version   int    `json:"format_version"`
	Kind      string `json:"kind"`
	Instances int    `json:"instances"`
	Tables    int    `json:"tables"`
	Tasks     spread `json:"tasks"`
	Edges     spread `json:"edges"`
	Devices   spread `json:"devices"`
	Work      spread `json:"work"`
	Bytes     spread `json:"bytes"`
	Speed     spread `json:"speed"`
	Price     spread `json:"price_per_hour"`
}

func inspectWorkflows(path string, asJSON bool) error {
	all, err := gen.ReadWorkflows(path)
	if err != nil {
		return fault.Input(err)
	}
	f := workflowFacts{Version: reportVersion, Kind: "workflow dataset", Instances: len(all)}
	for _, w := range all {
		if w.Durations != nil {
			f.Tables++
		}
		f.Tasks.add(float64(len(w.Tasks)))
		f.Edges.add(float64(len(w.Dependencies)))
		f.Devices.add(float64(len(w.Devices)))
		for _, t := range w.Tasks {
			f.Work.add(t.Work)
		}
		for _, d := range w.Dependencies {
			f.Bytes.add(d.Bytes)
		}
		for _, d := range w.Devices {
			f.Speed.add(d.Speed)
			f.Price.add(d.Price)
		}
	}
	if asJSON {
		return printJSON(f)
	}
	return printTable(os.Stdout, [][]string{
		{"kind", f.Kind}, {"instances", strconv.Itoa(f.Instances)}, {"with a table", strconv.Itoa(f.Tables)},
		{"tasks", f.Tasks.String()}, {"edges", f.Edges.String()}, {"devices", f.Devices.String()}, {"work", f.Work.String()},
		{"bytes", f.Bytes.String()}, {"speed", f.Speed.String()}, {"price per hour", f.Price.String()},
	})
}
