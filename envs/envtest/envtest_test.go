package envtest

import (
	"context"
	"math"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/envtest/toy"
)

func TestToyConforms(t *testing.T) { Run(t, toy.Default()) }

func TestATruncatedToyConforms(t *testing.T) { Run(t, &toy.Settings{Items: 8, Paces: 2, Cap: 3}) }

// broken is the toy environment with one fault.
type broken struct {
	*toy.Settings
	options func(*envs.Options)
	outcome func(*envs.Outcome)
}

type brokenInstance struct {
	envs.Instance
	fault broken
}

type brokenEpisode struct {
	envs.Episode
	fault broken
}

func (b broken) Problem() (envs.Problem, error) { return b, nil }

func (b broken) Generate(rng *rand.Rand) (envs.Instance, error) {
	instance, err := b.Settings.Generate(rng)
	return brokenInstance{instance, b}, err
}

func (b brokenInstance) Start(ctx context.Context, w envs.Goal) (envs.Episode, error) {
	episode, err := b.Instance.Start(ctx, w)
	return brokenEpisode{episode, b.fault}, err
}

func (b brokenEpisode) Options(candidate int) envs.Options {
	options := b.Episode.Options(candidate)
	if b.fault.options != nil {
		b.fault.options(&options)
	}
	return options
}

func (b brokenEpisode) Step(ctx context.Context, candidate, option int) (envs.Outcome, error) {
	outcome, err := b.Episode.Step(ctx, candidate, option)
	if b.fault.outcome != nil {
		b.fault.outcome(&outcome)
	}
	return outcome, err
}

func TestFaultsAreCaught(t *testing.T) {
	var calls atomic.Int64
	for want, fault := range map[string]broken{
		"there are no options":      {options: func(o *envs.Options) { *o = envs.Options{} }},
		"expected":                  {options: func(o *envs.Options) { o.Features = o.Features[1:] }},
		"features must be finite":   {options: func(o *envs.Options) { o.Features[0] = float32(math.NaN()) }},
		"must be distinct":          {options: func(o *envs.Options) { o.IDs[1] = o.IDs[0] }},
		"gave another episode":      {options: func(o *envs.Options) { o.Features[0] = 1 / float32(calls.Add(1)) }},
		"must earn less reward":     {outcome: func(o *envs.Outcome) { o.Reward = -o.Reward }},
		"the other episodes imply":  {outcome: func(o *envs.Outcome) { o.Reward = -o.Reward * o.Reward }},
		"outside the encoded graph": {outcome: func(o *envs.Outcome) { o.Reencode = false }},
		"must also be Done":         {outcome: func(o *envs.Outcome) { o.Truncated = true }},
		"must be from 0 to 1":       {outcome: func(o *envs.Outcome) { o.Fade = math.NaN() }},
		"there are no candidates":   {outcome: func(o *envs.Outcome) { o.Done = false }},
	} {
		fault.Settings = toy.Default()
		if err := check(t.Context(), fault, t.TempDir()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
}
