package ppo

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/ppotrain/ppotrain/envs/placement"
	"github.com/ppotrain/ppotrain/internal/kernel"
	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/models"
)

func placementTrainer(b *testing.B, jobs, devices, threads int) *Trainer {
	s := placement.DefaultSettings()
	s.Generator.Jobs, s.Generator.Devices = jobs, devices
	problem, err := s.Problem()
	if err != nil {
		b.Fatal(err)
	}
	return newTrainer(b, problem, models.DefaultConfig(), DefaultConfig(), threads)
}

// work counts the rows that the latest update scored in playing, and the operations in all its matrix products. A
// backward pass counts as two forward ones, and what is computed again does not count.
func work(t *Trainer) (rows, operations float64) {
	shape, width, layers := t.model.Shape, t.model.Config.Hidden, t.model.Config.Layers
	const views, headsWithNodes = 3, 3
	perNode := width * (views*shape.Node + width + (layers-1)*(views+1)*width + headsWithNodes*width)
	multiplications := 0
	for _, e := range t.episodes {
		for _, encoding := range e.encodings {
			multiplications += encoding.graph.nodes * perNode
		}
		for _, head := range [models.Heads]struct{ rows, features int }{
			{e.candidates.Len(), shape.Candidate}, {len(e.options) / shape.Option, shape.Option},
			{len(e.steps), shape.State}, {len(e.steps), shape.State + shape.Candidate},
		} {
			rows += float64(head.rows)
			multiplications += head.rows * width * (head.features + width + 1)
		}
	}
	return rows, 2 * float64(multiplications) * float64(1+3*t.config.Epochs)
}

// peak returns the GFLOP/s of products that share nothing and never leave the first-level cache.
func peak(b *testing.B, threads int) float64 {
	const m, n, k, pieces, repeats = 24, 32, 128, 600, 100
	products, outputs := make([]kernel.Product, threads), make([][]float32, threads)
	for i := range products {
		products[i], outputs[i] = kernel.Product{M: m, N: n, K: k, A: slices.Repeat([]float32{1}, m*k), B: slices.Repeat([]float32{1}, k*n)}, make([]float32, m*n)
	}
	start := time.Now()
	if err := parallel.Each(b.Context(), threads, pieces, func(_ context.Context, worker, _ int) error {
		for range repeats {
			products[worker].Into(outputs[worker])
		}
		return nil
	}); err != nil {
		b.Fatal(err)
	}
	return 2 * m * n * k * pieces * repeats / float64(time.Since(start).Nanoseconds())
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func BenchmarkUpdate(b *testing.B) {
	for _, size := range [][2]int{{3, 9}, {20, 10}, {9, 999}, {64, 10}, {20, 100}} {
		b.Run(fmt.Sprintf("%dx%d", size[0], size[1]), func(b *testing.B) {
			trainer := placementTrainer(b, size[0], size[1], 0)
			var rows, operations, choices float64
			for b.Loop() {
				train(b, trainer, 1)
				r, o := work(trainer)
				rows, operations = rows+r, operations+o
				for _, e := range trainer.episodes {
					for _, s := range e.steps {
						choices += float64(s.decisions[candidateActor].choices + s.decisions[optionActor].choices)
					}
				}
			}
			elapsed, peaks := float64(b.Elapsed().Nanoseconds()), make([]float64, 9)
			for i := range peaks {
				peaks[i] = peak(b, runtime.GOMAXPROCS(0))
			}
			b.ReportMetric(rows/float64(b.N), "rows/op")
			b.ReportMetric(elapsed/rows, "ns/row")
			b.ReportMetric(elapsed/choices, "ns/choice")
			b.ReportMetric(operations/elapsed, "GFLOP/s")
			b.ReportMetric(median(peaks), "peak-GFLOP/s")
		})
	}
}

// BenchmarkThreads sets the speed-up of an update beside that of a perfectly parallel kernel, measured in turn.
func BenchmarkThreads(b *testing.B) {
	threads := runtime.GOMAXPROCS(0)
	one, all := placementTrainer(b, 20, 10, 1), placementTrainer(b, 20, 10, threads)
	seconds := func(t *Trainer) float64 {
		start := time.Now()
		train(b, t, 1)
		return time.Since(start).Seconds()
	}
	var updates, kernels []float64
	for b.Loop() {
		updates, kernels = append(updates, seconds(one)/seconds(all)), append(kernels, peak(b, threads)/peak(b, 1))
	}
	b.ReportMetric(median(updates), "speed-up")
	b.ReportMetric(median(kernels), "kernel-speed-up")
}

// BenchmarkGrowth sets the time of a row at ten times the tasks, and at ten times the devices, against that at
// 20 x 10. The three take turns, so they are equally far into their training.
func BenchmarkGrowth(b *testing.B) {
	usual, tasks, devices := placementTrainer(b, 20, 10, 0), placementTrainer(b, 64, 10, 0), placementTrainer(b, 20, 100, 0)
	perRow := func(t *Trainer) float64 {
		start := time.Now()
		train(b, t, 1)
		seconds := time.Since(start).Seconds()
		rows, _ := work(t)
		return seconds / rows
	}
	var moreTasks, moreDevices []float64
	for b.Loop() {
		wide, base, long := perRow(devices), perRow(usual), perRow(tasks)
		moreTasks, moreDevices = append(moreTasks, long/base), append(moreDevices, wide/base)
	}
	b.ReportMetric(median(moreTasks), "row-time-at-64-jobs")
	b.ReportMetric(median(moreDevices), "row-time-at-100-devices")
}
