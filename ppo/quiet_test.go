package ppo

import (
	"slices"
	"testing"

	"github.com/ppotrain/ppotrain/models"
)

func TestASampleOfTheQuietEpisodesGivesTheGradientOnAverage(t *testing.T) {
	const loud = 2
	config := DefaultConfig()
	config.Envs = loud + quietStride
	trainer := newTrainer(t, smallPlacement(t, 4, 0), models.DefaultConfig(), config, 1)
	batch := collected(t, trainer)
	want, whole := gradientOf(t, trainer, batch)
	quiet := batch[loud:]
	for _, s := range quiet {
		s.encoding.quiet = true
	}
	mean := make([]float32, len(want))
	for i := range quiet { // each takes a turn as the sample
		quiet[0], quiet[i] = quiet[i], quiet[0]
		grad, sum := gradientOf(t, trainer, batch)
		if sum.decisions != whole.decisions || distance(grad, want) < 0.01 {
			t.Fatalf("the sample counts for %g of %g decisions, or it is no sample", sum.decisions, whole.decisions)
		}
		for j, g := range grad {
			mean[j] += g / quietStride
		}
	}
	if off := distance(mean, want); off > 1e-5 {
		t.Errorf("the mean gradient is off by %g of its length", off)
	}
}

func TestOnlyAConvergedPolicyPlaysFewerEpisodes(t *testing.T) {
	const jobs, updates = 6, 40
	run := func(bound float64, threads int) (episodes []int, params []float32) {
		config := DefaultConfig()
		config.QuietAdvantage, config.LeastProbability = bound, 1e-4
		trainer := newTrainer(t, smallPlacement(t, jobs, 0), models.DefaultConfig(), config, threads)
		for update := range updates {
			if update == updates-1 { // it forgets all that it has learnt
				params = slices.Clone(trainer.model.Params)
				clear(trainer.model.Params)
			}
			stats, err := trainer.Update(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			episodes = append(episodes, stats.Steps/(jobs*jobs))
		}
		return episodes, params
	}
	all := DefaultConfig().Envs
	if episodes, _ := run(0, 1); slices.Min(episodes) != all {
		t.Errorf("with no bound, the updates played %v episodes", episodes)
	}
	episodes, params := run(0.02, 1)
	if first := slices.Index(episodes, all/probeStride); first < 5 || episodes[updates-1] != all {
		t.Errorf("the updates played %v episodes", episodes)
	}
	if _, again := run(0.02, 3); !slices.Equal(again, params) {
		t.Error("the parameters depend on the threads")
	}
}
