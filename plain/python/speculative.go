package python

import (
	"context"
	"runtime"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/plain/internal/raw"
)

// speculative is a featureless episode. The child plays ahead by the expected steps, so that one which goes as expected
// takes a single exchange. If the caller then chooses otherwise, it is played again from its start.
type speculative struct {
	instance *instance
	session  *session
	taken    []envs.Step
	expected []envs.Step // what is left of them
	// frames run from the caller's present state to the child's.
	frames []frame
	state  raw.State
}

// frame is a state, and the step that the child took from it. A part of the step that it did not choose is none.
type frame struct {
	candidates, options raw.Offers
	step                envs.Step
}

func (e *speculative) State() *raw.State {
	e.state.Candidates = e.frames[0].candidates
	return &e.state
}

// restart begins a new episode in a child, which repeats the steps so far.
func (e *speculative) restart(ctx context.Context) error {
	if e.session != nil {
		e.session.abandon()
	}
	e.session = e.instance.class.newSession()
	runtime.AddCleanup(e, (*session).abandon, e.session)
	r := request{operation: startOperation, first: e.instance.key, second: featureless, instance: e.instance}
	r.payload = appendSteps(nil, e.taken)
	if err := e.playAhead(ctx, r); err != nil {
		return err
	}
	if len(e.frames) <= len(e.taken) {
		return errUnrepeatable
	}
	e.frames = e.frames[len(e.taken):]
	return nil
}

var errUnrepeatable = fault.Inputf("the same choices gave another episode; whatever is random belongs in the instance")

// playAhead reads frames until one has no whole step, and then the totals if the episode has ended.
func (e *speculative) playAhead(ctx context.Context, r request) error {
	r.payload = appendSteps(r.payload, e.expected)
	got, err := e.session.call(ctx, r)
	if err != nil {
		return err
	}
	e.frames = nil
	for whole := true; whole && got.err == nil; {
		f := frame{candidates: got.offers(), step: envs.Step{Node: got.int(), Option: got.int()}}
		if f.step.Node != none {
			f.options = got.offers()
		}
		e.frames = append(e.frames, f)
		whole = f.step.Option != none
	}
	e.state.Totals = got.totals(e.state.Totals)
	if len(e.frames[len(e.frames)-1].candidates.IDs) == 0 {
		e.session.leave()
	}
	return got.err
}

// override has the child take a step from the present state, in place of the one that was expected of its node.
func (e *speculative) override(ctx context.Context, step envs.Step) (err error) {
	e.forget(step.Node)
	e.expected = slices.Insert(e.expected, 0, step)
	if len(e.frames) > 1 {
		err = e.restart(ctx)
	} else {
		err = e.playAhead(ctx, request{operation: aheadOperation})
	}
	if err == nil && e.frames[0].step.Node != step.Node {
		return errUnrepeatable
	}
	return err
}

// next returns the index of a node's next expected step, or -1.
func (e *speculative) next(node int32) int {
	return slices.IndexFunc(e.expected, func(step envs.Step) bool { return step.Node == node })
}

func (e *speculative) forget(node int32) {
	if at := e.next(node); at >= 0 {
		e.expected = slices.Delete(e.expected, at, at+1)
	}
}

func (e *speculative) Options(ctx context.Context, candidate int) (*raw.Offers, error) {
	step := envs.Step{Node: e.frames[0].candidates.IDs[candidate], Option: none}
	if step.Node != e.frames[0].step.Node {
		if at := e.next(step.Node); at >= 0 {
			step = e.expected[at]
		}
		if err := e.override(ctx, step); err != nil {
			return nil, err
		}
	}
	return &e.frames[0].options, nil
}

func (e *speculative) Step(ctx context.Context, candidate, option int) error {
	step := envs.Step{Node: e.frames[0].candidates.IDs[candidate], Option: e.frames[0].options.IDs[option]}
	if step != e.frames[0].step {
		if err := e.override(ctx, step); err != nil {
			return err
		}
	}
	if step != e.frames[0].step {
		return errUnrepeatable
	}
	e.forget(step.Node)
	e.taken = append(e.taken, step)
	e.frames = e.frames[1:]
	return nil
}
