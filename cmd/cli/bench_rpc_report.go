package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/coordinate"
	"github.com/ppotrain/ppotrain/cmd/cli/internal/pictures"
	"github.com/ppotrain/ppotrain/internal/atomicfile"
)

// rpcReport has its first point at the top level too.
type rpcReport struct {
	Version int `json:"format_version"`
	coordinate.Report
	Varied string     `json:"varied,omitempty"`
	Points []rpcPoint `json:"points"`
}

type rpcPoint struct {
	Value int `json:"value,omitempty"`
	coordinate.Report

	options rpcOptions
	given   map[string]string
}

func (p *rpcPoint) mode() string {
	if p.Batched {
		return "batched"
	}
	return "unbatched"
}

func (r *rpcReport) write(o *rpcOptions) (err error) {
	if o.out != "" {
		err = atomicfile.WriteJSON(o.out, r)
	}
	return errors.Join(err, o.plot.draw(r.picture().Write))
}

func (r *rpcReport) print(asJSON bool) error {
	if asJSON {
		return printJSON(r)
	}
	for i, p := range r.Points {
		if i > 0 {
			fmt.Println()
		}
		if err := p.print(r.Varied); err != nil {
			return err
		}
	}
	return nil
}

func (p *rpcPoint) print(varied string) error {
	if varied != "" && varied != "observers" {
		fmt.Printf("%s %d, ", varied, p.Value)
	}
	fmt.Printf("%s, %s: %d steps, %s\n", count(p.Observers, "observer"), p.mode(), p.Steps, count(int(p.Errors), "error"))
	row := func(name string, v coordinate.Percentiles, places int) []string {
		return []string{name, decimals(v.P50, places), decimals(v.P75, places), decimals(v.P90, places), decimals(v.P95, places)}
	}
	err := printTable(os.Stdout, [][]string{
		{"", "p50", "p75", "p90", "p95"},
		row("agent latency, ms a step", p.AgentLatency, 3), row("observer latency, ms a step", p.ObserverLatency, 3),
		row("agent throughput, steps a second", p.AgentThroughput, 0), row("observer throughput, steps a second", p.ObserverThroughput, 0),
	})
	if quarter := len(p.Memory) / 4; quarter > 0 {
		fmt.Print("the agent's peak memory in each quarter of the time, in MB:")
		for i := range 4 {
			fmt.Printf(" %.0f", slices.Max(p.Memory[i*len(p.Memory)/4:(i+1)*len(p.Memory)/4]))
		}
		fmt.Println()
	}
	return err
}

func (r *rpcReport) picture() *pictures.Timings {
	picture := &pictures.Timings{Varied: r.Varied}
	for _, p := range r.Points {
		picture.Points = append(picture.Points, pictures.Timing{
			Series: p.mode(), Value: p.Value, Median: p.ObserverLatency.P50, Tail: p.ObserverLatency.P95, Throughput: p.AgentThroughput.P50,
		})
	}
	return picture
}
