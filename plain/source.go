package plain

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/plain/internal/raw"
)

type settings[I any, E Episode] struct {
	problem Problem[I, E]
	define  func() Problem[I, E]
}

func (s settings[I, E]) Flags(flags *flag.FlagSet) {
	if s.problem.Flags != nil {
		s.problem.Flags(flags)
	}
}

// Source has a problem of its own, which later changes to the settings leave alone.
func (s settings[I, E]) Source() (*raw.Source, error) {
	own := settings[I, E]{problem: s.define()}
	if err := setting.Apply(setting.Text(s), own); err != nil {
		return nil, err
	}
	p := &own.problem
	if p.Generate == nil || p.Start == nil {
		return nil, errors.New("a plain problem needs Generate and Start")
	}
	p.MaxSteps = cmp.Or(p.MaxSteps, raw.DefaultMaxSteps)
	return &raw.Source{
		Objectives: p.Objectives, Scales: p.Scales, Rules: slices.Sorted(maps.Keys(p.Rules)), MaxSteps: p.MaxSteps, Slowness: 2,
		HasGraph: p.Graph != nil, HasTimeline: p.Timeline != nil, HasRewards: p.Rewards != nil,
		Generate: func(rng *rand.Rand) (raw.Instance, error) { return &instance[I, E]{p, p.Generate(rng)}, nil },
		Decode:   func(text []byte) (raw.Instance, error) { return decode(p, text) },
	}, nil
}

type instance[I any, E Episode] struct {
	problem *Problem[I, E]
	data    I
}

func decode[I any, E Episode](p *Problem[I, E], text []byte) (raw.Instance, error) {
	in := &instance[I, E]{problem: p}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&in.data); err != nil {
		return nil, err
	}
	again, err := in.JSON()
	if null := []byte("null"); err == nil && bytes.Count(again, null) < bytes.Count(text, null) {
		return nil, errors.New("it has a null where a value is needed") // which encoding/json would take for zero
	}
	return in, err
}

func (in *instance[I, E]) JSON() ([]byte, error) { return json.Marshal(in.data) }

func (in *instance[I, E]) Start(context.Context, raw.Needs) (raw.Episode, error) { return in.start() }

func (in *instance[I, E]) start() (*episode[E], error) {
	e := &episode[E]{own: in.problem.Start(in.data), rewards: in.problem.Rewards}
	return e, e.look()
}

func (in *instance[I, E]) Graph(context.Context) (raw.Offers, []envs.Edge, error) {
	rows, edges := in.problem.Graph(in.data)
	var nodes Offers
	for node, row := range rows {
		nodes.Add(node, row...)
	}
	if nodes.err != nil {
		return raw.Offers{}, nil, fault.Inputf("Graph %w", nodes.err)
	}
	return nodes.offers, edges, nil
}

func (in *instance[I, E]) Follow(
	ctx context.Context, rule string, prices []float64, opening []envs.Step,
) ([]envs.Step, []float64, error) {
	e, err := in.start()
	if err != nil {
		return nil, nil, err
	}
	steps, err := e.repeat(ctx, opening)
	for err == nil && len(e.state.Candidates.IDs) > 0 {
		if len(steps) == in.problem.MaxSteps {
			return nil, nil, fault.Inputf("the episode has not ended after %d steps", len(steps))
		}
		var step envs.Step
		step, err = e.lowest(ctx, in.problem.Rules[rule], prices)
		if err == nil {
			steps = append(steps, step)
			err = cmp.Or(e.take(step), ctx.Err())
		}
	}
	return steps, e.state.Totals, err
}

func (in *instance[I, E]) Timeline(ctx context.Context, steps []envs.Step) ([]envs.Assignment, error) {
	e, err := in.start()
	if err != nil {
		return nil, err
	}
	taken, err := e.repeat(ctx, steps)
	if err == nil && len(taken) < len(steps) {
		err = fmt.Errorf("step %d of the solution is not on offer", len(taken)+1)
	}
	if err != nil {
		return nil, err
	}
	return in.problem.Timeline(e.own), nil
}

type episode[E Episode] struct {
	own                 E
	rewards             func(E) []float64
	state               raw.State
	candidates, options Offers
	sorted              []int32
}

func (e *episode[E]) State() *raw.State { return &e.state }

// look asks for the state.
func (e *episode[E]) look() error {
	e.candidates.offers.Reset()
	e.own.Candidates(&e.candidates)
	e.state.Candidates = e.candidates.offers
	e.state.Totals = e.own.Totals()
	if err := e.checkIDs(&e.candidates); err != nil {
		return fault.Inputf("Candidates %w", err)
	}
	return nil
}

func (e *episode[E]) checkIDs(o *Offers) error {
	e.sorted = append(e.sorted[:0], o.offers.IDs...)
	slices.Sort(e.sorted)
	if len(slices.Compact(e.sorted)) < len(o.offers.IDs) {
		return fmt.Errorf("gives an ID twice, in %v", o.offers.IDs)
	}
	return o.err
}

func (e *episode[E]) Options(_ context.Context, candidate int) (*raw.Offers, error) {
	node := e.state.Candidates.IDs[candidate]
	e.options.offers.Reset()
	e.own.Options(int(node), &e.options)
	if err := e.checkIDs(&e.options); err != nil {
		return nil, fault.Inputf("Options(%d) %w", node, err)
	}
	return &e.options.offers, nil
}

func (e *episode[E]) Step(_ context.Context, candidate, option int) error {
	return e.take(envs.Step{Node: e.state.Candidates.IDs[candidate], Option: e.options.offers.IDs[option]})
}

func (e *episode[E]) take(step envs.Step) error {
	e.own.Step(int(step.Node), int(step.Option))
	if e.rewards != nil {
		e.state.Rewards = e.rewards(e.own)
	}
	return e.look()
}

// repeat takes some steps for as long as they are on offer, and returns those.
func (e *episode[E]) repeat(ctx context.Context, steps []envs.Step) (taken []envs.Step, _ error) {
	for _, step := range steps {
		candidate := slices.Index(e.state.Candidates.IDs, step.Node)
		if candidate < 0 {
			break
		}
		options, err := e.Options(ctx, candidate)
		if err != nil || !slices.Contains(options.IDs, step.Option) {
			return taken, err
		}
		if err := e.take(step); err != nil {
			return nil, err
		}
		taken = append(taken, step)
	}
	return taken, nil
}

// lowest returns the first of the steps that a rule scores lowest.
func (e *episode[E]) lowest(ctx context.Context, rule func(E, int, int, []float64) float64, prices []float64) (best envs.Step, _ error) {
	least, found := math.Inf(1), false
	for candidate, node := range e.state.Candidates.IDs {
		options, err := e.Options(ctx, candidate)
		if err != nil {
			return best, err
		}
		for _, option := range options.IDs {
			score := rule(e.own, int(node), int(option), prices)
			if math.IsNaN(score) {
				return best, fault.Inputf("the rule's score of candidate %d with option %d is not a number", node, option)
			}
			if score < least || !found {
				least, found = score, true
				best = envs.Step{Node: node, Option: option}
			}
		}
	}
	if !found {
		return best, fault.Inputf("no candidate has an option")
	}
	return best, nil
}
