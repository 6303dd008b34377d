package ppo_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/placement"
	"github.com/ppotrain/ppotrain/models"
	"github.com/ppotrain/ppotrain/ppo"
)

// This trains a new model to place three jobs, with time and cost weighted equally.
func Example() {
	settings := placement.DefaultSettings()
	settings.Generator.Jobs = 3
	problem, err := settings.Problem()
	if err != nil {
		log.Fatal(err)
	}
	model, err := models.New(models.DefaultConfig(), problem.Shape(), rand.New(rand.NewPCG(1, 1)))
	if err != nil {
		log.Fatal(err)
	}
	trainer, err := ppo.NewTrainer(problem, model, envs.At(envs.TimeWeight(0.5)), ppo.DefaultConfig(), 0)
	if err != nil {
		log.Fatal(err)
	}
	var returns []float64
	for range 8 {
		stats, err := trainer.Update(context.Background())
		if err != nil {
			log.Fatal(err)
		}
		returns = append(returns, stats.Return) // minus the mean objective
	}
	fmt.Println("the objective fell by over a quarter:", returns[7]/returns[0] < 0.75)
	// Output: the objective fell by over a quarter: true
}
