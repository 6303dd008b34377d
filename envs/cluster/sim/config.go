package sim

import (
	"errors"
	"flag"
	"fmt"
	"strings"

	"github.com/ppotrain/ppotrain/envs/cluster/traces"
	"github.com/ppotrain/ppotrain/internal/setting"
)

// Config describes the cluster.
type Config struct {
	// Nodes is the number of machines, which are all alike, and GPUsPerNode is from 1 to 9.
	Nodes, GPUsPerNode int
	// MeasuredDelays makes a job wait as long as its application's limits say, in place of [traces.UniformDelay].
	MeasuredDelays bool
	// Elastic says that the scheduler chooses each job's GPUs, so the number that a job asks for need not fit.
	// [Run] ignores it for a scheduler that [KeepsRequests].
	Elastic bool
}

// DefaultConfig returns 16 nodes of 4 GPUs, with uniform delays.
func DefaultConfig() Config { return Config{Nodes: 16, GPUsPerNode: 4} }

// GPUs returns the cluster's size.
func (c *Config) GPUs() int { return c.Nodes * c.GPUsPerNode }

// Flags declares a flag for each field.
func (c *Config) Flags(flags *flag.FlagSet) {
	flags.Var(setting.Value(&c.Nodes), "nodes", "`N` nodes in the cluster")
	flags.Var(setting.Value(&c.GPUsPerNode), "gpus-per-node", "`N` GPUs in each node")
	flags.Var((*delays)(&c.MeasuredDelays), "delays", "`KIND` of start-up delays: uniform, which is 30 s, or measured")
}

// Validate names each field that is out of range by its flag.
func (c *Config) Validate() error {
	return errors.Join(setting.Within("nodes", c.Nodes, 1, 100_000), setting.Within("gpus-per-node", c.GPUsPerNode, 1, 9))
}

// Check reports whether the cluster can run a request as it stands.
func (c *Config) Check(r Request) (err error) {
	switch {
	case r.Application == nil:
		err = errors.New("it has no application")
	case !(r.Submitted >= 0 && r.Submitted <= maxSeconds):
		err = fmt.Errorf("its time is %v; it must be from 0 to %d seconds after the start", r.Submitted, maxSeconds)
	case c.Elastic && r.GPUs >= 1 && runsOnOneGPU(r):
	case r.GPUs > c.GPUs():
		err = fmt.Errorf("it asks for %d GPUs, but the cluster has %d; raise --nodes, or use only schedulers that "+
			"choose the number, such as optimus", r.GPUs, c.GPUs())
	case r.GPUs < 1:
		err = fmt.Errorf("it asks for %d GPUs; it needs at least 1", r.GPUs)
	default:
		_, err = r.Application.Pace(traces.Packed(r.GPUs, c.GPUsPerNode), r.Batch)
	}
	if err != nil {
		return fmt.Errorf("job %.80q: %w", r.Name, err)
	}
	return nil
}

func runsOnOneGPU(r Request) bool {
	_, err := r.Application.Pace(traces.Placement{1}, r.Batch)
	return err == nil
}

type delays bool

func (d *delays) String() string {
	if d != nil && *d {
		return "measured"
	}
	return "uniform"
}

func (d *delays) Set(text string) error {
	kind := strings.ToLower(strings.TrimSpace(text))
	if kind != "uniform" && kind != "measured" {
		return errors.New("expected uniform or measured")
	}
	*d = kind == "measured"
	return nil
}
