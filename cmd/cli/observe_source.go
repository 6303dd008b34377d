package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/observe"
	"github.com/ppotrain/ppotrain/cmd/cli/internal/serve"
	"github.com/ppotrain/ppotrain/cmd/cli/internal/wire"
	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/ppo/sweep"
)

// instanceSource gives an observer its instances.
type instanceSource struct {
	problem envs.Problem
	dataset []envs.Instance
	seed    uint64
	count   int // 0 if the agent decides
	latest  envs.Instance
}

func (s *instanceSource) at(index int) observe.Source {
	return func(rng *rand.Rand) (instance envs.Instance, err error) {
		if rng == nil && s.dataset != nil {
			s.latest = s.dataset[index%len(s.dataset)]
		} else {
			s.latest, err = s.problem.Generate(cmp.Or(rng, parallel.DatasetStream.Rand(s.seed, 0, index)))
		}
		return s.latest, err
	}
}

func (s *instanceSource) endless() observe.Source {
	index := -1
	return func(rng *rand.Rand) (envs.Instance, error) {
		index++
		return s.at(index)(rng)
	}
}

func (o *observeOptions) source(ctx context.Context, c *cli.Context, agent *wire.DescribeResponse) (s *instanceSource, err error) {
	s = &instanceSource{seed: o.seed, count: o.episodes}
	s.problem, err = observedProblem(c, agent)
	if err != nil {
		return nil, fault.Input(err)
	}
	switch {
	case agent.GetLearning() && (o.data != "" || o.out != ""):
		return nil, fault.Inputf("--data and --out do not apply: the agent is learning, and chooses the instances itself")
	case o.data != "":
		datasets, err := datasetsOf(s.problem, agent.GetEnv())
		if err == nil {
			s.dataset, err = datasets.ReadDataset(o.data)
		}
		s.count = cmp.Or(s.count, len(s.dataset))
		if err != nil {
			return nil, fault.Input(err)
		}
	case !agent.GetLearning():
		s.count = cmp.Or(s.count, 10)
	}
	return s, envs.Prepare(ctx, s.problem, 1)
}

// observedProblem returns the agent's problem, changed by the flags. Files come from the flags alone, so that an agent
// can never make an observer run a program.
func observedProblem(c *cli.Context, agent *wire.DescribeResponse) (envs.Problem, error) {
	if agent.GetEnv() == serve.External {
		return nil, errors.New("the agent's environment is external, so it needs an observer of your own, such as examples/observer.py")
	}
	if c.IsSet("env") && chosenEnv(c) != agent.GetEnv() {
		return nil, fmt.Errorf("--env is %s, but the agent serves %s", chosenEnv(c), agent.GetEnv())
	}
	settings, err := sweep.StoredSettings(logs.Settings{Env: agent.GetEnv(), Flags: agent.GetSettings()})
	if err != nil {
		return nil, err
	}
	if err := errors.Join(checkOwnFlags(c, settings), apply(c, settings.Problem)); err != nil {
		return nil, err
	}
	problem, err := settings.Problem.Problem()
	if err != nil {
		return nil, err
	}
	own := sweep.Stored(settings.Env, settings.Problem, problem)
	agentFlags := logs.Settings{Env: agent.GetEnv(), Flags: agent.GetSettings()}.Migrated()
	for _, name := range slices.Sorted(maps.Keys(own.Flags)) {
		theirs := agentFlags[name]
		isFile := own.Paths[name] != "" && own.Flags[name] != ""
		if isFile && !c.IsSet(name) {
			return nil, fmt.Errorf("the agent names a file for --%s; give that flag here instead", name)
		}
		if agent.GetLearning() && theirs != own.Flags[name] {
			return nil, fmt.Errorf("the agent learns with --%s %q, and here it is %q; give the same value, or a copy of the same files",
				name, theirs, own.Flags[name])
		}
	}
	s := problem.Shape()
	theirs := agent.GetShape()
	if s.Node != int(theirs.GetNode()) || s.Candidate != int(theirs.GetCandidate()) ||
		s.Option != int(theirs.GetOption()) || s.State != int(theirs.GetState()) {
		return nil, fmt.Errorf("the agent takes the features {%v}, but the environment here gives %+v", theirs, s)
	}
	return problem, nil
}
