package simulator

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/internal/setting"
)

// FirstRuns is how many runs may all fail before a search gives up.
const FirstRuns = 8

// CheckFirstRuns returns an error with the simulator's own message if none of the results is a success.
func CheckFirstRuns(results []Result) error {
	if len(results) == 0 || slices.ContainsFunc(results, func(r Result) bool { return r.Status == OK }) {
		return nil
	}
	r := results[max(slices.IndexFunc(results, func(r Result) bool { return r.Dir != "" }), 0)]
	if r.Dir == "" {
		return fault.Inputf("the first %d configurations were all refused: %s", len(results), r.Reason)
	}
	advice := "the command runs there, so give it a file that is beside the spec as {spec}/NAME"
	if r.Cached {
		advice = "it ran earlier; if the cause lay outside the spec and its inputs, give tune --retry-failures, or choose another --cache"
	}
	return fmt.Errorf("the first %d runs all failed, so the search stops\none of them: %s: %s\nits files are in %s\n%s",
		len(results), r.Status, r.Reason, r.Dir, advice)
}

// penalty is each total of a failure, in the game's units.
const penalty = 1e6

// Problem is a simulator as an environment.
type Problem struct {
	*Game
	Simulator *Simulator
	files     map[string]envs.File
}

// Problem implements [envs.Settings]. It returns a [*Problem].
func (s *Settings) Problem() (envs.Problem, error) {
	simulator, err := s.Open()
	if err != nil {
		return nil, err
	}
	p := &Problem{Simulator: simulator}
	p.files = map[string]envs.File{"cache": {Path: simulator.cache}, "time-limit": {Path: s.TimeLimit}}
	p.Game = NewGame(simulator.space, p.judge)
	p.objectives = simulator.Objectives()
	p.scale = p.each(1)
	digest := simulator.digest()
	for name, text := range map[string]string{
		"spec": s.Spec, "astra-sim": s.AstraSim, "system": s.System, "network": s.Networks, "workload": s.Workloads,
	} {
		paths := []string{text}
		if name == "network" || name == "workload" {
			paths = setting.Paths(text)
		}
		for i := range paths {
			paths[i], _ = filepath.Abs(paths[i]) // it has been read, so it can be resolved
		}
		if name == "astra-sim" {
			paths = []string{simulator.program}
		}
		if text != "" {
			p.files[name] = envs.File{Path: strings.Join(paths, ","), Digest: digest}
		}
	}
	return p, nil
}

// digest hashes all that decides the results, and no path.
func (s *Simulator) digest() string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%x %q ", s.identity, s.spec.command[1:])
	for _, name := range slices.Concat(s.spec.totals, s.spec.objectives.Names()) {
		fmt.Fprintf(hash, "%q ", name)
	}
	fmt.Fprintf(hash, "%q\n", s.spec.observed)
	for _, k := range s.spec.knobs {
		fmt.Fprintf(hash, "%q %q %q %q\n", k.Name, k.Values, k.file, k.keys)
	}
	for _, o := range s.spec.outputs {
		fmt.Fprintf(hash, "%q %q %q %q %q %v\n", o.name, o.file, o.column, o.key, o.take, o.pattern)
	}
	for _, f := range s.spec.files {
		for _, path := range f.sources {
			fmt.Fprintf(hash, "%q %x\n", f.name, sha256.Sum256(s.sources[path]))
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// prepare runs a few random configurations, the same every time, and takes the
// geometric means of their results for the scale.
func (p *Problem) prepare(ctx context.Context, threads int) error {
	results := make([]Result, FirstRuns)
	err := parallel.Each(ctx, parallel.Workers(threads), len(results), func(ctx context.Context, _, i int) (err error) {
		results[i], err = p.Simulator.Run(ctx, p.space.Draw(rand.New(rand.NewPCG(1, uint64(i)))))
		return err
	})
	if err != nil {
		return err
	}
	for i := range p.objectives {
		var values []float64
		for _, r := range results {
			values = append(values, p.totals(r).At(i))
		}
		p.scale.Set(i, geometricMean(values))
	}
	return CheckFirstRuns(results)
}

// geometricMean leaves out the zeros of failed runs, and is 1 if nothing remains.
func geometricMean(values []float64) float64 {
	var sum, count float64
	for _, v := range values {
		if v > 1/maxOutput {
			sum += math.Log(v)
			count++
		}
	}
	return math.Exp(sum / max(count, 1))
}

// each returns one value for every objective.
func (p *Problem) each(value float64) envs.Objectives {
	return envs.ObjectivesOf(slices.Repeat([]float64{value}, len(p.objectives))...)
}

// totals puts the inverse of ArchGym's reward, where that counts, in place of every objective.
func (p *Problem) totals(r Result) envs.Objectives {
	if p.Simulator.Observes() && r.Status == OK {
		return p.each(1 / r.ArchGym)
	}
	return r.Objectives
}

// judge gives a success a reward above -1, however bad it is, and a failure -1. Results often span orders of
// magnitude, and the worst would otherwise drown the differences between the best.
func (p *Problem) judge(ctx context.Context, point Point, weight envs.Goal) (envs.Objectives, float64, error) {
	r, err := p.Simulator.Run(ctx, point)
	if err != nil || r.Status != OK {
		return p.each(penalty).Times(p.scale), -1, err
	}
	objective := weight.Objective(p.totals(r).Over(p.scale))
	return p.totals(r), -objective / (1 + objective), nil
}
