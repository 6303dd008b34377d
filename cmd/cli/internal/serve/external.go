package serve

import (
	"errors"
	"flag"
	"math/rand/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/setting"
)

// External is the name of the environment that stands for one in another program.
const External = "external"

func init() {
	envs.Register(External, func() envs.Settings { return &external{widths: []int{8, 8, 8, 8}} })
}

type external struct{ widths []int }

func (e *external) Flags(flags *flag.FlagSet) {
	flags.Var(setting.List(&e.widths), "features", "`WIDTHS` of a node, a candidate, an option and the state")
}

func (e *external) Problem() (envs.Problem, error) {
	if len(e.widths) != 4 {
		return nil, errors.New("--features needs four widths: of a node, a candidate, an option and the state")
	}
	return e, setting.EachWithin("features", e.widths, 1, 1024)
}

func (e *external) Shape() envs.Shape {
	return envs.Shape{Node: e.widths[0], Candidate: e.widths[1], Option: e.widths[2], State: e.widths[3]}
}

func (*external) Generate(*rand.Rand) (envs.Instance, error) { return nil, envs.ErrNoInstances }
