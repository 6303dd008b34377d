package cluster

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/cluster/sim"
	"github.com/ppotrain/ppotrain/envs/cluster/traces"
	"github.com/ppotrain/ppotrain/internal/setting"
)

// Name is the environment's name in the registry.
const Name = "cluster"

func init() {
	envs.Register(Name, func() envs.Settings { return DefaultSettings() },
		"traces", "applications", "nodes", "gpus-per-node", "delays")
}

// Settings configure the problem.
type Settings struct {
	// Traces and Applications are the arguments of [traces.Read]. With no Traces, the set is the synthetic one.
	Traces, Applications string
	// Cluster is the same for every workload.
	Cluster sim.Config
	// Workloads names files, between commas, whose jobs are resampled. With none, jobs are made up from the traces.
	Workloads string
	// Jobs and Load are ranges, of one or two values. The load is the GPU time that arriving jobs need at least,
	// over the cluster's.
	Jobs []int
	Load []float64
	// Horizon is the simulated seconds over which a reward's worth falls to 1/e, or 0 to discount only by steps.
	Horizon float64
}

// DefaultSettings returns made-up workloads of synthetic applications, on 16 nodes of 4 GPUs.
func DefaultSettings() *Settings {
	return &Settings{Cluster: sim.DefaultConfig(), Jobs: []int{40, 120}, Load: []float64{0.5, 2}, Horizon: 300}
}

// Flags implements [envs.Settings].
func (s *Settings) Flags(flags *flag.FlagSet) {
	flags.StringVar(&s.Traces, "traces", s.Traces, "`FOLDER` of measured traces (default: a synthetic set)")
	flags.StringVar(&s.Applications, "applications", s.Applications, "CSV or YAML `FILE` that overrides the applications' limits and delays")
	s.Cluster.Flags(flags)
	flags.StringVar(&s.Workloads, "workloads", s.Workloads, "CSV `FILES`, between commas, whose jobs are resampled (default: jobs are made up)")
	flags.Var(setting.List(&s.Jobs), "jobs", "a workload has `LOW,HIGH` jobs")
	flags.Var(setting.List(&s.Load), "load", "arriving jobs need `LOW,HIGH` times the cluster's GPU time")
	flags.Var((*setting.Seconds)(&s.Horizon), "horizon",
		"in training, discount rewards by simulated time, to 1/e in this `TIME`; 0 discounts only by steps")
}

// Training implements [envs.Tuned].
func (*Settings) Training() map[string]string {
	return map[string]string{
		"envs": "32", "gamma": "1", "lambda": "0.9", "normalize-advantages": "true",
		"lr": "0.003", "gnn-layers": "1", "validation-count": "30",
	}
}

// Note makes sure that nobody takes figures from the synthetic traces for measurements. It is empty for other traces.
func (s *Settings) Note() string {
	if s.Traces != "" {
		return ""
	}
	return "using synthetic traces, which come from a formula; give --traces for measured ones"
}

// ReadTraces returns the trace set that the settings name.
func (s *Settings) ReadTraces() (*traces.Set, error) {
	if s.Traces == "" {
		return traces.Synthetic(s.Applications)
	}
	return traces.Read(s.Traces, s.Applications)
}

// Problem implements [envs.Settings]. It returns a [*Problem].
func (s *Settings) Problem() (envs.Problem, error) {
	p, err := NewProblem(*s)
	if err != nil {
		return nil, err
	}
	return p, nil
}

// Problem is the workloads of one cluster and one trace set. It implements [envs.Datasets].
type Problem struct {
	settings Settings
	set      *traces.Set
	scalings scalings
	mix      mix
	files    map[string]envs.File
	warnings []string
}

// NewProblem checks the settings and reads the files that they name.
func NewProblem(s Settings) (p *Problem, err error) {
	jobs := setting.Range("jobs", s.Jobs, 1, sim.MaxJobs)
	load := setting.Range("load", s.Load, 0.001, 1000)
	if err := errors.Join(s.Cluster.Validate(), jobs, load, setting.Within("horizon", s.Horizon, 0, 1e9)); err != nil {
		return nil, err
	}
	p = &Problem{settings: s, scalings: scalings{config: s.Cluster}, files: map[string]envs.File{}}
	p.set, err = s.ReadTraces()
	if err != nil {
		return nil, err
	}
	p.warnings = slices.Clone(p.set.Warnings())
	for name, path := range map[string]string{"traces": s.Traces, "applications": s.Applications} {
		if absolute, err := filepath.Abs(path); path != "" && err == nil {
			p.files[name] = envs.File{Path: absolute, Digest: p.set.Digest()}
		}
	}
	if len(setting.Paths(s.Workloads)) == 0 {
		p.inventMix()
		return p, nil
	}
	hash := sha256.New()
	for _, path := range setting.Paths(s.Workloads) {
		workload, warnings, err := sim.ReadWorkload(path, p.set, s.Cluster)
		if err != nil {
			return nil, fmt.Errorf("--workloads: %w", err)
		}
		p.warnings = append(p.warnings, warnings...)
		for _, r := range workload {
			fmt.Fprintln(hash, r.Application.Name, r.GPUs, r.Batch)
			p.mix.add(r, 1, p.scalings.of(r.Application).work)
		}
	}
	p.files["workloads"] = envs.File{Digest: fmt.Sprintf("%x", hash.Sum(nil))}
	return p, nil
}

// Shape implements [envs.Problem].
func (*Problem) Shape() envs.Shape {
	return envs.Shape{Node: nodeFeatures, Candidate: candidateFeatures, Option: optionFeatures, State: stateFeatures}
}

// Traces returns the applications that workloads may name.
func (p *Problem) Traces() *traces.Set { return p.set }
