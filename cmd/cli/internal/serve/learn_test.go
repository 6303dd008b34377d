package serve_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/observe"
	"github.com/ppotrain/ppotrain/cmd/cli/internal/serve"
	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/envtest/toy"
	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/ppo"
)

func TestLearningThroughObserversGivesTheLocalParameters(t *testing.T) {
	// Episodes end, or are cut short with a graph that is due, with a new one, or with neither.
	for _, limit := range []int{0, 2, 3, 4} {
		problem := toy.Default()
		problem.Cap, problem.Fade = limit, 0.1*float64(limit)
		t.Run(fmt.Sprint("cap ", limit), func(t *testing.T) { testLearning(t, problem) })
	}
}

func testLearning(t *testing.T, problem *toy.Settings) {
	config := ppo.DefaultConfig()
	config.Envs, config.Group, config.EncodeEvery = 9, 2, 2
	r := start(t, serve.Served{Problem: problem, EncodeEvery: config.EncodeEvery}, func(*serve.Config) {})
	train := func(remote ppo.Remote) []float32 {
		model := untrained(t, problem, false)
		trainer, err := ppo.NewTrainer(problem, model, envs.At(envs.TimeWeight(0.3)), config, 2)
		trainer.PlayThrough(remote)
		for update := 0; update < 4 && err == nil; update++ {
			_, err = trainer.Update(t.Context())
		}
		if err != nil {
			t.Error(err)
		}
		return model.Params
	}
	learnt := make(chan []float32, 1)
	go func() {
		learnt <- train(r.Play)
		r.Finish()
	}()

	// Two observers take an episode of the first update and fall silent. They come back when the policy has moved on.
	stepping, ending := r.post(t, "Begin", "{}").Episode, r.post(t, "Begin", "{}").Episode
	r.post(t, "Step", strings.Replace(goodStep, "ID", ending, 1))
	err := parallel.Each(t.Context(), 3, 3, func(ctx context.Context, _, _ int) error {
		o := observe.New(r.client)
		agent, err := o.Describe(ctx)
		for err == nil {
			_, err = o.Play(ctx, agent, problem.Generate)
		}
		return err
	})
	if !errors.Is(err, observe.ErrFinished) {
		t.Fatal(err)
	}
	if !slices.Equal(<-learnt, train(nil)) {
		t.Error("the parameters differ from those of local training")
	}
	if a := r.post(t, "Step", strings.Replace(goodStep, "ID", stepping, 1)); a.Code != "aborted" {
		t.Errorf("a step of an outdated episode got %+v", a)
	}
	if a := r.post(t, "End", `{"episode": "`+ending+`", "result": {}}`); a.Code != "" || a.Used {
		t.Errorf("the end of an outdated episode got %+v", a)
	}
}

func TestAFadeIsAShare(t *testing.T) {
	r := start(t, toySubject(t), func(*serve.Config) {})
	for fade, code := range map[string]string{"1": "", "-0.1": "invalid_argument", "1.1": "invalid_argument", `"NaN"`: "invalid_argument"} {
		step := strings.NewReplacer(`"ID"`, `"`+r.post(t, "Begin", "{}").Episode+`", "fade": `+fade).Replace(goodStep)
		if a := r.post(t, "Step", step); a.Code != code {
			t.Errorf("a fade of %s got %+v", fade, a)
		}
	}
}

func TestATruncatedEpisodeNeedsTheStateThatItReached(t *testing.T) {
	r := start(t, toySubject(t), func(*serve.Config) {})
	id := r.post(t, "Begin", "{}").Episode
	r.post(t, "Step", strings.Replace(goodStep, "ID", id, 1))
	for _, c := range []struct{ fields, want string }{
		{`"truncated": true, "state": [1]`, "needs a result"},
		{`"result": {}, "truncated": true`, "state has 0 numbers"},
		{`"result": {}, "truncated": true, "state": ["NaN"]`, "state has NaN"},
		{`"result": {}, "truncated": true, "state": [1], "graph": {"features": [1]}`, "graph.features"},
		{`"result": {}, "state": [1]`, "set truncated"},
		{`"result": {}, "truncated": true, "state": [1], "graph": {"features": [1, 2]}`, ""},
	} {
		a := r.post(t, "End", `{"episode": "`+id+`", `+c.fields+"}")
		if (a.Code == "") != (c.want == "") || !strings.Contains(a.Message, c.want) {
			t.Errorf("%s: got %+v, want %q", c.fields, a, c.want)
		}
	}
}
