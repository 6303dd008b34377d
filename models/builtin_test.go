package models_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/shop"
	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/reference"
	"github.com/ppotrain/ppotrain/models"
	"github.com/ppotrain/ppotrain/ppo"
)

// The totals in testdata are those of the release 2650084. Record them again only for a checkpoint that is replaced.
func TestEveryBuiltinCheckpointKeepsItsGreedyResults(t *testing.T) {
	for _, name := range []string{"workflow", "machines", "jobshop"} {
		t.Run(name, func(t *testing.T) {
			checkpoint, _, err := models.Load(filepath.Join("builtin", name+".safetensors"))
			if err != nil {
				t.Fatal(err)
			}
			problem, err := workflow.DefaultSettings().Problem()
			if err != nil {
				t.Fatal(err)
			}
			instances, err := problem.(envs.Datasets).ReadDataset(filepath.Join("testdata", name+".npz"))
			if err != nil {
				t.Fatal(err)
			}
			var text strings.Builder
			player := ppo.NewPlayer(checkpoint.Model, 0)
			for i, instance := range instances {
				for j, game := range greedyGames(instance) {
					solution, err := envs.Play(t.Context(), player, game)
					if err != nil {
						t.Fatal(err)
					}
					fmt.Fprintf(&text, "instance %d game %d time %.6g cost %.6g\n", i, j, solution.Time, solution.Cost)
				}
			}
			reference.Golden(t, filepath.Join("testdata", name+".txt"), text.String())
		})
	}
}

func TestThePoliciesForAnyObjectivesKeepTheirGreedyResults(t *testing.T) {
	shops, err := gen.ReadShops(filepath.Join("..", "envs", "testdata", "priced.npz"))
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"shop", "online"} {
		t.Run(name, func(t *testing.T) {
			checkpoint, err := models.Builtin(name)
			if err != nil {
				t.Fatal(err)
			}
			var text strings.Builder
			player := ppo.NewPlayer(checkpoint.Model, 0)
			for _, objectives := range []string{"tardiness,energy", "makespan,cost", "flow_time,workload", "tardiness,max_workload"} {
				instance, err := shop.Rules{Objectives: objectives, Online: name == "online"}.NewInstance(shops[0])
				if err != nil {
					t.Fatal(err)
				}
				for _, weight := range []float64{1, 0.6, 0.1} {
					solution, err := envs.Play(t.Context(), player, envs.Game{Instance: instance, Goal: envs.TimeWeight(weight)})
					if err != nil {
						t.Fatal(err)
					}
					fmt.Fprintf(&text, "%s at %g: %.6g %.6g\n", objectives, weight, solution.Time, solution.Cost)
				}
			}
			reference.Golden(t, filepath.Join("testdata", name+".txt"), text.String())
		})
	}
}

// greedyGames asks for the least time, and then for trade-offs and deadlines if the instance has any.
func greedyGames(instance envs.Instance) []envs.Game {
	games := []envs.Game{{Instance: instance, Goal: envs.TimeWeight(1)}}
	d := envs.Describe(instance)
	aiming := d.Aim(instance, envs.Conditioned)
	if aiming.Most.Time == 0 {
		return games
	}
	for _, share := range []float64{0, 0.1, 0.5} {
		deadline := aiming.Least.Time + share*(aiming.Most.Time-aiming.Least.Time)
		games = append(games,
			envs.Game{Instance: instance, Goal: envs.TimeWeight(share)},
			envs.Game{Instance: instance, Goal: envs.TimeWeight(0.9).Within(0, deadline)})
	}
	return games
}
