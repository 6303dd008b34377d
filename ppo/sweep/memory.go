package sweep

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"strings"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/parallel"
)

// memoryLimit returns the bytes of the machine, or of the process's control group if those are fewer.
func memoryLimit() float64 {
	limit := math.Inf(1)
	for _, source := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if bytes, err := source(); err == nil {
			limit = min(limit, float64(bytes))
		}
	}
	return limit
}

// CheckMemory returns an error if an update on so many threads cannot fit in the machine's memory. [Pareto] and
// [Train] check that themselves.
func (s *Settings) CheckMemory(ctx context.Context, problem envs.Problem, threads int) error {
	alone := *s
	alone.ValidationCount = 1
	_, err := checkMemory(ctx, &alone, Options{Updates: 1, Threads: threads}, problem, memoryLimit())
	return err
}

// checkMemory refuses a run that cannot fit in limit bytes. It counts only what training must hold at one time, and
// errs low, so that it refuses nothing that fits. Faults of the environment are left for the run to report. It
// returns the bytes that it counted.
func checkMemory(ctx context.Context, s *Settings, options Options, problem envs.Problem, limit float64) (float64, error) {
	p := memoryProbe{settings: s, problem: problem, limit: limit}
	var needs []need
	generates := options.Validation == "" && options.Data == ""
	if generates {
		needs = append(needs, need{p.instances(ctx, parallel.ValidationStream, s.ValidationCount),
			fmt.Sprintf("--validation-count %d", s.ValidationCount)})
	}
	// The episodes of a problem with slow preparations may run another program, which is too much to ask for a guess.
	if envs.AboutOf(problem).Prepare == nil && options.Updates > 0 && !options.delegated {
		groups := (s.PPO.Envs + s.PPO.Group - 1) / s.PPO.Group
		episodes, nodes := p.episodes(ctx)
		learners := min(parallel.Workers(options.Threads), runtime.GOMAXPROCS(0), max(s.PPO.Envs/s.PPO.Minibatches, 1))
		needs = append(needs,
			need{p.instances(ctx, parallel.TrainingStream, groups) + episodes, fmt.Sprintf("--envs %d", s.PPO.Envs)},
			need{float64(learners*nodes) * float64(s.Network.Layers*s.Network.Hidden*activationBytes),
				fmt.Sprintf("--hidden %d and --gnn-layers %d on %d --threads",
					s.Network.Hidden, s.Network.Layers, learners)})
	}
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	total, large := 0.0, []string{}
	for _, n := range needs {
		total += n.bytes
		if n.bytes > limit/10 {
			large = append(large, gigabytes(n.bytes)+" for "+n.cause)
		}
	}
	if total > limit {
		return 0, fault.Inputf("training needs at least %s of memory, and %s is all there is: %s; "+
			"lower that, or use smaller instances", gigabytes(total), gigabytes(limit), strings.Join(large, ", "))
	}
	if generates {
		return total, p.checkStorable()
	}
	return total, nil
}

// need is some memory, and the flags that ask for it.
type need struct {
	bytes float64
	cause string
}

func gigabytes(bytes float64) string { return fmt.Sprintf("%.1f GB", bytes/1e9) }

// The least that the trainer keeps, in bytes.
const (
	featureBytes    = 4
	edgeBytes       = 8
	stepBytes       = 104              // besides its features
	activationBytes = 6 * featureBytes // for a node, a layer and a hidden unit: three values and their gradients
)

// memoryProbe measures the first of a run's instances and episodes.
type memoryProbe struct {
	settings *Settings
	problem  envs.Problem
	limit    float64
}

// total returns a low estimate of the sum of count sizes, from as few of them as it takes to tell whether they fit.
func (p *memoryProbe) total(ctx context.Context, count int, size func(index int) float64) (low float64) {
	const fewest, most = 4, 32
	var sizes []float64
	for len(sizes) < min(count, most) && ctx.Err() == nil {
		sizes = append(sizes, size(len(sizes)))
		low = floats.Sum(sizes)
		if len(sizes) < fewest {
			continue
		}
		mean, deviation := stat.MeanStdDev(sizes, nil)
		doubt := 3 * stat.StdErr(deviation, float64(len(sizes)))
		others := float64(count - len(sizes))
		low += others * max(mean-doubt, 0)
		if doubt <= mean/10 || (mean+doubt)*float64(count) < p.limit/10 {
			break
		}
	}
	return low
}

func (p *memoryProbe) generate(stream parallel.Stream, index int) (envs.Instance, error) {
	return p.problem.Generate(stream.Rand(p.settings.PPO.Seed, 0, index))
}

// instances estimates the memory of a stream's first instances.
func (p *memoryProbe) instances(ctx context.Context, stream parallel.Stream, count int) float64 {
	return p.total(ctx, count, func(index int) float64 {
		var before, with, without runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := p.generate(stream, index)
		runtime.ReadMemStats(&with)
		if err != nil || float64(with.TotalAlloc-before.TotalAlloc)*float64(count) < p.limit/10 {
			return 0 // too little to be worth collecting the garbage
		}
		readLive(&before)
		instance, _ := p.generate(stream, index)
		readLive(&with)
		runtime.KeepAlive(instance)
		readLive(&without)
		// Other goroutines may allocate or free, so only what both came and went counts.
		return max(float64(with.HeapAlloc)-float64(max(before.HeapAlloc, without.HeapAlloc)), 0)
	})
}

func readLive(stats *runtime.MemStats) {
	runtime.GC()
	runtime.ReadMemStats(stats)
}

// episodes estimates the memory of an update's episodes, and the nodes that each reaches at least. Chance plays them,
// as an untrained policy does.
func (p *memoryProbe) episodes(ctx context.Context) (bytes float64, nodes int) {
	config := &p.settings.PPO
	var largest []int
	bytes = p.total(ctx, config.Envs, func(env int) float64 {
		instance, err := p.generate(parallel.TrainingStream, env/config.Group)
		if err != nil {
			return 0
		}
		const quicklyCounted = 1 << 28
		m := &meter{Chooser: envs.Chance(), shape: p.problem.Shape(), encodeEvery: config.EncodeEvery}
		m.enough = max(quicklyCounted, 1.25*p.limit/float64(config.Envs))
		actions := parallel.ActionStream.Rand(config.Seed, 0, env)
		_, _ = envs.Play(ctx, m, envs.Game{Instance: instance, Goal: envs.Even(len(envs.Describe(instance).Objectives)), Rand: actions})
		largest = append(largest, m.nodes)
		return float64(m.bytes)
	})
	if len(largest) == 0 {
		return 0, 0
	}
	return bytes, slices.Min(largest)
}

var errMeasured = errors.New("enough was measured")

// checkStorable finds out before the validation instances are made whether they are too many for the run's file.
func (p *memoryProbe) checkStorable() error {
	datasets := envs.DatasetsOf(p.problem)
	if datasets == nil {
		return nil
	}
	asked := false
	err := datasets.WriteDataset(io.Discard, p.settings.ValidationCount, func(index int) (envs.Instance, error) {
		if instance, err := p.generate(parallel.ValidationStream, index); err == nil && !asked {
			asked = true
			return instance, nil
		}
		return nil, errMeasured
	})
	if fault.IsInput(err) {
		return fmt.Errorf("--validation-count: %w", err)
	}
	return nil
}
