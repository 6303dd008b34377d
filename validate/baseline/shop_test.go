package baseline_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/envs/shop"
	"github.com/ppotrain/ppotrain/validate"
	"github.com/ppotrain/ppotrain/validate/baseline"
)

func TestNSGA2ImprovesOnAShopsRulesOrStartsFromChance(t *testing.T) {
	problem, err := shop.DefaultSettings().Problem()
	if err != nil {
		t.Fatal(err)
	}
	instance, err := problem.Generate(rand.New(rand.NewPCG(1, 1)))
	if err != nil {
		t.Fatal(err)
	}
	front := func(name string, generations int, randomStart bool) []envs.Objectives {
		config := baseline.Config{Population: 100, Generations: generations, RandomStart: randomStart}
		methods := config.For(instance)
		one := validate.Evaluation{Instances: []envs.Instance{instance}, Weights: envs.Goals(2), Threads: 1}
		answers, err := one.Evaluate(t.Context(), methods[slices.Index(validate.Names(methods), name)])
		if err != nil {
			t.Fatal(err)
		}
		return pareto.Points(answers[0].Solutions())
	}
	fronts := [][]envs.Objectives{
		front("nsga2", 0, true), front("atcs", 0, false), front("nsga2", 0, false), front("nsga2", 40, false),
	}
	_, corner := pareto.Bounds(slices.Concat(fronts...))
	var volumes []float64
	for _, points := range fronts {
		volumes = append(volumes, pareto.Hypervolume(points, corner))
	}
	if !slices.IsSorted(volumes) || volumes[0] == volumes[1] || volumes[2] == volumes[3] {
		t.Errorf("chance, atcs, the rules together and 40 generations have the hypervolumes %v, which should rise", volumes)
	}
	if evolved := pareto.Hypervolume(front("nsga2", 40, true), corner); evolved <= volumes[0] {
		t.Errorf("40 generations from chance have %v, and their start has %v", evolved, volumes[0])
	}
}
