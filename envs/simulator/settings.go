package simulator

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/setting"
)

// Name is the environment's name in the registry.
const Name = "simulator"

func init() { envs.Register(Name, func() envs.Settings { return new(Settings) }) }

// Settings name a spec, ASTRA-sim and its inputs, or both. What they give overrides what the spec says.
type Settings struct {
	// Spec is the path of the YAML file. ASTRA-sim needs none.
	Spec string
	// AstraSim is the program, and the others are its input files.
	// Networks and Workloads may each name several files, between commas, for the search to choose from.
	AstraSim, System, Networks, Workloads string
	// NetworkKnobs also searches multiples of ASTRA-sim's link bandwidths, so that cost varies.
	NetworkKnobs bool
	// Observe names outputs, between commas, whose ArchGym reward is to be raised in place of lowering time and cost.
	Observe string
	// TimeLimit is for one run, in seconds or with a unit.
	TimeLimit string
	// Cache is the folder of the runs, or empty for runs/cache.
	Cache string
}

// Flags implements [envs.Settings].
func (s *Settings) Flags(flags *flag.FlagSet) {
	flags.StringVar(&s.Spec, "spec", s.Spec, "YAML `FILE` of the knobs, the command and its results")
	flags.StringVar(&s.AstraSim, "astra-sim", s.AstraSim, "the `PROGRAM` AnalyticalAstra of ASTRA-sim 1.0, which needs no spec")
	flags.StringVar(&s.System, "system", s.System, "ASTRA-sim's system `FILE`")
	flags.StringVar(&s.Networks, "network", s.Networks, "ASTRA-sim's network `FILE`, or several between commas to choose from")
	flags.StringVar(&s.Workloads, "workload", s.Workloads, "ASTRA-sim's workload `FILE`, or several between commas to choose from")
	flags.BoolVar(&s.NetworkKnobs, "network-knobs", s.NetworkKnobs, "also try 0.5, 2 and 4 times each of ASTRA-sim's link bandwidths, so that cost varies")
	flags.StringVar(&s.Observe, "observe", s.Observe, "raise ArchGym's reward over this `LIST` of outputs, in place of lowering time and cost")
	flags.StringVar(&s.TimeLimit, "time-limit", s.TimeLimit, "`TIME` after which a run is stopped, in seconds or as in 2m (default: the spec's, or 10m)")
	flags.StringVar(&s.Cache, "cache", s.Cache, "`FOLDER` that keeps every run (default: runs/cache)")
}

// Training implements [envs.Tuned]. Runs are dear, so batches are small and each is used hard.
func (*Settings) Training() map[string]string {
	return map[string]string{
		"envs": "8", "epochs": "4", "minibatches": "1", "gamma": "1", "lambda": "1", "group": "8",
		"normalize-advantages": "true", "lr": "0.01", "entropy-coef": "0.1", "hidden": "16", "gnn-layers": "1",
		"validation-count": "1", "validate-every": "2",
	}
}

// Open reads and checks everything that the settings name. It runs nothing.
func (s *Settings) Open() (_ *Simulator, err error) {
	spec := &spec{dir: ".", totals: make([]string, 2)}
	if s.Spec != "" {
		spec, err = readSpec(s.Spec)
		if err != nil {
			return nil, err
		}
	}
	if err := s.override(spec); err != nil {
		return nil, err
	}
	if s.Spec == "" && !spec.astra.wanted() {
		return nil, errors.New("give --spec, or --astra-sim with --system, --network and --workload")
	}
	simulator := &Simulator{spec: spec, sources: map[string][]byte{}}
	simulator.cache, err = filepath.Abs(cmp.Or(s.Cache, filepath.Join("runs", "cache")))
	if err == nil && spec.astra.wanted() {
		err = spec.applyAstra()
	}
	if err == nil {
		err = simulator.prepare()
	}
	if err != nil && s.Spec != "" {
		err = fmt.Errorf("%s: %w", s.Spec, err)
	}
	if err != nil {
		return nil, err
	}
	return simulator, nil
}

func (s *Settings) override(spec *spec) (err error) {
	a := &spec.astra
	a.system = cmp.Or(s.System, a.system)
	a.networkKnobs = a.networkKnobs || s.NetworkKnobs
	a.binary = cmp.Or(s.AstraSim, a.binary)
	if strings.ContainsAny(a.binary, `/\`) {
		a.binary, err = filepath.Abs(a.binary)
	}
	if s.Networks != "" {
		a.networks = setting.Paths(s.Networks)
	}
	if s.Workloads != "" {
		a.workloads = setting.Paths(s.Workloads)
	}
	if s.Observe != "" {
		spec.observed = setting.Paths(s.Observe)
	}
	spec.limit = cmp.Or(spec.limit, defaultLimit)
	if s.TimeLimit != "" && err == nil {
		spec.limit, err = setting.ParseLimit(s.TimeLimit)
		if err != nil {
			return fmt.Errorf("--time-limit %q: %w", s.TimeLimit, err)
		}
	}
	return err
}
