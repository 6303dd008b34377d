package sim

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/ppotrain/ppotrain/envs/cluster/traces"
)

func TestNodesAreChosenAsAScanWouldChooseThem(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for count := 1; count < 20; count++ {
		gpus := 1 + rng.IntN(9)
		tree, free := newNodes(count, gpus), slices.Repeat([]int{gpus}, count)
		for range 200 {
			changed, to := rng.IntN(count), rng.IntN(gpus+1)
			tree.add(changed, to-free[changed])
			free[changed] = to
			needed, packing, want := 1+rng.IntN(20), Packing(rng.IntN(2)), slices.Max(free)
			for _, has := range free {
				if packing == Tightest && has >= needed {
					want = min(want, has)
				}
			}
			if node, has := tree.choose(needed, packing); has != want || node != slices.Index(free, want) {
				t.Fatalf("packing %d puts %d GPUs on node %d of %v, with %d free", packing, needed, node, free, has)
			}
		}
	}
}

// plainTiresias goes through every job in every round.
type plainTiresias struct{ demoted []*Job }

func (t *plainTiresias) Schedule(s *Simulation) error {
	var first, starting []*Job
	for _, j := range s.Active() {
		if j.GPUSeconds < 16*3600 {
			first = append(first, j)
		} else if !slices.Contains(t.demoted, j) {
			t.demoted = append(t.demoted, j)
		}
	}
	room := s.config.GPUs()
	for _, j := range append(first, t.demoted...) {
		if j.Finished > 0 || j.GPUs > room {
			s.Pause(j)
			continue
		}
		room -= j.GPUs
		if j.Held == 0 {
			starting = append(starting, j)
		}
	}
	for _, j := range starting {
		if err := s.Start(j, j.GPUs, j.Batch, Emptiest); err != nil {
			return err
		}
	}
	return nil
}

func TestTiresiasAgreesWithItsDefinition(t *testing.T) {
	set, err := traces.Synthetic("")
	if err != nil {
		t.Fatal(err)
	}
	rng, config, restarts := rand.New(rand.NewPCG(2, 2)), DefaultConfig(), 0
	var kinds []Request
	for _, a := range set.Applications() {
		for _, c := range a.Efficient(config.GPUsPerNode) {
			kinds = append(kinds, Request{Application: a, GPUs: c.GPUs, Batch: c.Batch})
		}
	}
	for jobs := 1; jobs < 40; jobs++ {
		workload := make([]Request, jobs)
		for i := range workload {
			workload[i] = kinds[rng.IntN(len(kinds))]
			workload[i].Submitted = float64(rng.IntN(4) * rng.IntN(5000))
		}
		got, err := Run(t.Context(), config, workload, new(Tiresias))
		want, plainErr := Run(t.Context(), config, workload, new(plainTiresias))
		if err != nil || plainErr != nil || !reflect.DeepEqual(got.Timeline, want.Timeline) {
			t.Fatalf("the timelines of %d jobs differ; the errors are %v and %v", jobs, err, plainErr)
		}
		restarts += got.Summary().Restarts
	}
	if restarts == 0 {
		t.Error("no job was ever paused")
	}
}
