//go:build unix

package python

import (
	"context"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"testing"

	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/plain/internal/raw"
)

const drawn = `
import json, random, sys, time, numpy
sys.path.insert(0, "../../examples")
from offloading import Offloading
problem = Offloading()
text = json.dumps(problem.generate(numpy.random.default_rng(1)), default=numpy.ndarray.tolist)
`

// alone makes the calls that the benchmark's episodes make, and prints the processor seconds of a step.
const alone = `
instance, paths = json.loads(text), [[] for _ in range(32)]
for steps in paths:
    episode = problem.start(instance)
    while offers := list(episode.candidates()):
        steps.append((random.choice(offers), random.randrange(4)))
        episode.step(*steps[-1])
began = time.process_time()
for _ in range(20):
    episodes = [problem.start(instance) for _ in paths]
    for steps in zip(*paths):
        for episode, step in zip(episodes, steps):
            episode.totals()
            for candidate in episode.candidates():
                episode.options(candidate)
            if candidate != step[0]:
                episode.options(step[0])
            episode.step(*step)
print((time.process_time() - began) / 20 / sum(map(len, paths)), end="")
`

func processorSeconds(b *testing.B, who int) float64 {
	var usage syscall.Rusage
	must(b, syscall.Getrusage(who, &usage))
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// BenchmarkExchange plays the walk-through's episodes as training does, but at random. What the two processes take
// beyond the class's own code is the price of the exchange.
func BenchmarkExchange(b *testing.B) {
	b.Setenv("PYTHONPATH", "../../python/src")
	python := func(program string) []byte {
		command := exec.CommandContext(b.Context(), os.Getenv(interpreterVariable), "-B", "-c", program)
		printed, err := command.Output()
		must(b, err)
		return printed
	}
	text := python(drawn + "print(text, end='')")
	play := func(episodes int) (seconds float64) {
		before := processorSeconds(b, syscall.RUSAGE_SELF) + processorSeconds(b, syscall.RUSAGE_CHILDREN)
		class, err := Open(b.Context(), "../../examples/offloading.py:Offloading", io.Discard)
		must(b, err)
		must(b, class.prepare(b.Context(), 1))
		source, err := (&arguments{class: class}).Source()
		must(b, err)
		instance, err := source.Decode(text)
		must(b, err)
		must(b, parallel.Each(b.Context(), overlap, episodes, func(ctx context.Context, _, i int) error {
			return playAtRandom(ctx, instance, rand.New(rand.NewPCG(2, uint64(i))))
		}))
		class.Close()
		return processorSeconds(b, syscall.RUSAGE_SELF) + processorSeconds(b, syscall.RUSAGE_CHILDREN) - before
	}
	// A busy neighbour can double any of the three times, so each is the least of the rounds'.
	const episodes, steps = 1500, 24
	whole, start, own := math.Inf(1), math.Inf(1), math.Inf(1)
	for b.Loop() {
		whole, start = min(whole, play(episodes)), min(start, play(0))
		seconds, err := strconv.ParseFloat(string(python(drawn+alone)), 64)
		must(b, err)
		own = min(own, seconds)
	}
	b.ReportMetric(1e6*own, "own-µs/step")
	b.ReportMetric(1e6*((whole-start)/(episodes*steps)-own), "exchange-µs/step")
}

func playAtRandom(ctx context.Context, instance raw.Instance, rng *rand.Rand) error {
	episode, err := instance.Start(ctx, raw.Needs{EveryOption: true})
	for err == nil && len(episode.State().Candidates.IDs) > 0 {
		err = episode.Step(ctx, rng.IntN(len(episode.State().Candidates.IDs)), rng.IntN(4))
	}
	return err
}
