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
	trainer := newTrainer(t, smallPlacement(t, 16, 0), models.DefaultConfig(), config, 1)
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
	const jobs, bound = 15, 0.02
	config := DefaultConfig()
	config.QuietAdvantage, config.LeastProbability = bound, 1e-4
	trainer := newTrainer(t, smallPlacement(t, jobs, 0), models.DefaultConfig(), config, 2)
	episodesOf := func(trainer *Trainer) int {
		if _, err := trainer.Update(t.Context()); err != nil {
			t.Fatal(err)
		}
		return len(trainer.episodes)
	}
	var played []int
	for range 30 {
		played = append(played, episodesOf(trainer))
	}
	if slices.Index(played, leastProbe) < 5 {
		t.Fatalf("the updates played %v episodes", played)
	}

	// Each goes on from there, at a rate that keeps it converged.
	resumed := func(jobs int, bound float64, threads int) *Trainer {
		config.QuietAdvantage, config.LearningRate = bound, 1e-5
		other := newTrainer(t, smallPlacement(t, jobs, 0), models.DefaultConfig(), config, threads)
		copy(other.model.Params, trainer.model.Params)
		return other
	}
	one, three := resumed(jobs, bound, 1), resumed(jobs, bound, 3)
	if episodesOf(one) != leastProbe || episodesOf(three) != leastProbe || !slices.Equal(one.model.Params, three.model.Params) {
		t.Error("a converged policy plays all the episodes, or its parameters depend on the threads")
	}
	clear(one.model.Params)
	for name, other := range map[string]*Trainer{"no bound": resumed(jobs, 0, 2), "few steps": resumed(3, 1e3, 2), "no skill": one} {
		if count := episodesOf(other); count != config.Envs {
			t.Errorf("with %s, an update played %d episodes", name, count)
		}
	}
}
