package serve

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/setting"
)

// External is the name of the environment that stands for one in another program.
const External = "external"

func init() {
	envs.Register(External, func() envs.Settings {
		return &external{widths: []int{8, 8, 8, 8}, names: envs.TimeAndCost().Names()}
	})
}

type external struct {
	widths []int
	names  []string // of the objectives
}

func (e *external) Flags(flags *flag.FlagSet) {
	flags.Var(setting.List(&e.widths), "features", "`WIDTHS` of a node, a candidate, an option and the state")
	flags.Var(setting.Names(&e.names), "objectives", "`NAMES` of the one to four totals that an episode ends with")
}

// About implements [envs.DescribedProblem].
func (e *external) About() (about envs.About) {
	for _, name := range e.names {
		about.Objectives = append(about.Objectives, envs.Objective{Name: name})
	}
	return about
}

func (e *external) Problem() (envs.Problem, error) {
	if len(e.widths) != 4 {
		return nil, errors.New("--features needs four widths: of a node, a candidate, an option and the state")
	}
	if err := e.About().Objectives.Check(); err != nil {
		return nil, fmt.Errorf("--objectives: %w", err)
	}
	return e, setting.EachWithin("features", e.widths, 1, 1024)
}

func (e *external) Shape() envs.Shape {
	return envs.Shape{Node: e.widths[0], Candidate: e.widths[1], Option: e.widths[2], State: e.widths[3]}
}

func (*external) Generate(*rand.Rand) (envs.Instance, error) { return nil, envs.ErrNoInstances }
