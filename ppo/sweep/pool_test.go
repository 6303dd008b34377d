package sweep

import (
	"context"
	"errors"
	"maps"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/logs"
)

func TestWeightsSideBySideGiveTheSameRunThroughStops(t *testing.T) {
	for _, chain := range []bool{false, true} {
		s, alone := small(t)
		s.Chain, alone.Threads = chain, 1
		swept(t, s, alone, 0.3, 0.4, 0.6, 0.7)

		_, o := small(t)
		for stops := 0; ; stops++ {
			ctx, cancel := context.WithCancel(t.Context())
			var updates atomic.Int64
			o.Threads, o.Pool = 8, NewPool(2+3*(stops%3))
			o.Hooks.Updated = func(string, logs.Update) {
				if updates.Add(1) == 4 {
					cancel()
				}
			}
			_, err := Pareto(ctx, s, o, at(0.3, 0.4, 0.6, 0.7)...)
			cancel()
			if err == nil {
				break
			}
			if !errors.Is(err, context.Canceled) {
				t.Fatal(err)
			}
		}
		if got, want := outcome(t, o.Dir), outcome(t, alone.Dir); !maps.Equal(got, want) || len(got) != 5 {
			t.Errorf("with chain %t: got %v, want %v", chain, got, want)
		}
	}
}

// The test hangs unless the ten weights that follow the base are all in training at one moment.
func TestTenWeightsTrainAtOnce(t *testing.T) {
	s, o := small(t)
	var all sync.WaitGroup
	all.Add(10)
	o.Updates, o.Pool, o.Hooks.Started = 1, NewPool(10), func(task Task) {
		if task.Code != envs.TimeWeight(BaseWeight).Code() {
			all.Done()
			all.Wait()
		}
	}
	if run := swept(t, s, o); len(run.Weights) != 11 {
		t.Errorf("%d weights were trained", len(run.Weights))
	}
}

func TestWeightsThatDoNotFitTogetherTakeTurns(t *testing.T) {
	s, o := small(t)
	var current atomic.Value
	o.Pool = newPool(4, 100)
	o.Hooks.Started = func(task Task) { current.Store(task.Code) }
	o.Hooks.Updated = func(code string, _ logs.Update) {
		if other := current.Load(); other != code {
			t.Errorf("%s trains beside %s", code, other)
		}
	}
	swept(t, s, o, 0.4, 0.6, 0.7)
}

func TestAWeightsFailureStopsTheOthersAndIsTheOneReported(t *testing.T) {
	s, o := small(t)
	failure := errors.New("failure")
	o.Pool, o.Hooks.Saved = NewPool(2), func(code string) error {
		if code == "64" {
			return failure
		}
		return nil
	}
	if _, err := Pareto(t.Context(), s, o); !errors.Is(err, failure) || errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
