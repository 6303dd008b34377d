package cli

import (
	"fmt"
	"os"
	"strconv"

	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/fault"
)

type placementFacts struct {
	Version   int    `json:"format_version"`
	Kind      string `json:"kind"`
	Instances int    `json:"instances"`
	Jobs      int    `json:"jobs"`
	Tasks     int    `json:"tasks"`
	Devices   int    `json:"fog_devices"`
	Edges     spread `json:"edges"`
	Work      spread `json:"work"`
	Speed     spread `json:"speed"`
	Cost      spread `json:"cost"`
	Latency   spread `json:"latency"`
}

func inspectPlacements(path string, asJSON bool) error {
	all, err := gen.ReadPlacements(path)
	if err != nil {
		return fault.Input(err)
	}
	f := placementFacts{Version: reportVersion, Kind: "placement dataset", Instances: len(all), Jobs: all[0].Jobs, Tasks: len(all[0].Work), Devices: len(all[0].Devices) - 1}
	for _, p := range all {
		f.Edges.add(float64(len(p.Edges)))
		for _, work := range p.Work {
			f.Work.add(work)
		}
		for _, d := range p.Devices {
			f.Speed.add(d.Speed)
			f.Cost.add(d.Cost)
			f.Latency.add(d.Latency)
		}
	}
	if asJSON {
		return printJSON(f)
	}
	return printTable(os.Stdout, [][]string{
		{"kind", f.Kind}, {"instances", strconv.Itoa(f.Instances)}, {"jobs", strconv.Itoa(f.Jobs)}, {"tasks", strconv.Itoa(f.Tasks)},
		{"devices", fmt.Sprintf("%d and the cloud", f.Devices)}, {"edges", f.Edges.String()}, {"work", f.Work.String()},
		{"speed", f.Speed.String()}, {"cost", f.Cost.String()}, {"latency", f.Latency.String()},
	})
}
