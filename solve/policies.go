package solve

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/models"
	"github.com/ppotrain/ppotrain/validate"
)

// ErrNoPolicy is wrapped by the error for a source that lacks the kind of policy that a method needs.
var ErrNoPolicy = errors.New("no such policy")

// reworded has a message of its own, and counts as another error.
type reworded struct {
	error
	kind error
}

func (r reworded) Is(target error) bool { return target == r.kind }

func absentf(format string, args ...any) error {
	return reworded{fmt.Errorf(format, args...), ErrNoPolicy}
}

// Policies are those of one source. Each kind is read when it is first needed, so that a method does not depend on
// files that it has no use for. They are safe for concurrent use.
type Policies struct {
	// Source names them in messages.
	Source string
	// Weighted returns the policies of the method [Policy], and Front that of [FrontPolicy].
	Weighted func() (validate.PolicySet, error)
	Front    func() (*validate.Policy, error)
}

// Target is what policies must fit.
type Target struct {
	Env   string
	Shape envs.Shape
	// Instance is any one of those to be solved. Only a front policy needs it, since limits may change the features.
	Instance envs.Instance
	// Weights, unless it is empty, picks some of a sweep's checkpoints.
	Weights []envs.Goal
}

// Load returns the policies of a run's folder, of a checkpoint file, or of a name after [models.BuiltinPrefix]. A
// single checkpoint serves at every weight.
func Load(source string, target Target) *Policies {
	if IsBuiltin(source) {
		return target.builtin(source)
	}
	if info, err := os.Stat(source); err == nil && !info.IsDir() {
		return target.checkpoint(source)
	}
	folder := logs.Folder(source)
	return &Policies{
		Source: source,
		Weighted: sync.OnceValues(func() (validate.PolicySet, error) {
			return validate.Policies(folder, target.Env, target.Shape, target.Weights...)
		}),
		Front: sync.OnceValues(func() (*validate.Policy, error) { return target.frontOfRun(folder) }),
	}
}

// Holding returns the policies that consist of one in memory, such as that of a run in training.
func Holding(scope envs.Scope, policy *validate.Policy) *Policies {
	p := Missing(absentf("the policy is for %s", scope.Code()))
	if scope == envs.Front {
		p.Front = func() (*validate.Policy, error) { return policy, nil }
	} else {
		p.Weighted = func() (validate.PolicySet, error) { return validate.PolicySet{scope: policy}, nil }
	}
	return p
}

// Missing returns the policies of no source, with the error that a method which needs one is to give.
func Missing(reason error) *Policies {
	return &Policies{
		Weighted: func() (validate.PolicySet, error) { return nil, reason },
		Front:    func() (*validate.Policy, error) { return nil, reworded{reason, ErrNoPolicy} },
	}
}

func (t Target) checkpoint(source string) *Policies {
	read := sync.OnceValues(func() (*models.Checkpoint, error) {
		checkpoint, _, err := models.Open(source)
		return checkpoint, err
	})
	weighted := func() (validate.PolicySet, error) {
		checkpoint, err := read()
		if err != nil {
			return nil, err
		}
		if checkpoint.Code == envs.Front.Code() {
			return nil, absentf("%s is a front policy, so its method is %s", source, FrontPolicy)
		}
		policy, err := t.policy(source, checkpoint, t.Shape)
		return validate.PolicySet{envs.Conditioned: policy}, err
	}
	front := func() (*validate.Policy, error) {
		checkpoint, err := read()
		if err != nil {
			return nil, err
		}
		if checkpoint.Code != envs.Front.Code() {
			return nil, absentf("%s is not a front policy, which %s needs; give the folder of a run of ppotrain pareto",
				source, FrontPolicy)
		}
		return t.policy(source, checkpoint, t.frontShape())
	}
	return &Policies{Source: source, Weighted: sync.OnceValues(weighted), Front: sync.OnceValues(front)}
}

func (t Target) frontOfRun(folder logs.Folder) (*validate.Policy, error) {
	path := folder.Model(envs.Front.Code())
	checkpoint, _, err := models.Load(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, absentf("%s has no front policy: there is no %s; "+
			"ppotrain pareto trains it, unless it is given --weights or --front=false", folder, path)
	}
	if err != nil {
		return nil, fmt.Errorf("%w\nrun the training command again to restore it from the saved state", err)
	}
	return t.policy(path, checkpoint, t.frontShape())
}

func (t Target) frontShape() envs.Shape {
	d := envs.Describe(t.Instance)
	d.Shape = t.Shape
	return d.Aim(t.Instance, envs.Front).Shape
}

func (t Target) policy(source string, checkpoint *models.Checkpoint, shape envs.Shape) (*validate.Policy, error) {
	policy, err := validate.PolicyOf(checkpoint, t.Env, shape)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	return policy, nil
}

// Aims reports whether the weighted policy was trained under limits. Rules then get the same limits in a decoding.
func (p *Policies) Aims() bool {
	weighted, err := p.Weighted()
	return err == nil && validate.Aims(weighted)
}
