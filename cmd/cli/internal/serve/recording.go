package serve

import (
	"context"
	"fmt"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/wire"
	"github.com/ppotrain/ppotrain/envs"
)

// recording is what an observer offered and earned, as an [envs.Instance] whose episode repeats it.
type recording struct {
	steps                  []recordedStep // and after them, if the episode was cut short, the state that it reached
	taken                  int            // how many of those are steps
	initial, result, scale envs.Objectives
}

type recordedStep struct {
	graph             *envs.Graph // nil if the one before holds
	candidates        envs.Candidates
	options           envs.Options
	candidate, option int
	reward, fade      float64
}

func (r *recording) note(j *job) {
	if j.candidates.Nodes != nil {
		if len(r.steps) > 0 {
			last := &r.steps[len(r.steps)-1]
			last.reward, last.fade = j.reward, j.fade
		}
		r.steps = append(r.steps, recordedStep{graph: j.graph, candidates: j.candidates, candidate: j.candidate})
	}
	if j.options != nil {
		step := &r.steps[len(r.steps)-1]
		step.options.Features = j.options
		step.option = j.option
		for id := range int32(len(j.options) / j.episode.policy.Shape.Option) {
			step.options.IDs = append(step.options.IDs, id)
		}
	}
}

func (r recording) finish(end *wire.EndRequest, reached *recordedStep) *recording {
	r.taken = len(r.steps)
	r.steps[len(r.steps)-1].reward = end.GetReward()
	if reached != nil {
		r.steps = append(r.steps, *reached)
	}
	r.initial = objectives(end.GetInitial())
	r.result = objectives(end.GetResult())
	r.scale = scaleOf(end)
	return &r
}

func (r *recording) Scale() envs.Objectives { return r.scale }

func (r *recording) Start(context.Context, envs.Goal) (envs.Episode, error) {
	return &replay{recording: r, graph: r.steps[0].graph}, nil
}

type replay struct {
	*recording
	at    int
	graph *envs.Graph
}

func (r *replay) Graph() envs.Graph           { return *r.graph }
func (r *replay) Candidates() envs.Candidates { return r.steps[r.at].candidates }
func (r *replay) Options(int) envs.Options    { return r.steps[r.at].options }

func (r *replay) Objectives() envs.Objectives {
	if r.at < r.taken {
		return r.initial
	}
	return r.result
}

// Step is the proof that the episode was played by the very policy that learns from it.
func (r *replay) Step(_ context.Context, candidate, option int) (envs.Outcome, error) {
	step := &r.steps[r.at]
	if candidate != step.candidate || option != step.option {
		return envs.Outcome{}, fmt.Errorf("the observer was told %d and %d, but the policy now chooses %d and %d",
			step.candidate, step.option, candidate, option)
	}
	r.at++
	outcome := envs.Outcome{Reward: step.reward, Fade: step.fade, Done: r.at == r.taken}
	if r.at == len(r.steps) {
		return outcome, nil
	}
	outcome.Truncated = outcome.Done
	if r.steps[r.at].graph != nil {
		r.graph = r.steps[r.at].graph
		outcome.Reencode = true
	}
	return outcome, nil
}
