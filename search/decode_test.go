package search_test

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/envtest/toy"
	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/models"
	"github.com/ppotrain/ppotrain/ppo"
	"github.com/ppotrain/ppotrain/search"
)

// No feature of the toy depends on the weight, so only the conditioning can tell the policy which pace to take.
func TestAConditionedPolicyFollowsTheWeightAndFillingClosesItsGaps(t *testing.T) {
	problem, network, config := &toy.Settings{Items: 12, Paces: 2}, models.DefaultConfig(), ppo.DefaultConfig()
	network.Hidden, network.Layers, network.Conditioned, config.DecayEvery = 16, 2, true, 0
	model, err := models.New(network, problem.Shape(), rand.New(rand.NewPCG(1, 1)))
	if err != nil {
		t.Fatal(err)
	}
	trainer, err := ppo.NewTrainer(problem, model, envs.Conditioned, config, 2)
	for update := 0; update < 60 && err == nil; update++ {
		_, err = trainer.Update(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}

	var instance envs.Instance
	for rng := rand.New(rand.NewPCG(2, 2)); instance == nil || len(instance.(*toy.Instance).Colours) < 12; {
		instance, _ = problem.Generate(rng)
	}
	fill := func(decoding search.Decoding) (points []envs.Objectives) {
		players := search.Players{envs.Conditioned: search.Network(model, 0)}
		front, err := decoding.Front(t.Context(), instance, players, rand.New(rand.NewPCG(3, 3)))
		if err != nil {
			t.Fatal(err)
		}
		for _, s := range front {
			points = append(points, s.Objectives)
		}
		return points
	}
	ends, filled := fill(search.Decoding{Greedy: 2}), fill(search.Decoding{Greedy: 300, Threads: 3})
	if len(ends) != 2 || len(filled) != 7 || filled[0] != ends[0] || filled[6] != ends[1] {
		t.Errorf("the weights 1 and 0 give %v, and filling in gives %v; want two ends, and every mix of the six items that have a choice", ends, filled)
	}
	if !slices.Equal(pareto.NonDominated(filled), filled) {
		t.Errorf("%v is no front", filled)
	}
	if a, b := fill(search.Decoding{Greedy: 4, Sampled: 9, Threads: 1}), fill(search.Decoding{Greedy: 4, Sampled: 9, Threads: 4}); !reflect.DeepEqual(a, b) {
		t.Errorf("one thread gives %v, and four give %v", a, b)
	}
}
