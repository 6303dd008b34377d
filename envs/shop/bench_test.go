package shop_test

import (
	"math/rand/v2"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/models"
	"github.com/ppotrain/ppotrain/ppo"
)

// onEachShop runs a benchmark on generated shops, with the built-in policy's greedy episode at hand.
func onEachShop(b *testing.B, run func(b *testing.B, game envs.Game, play func() envs.Solution)) {
	checkpoint, _, err := models.Load("../../models/builtin/shop.safetensors")
	if err != nil {
		b.Fatal(err)
	}
	for _, c := range []struct{ graphs, operations, machines, objectives, setups string }{
		{"factory", "200", "10", "tardiness,energy", "1"},
		{"factory", "2000", "10", "tardiness,energy", "1"},
		{"flexible-jobshop", "200", "10", "makespan,cost", "0"},
		{"jobshop", "225", "15", "makespan", "0"},
	} {
		b.Run(c.graphs+"-"+c.operations, func(b *testing.B) {
			problem, err := settingsOf(b, map[string]string{
				"graphs": c.graphs, "tasks": c.operations, "devices": c.machines, "objectives": c.objectives,
				"setup-probability": c.setups, "release-probability": c.setups,
			}).Problem()
			if err != nil {
				b.Fatal(err)
			}
			instance, err := problem.Generate(rand.New(rand.NewPCG(1, 1)))
			if err != nil {
				b.Fatal(err)
			}
			goals := envs.Goals(len(envs.Describe(instance).Objectives))
			game, player := envs.Game{Instance: instance, Goal: goals[len(goals)/2]}, ppo.NewPlayer(checkpoint.Model, 0)
			run(b, game, func() envs.Solution {
				solution, err := envs.Play(b.Context(), player, game)
				if err != nil {
					b.Fatal(err)
				}
				return solution
			})
		})
	}
}

// reportRate repeats a round, which returns how much it did, and reports that for a second.
func reportRate(b *testing.B, unit string, round func() int) {
	done := 0
	for b.Loop() {
		done += round()
	}
	b.ReportMetric(float64(done)/b.Elapsed().Seconds(), unit)
}

func BenchmarkPolicy(b *testing.B) {
	onEachShop(b, func(b *testing.B, _ envs.Game, play func() envs.Solution) {
		reportRate(b, "steps/s", func() int { return len(play().Steps) })
	})
}

func BenchmarkWalker(b *testing.B) {
	const moves = 100_000
	onEachShop(b, func(b *testing.B, game envs.Game, play func() envs.Solution) {
		start, walker := play(), envs.Describe(game.Instance).Walker()
		reportRate(b, "moves/s", func() (done int) {
			walker.Begin(start, game.Goal, game.Instance.Scale(), rand.New(rand.NewPCG(1, 1)))
			for weighed := 1; weighed > 0 && done < moves; done += weighed {
				_, weighed = walker.Step(float64(done) / moves)
			}
			return done
		})
	})
}
