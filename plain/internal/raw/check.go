package raw

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/fault"
)

// check finds the mistakes that would not fail by themselves, but spoil a result. It also sets the features' widths.
func (p *problem) check(ctx context.Context) error {
	instance, err := p.checkGenerate()
	if err != nil {
		return err
	}
	p.candidateWidth, p.optionWidth = unknown, unknown
	alone, err := p.record(ctx, instance, 0)
	if err != nil {
		return err
	}
	if err := alone.finish(ctx); err != nil {
		return err
	}
	p.candidateWidth, p.optionWidth = alone.candidateWidth, alone.optionWidth
	if err := p.checkRepeat(ctx, instance, alone); err != nil {
		return err
	}
	if greatest := slices.Max(alone.nodes); int(greatest) > 100*(len(alone.path)+10) {
		p.warnings = append(p.warnings, fmt.Sprintf("%s numbers a candidate %d in an episode of %d steps; "+
			"it would train faster with candidates numbered from 0, without gaps", p.name, greatest, len(alone.path)))
	}
	return p.checkOptional(ctx, instance, alone.path)
}

func (p *problem) checkGenerate() (instance Instance, err error) {
	var texts [2][]byte
	for i := range texts {
		instance, err = p.source.Generate(probe(0))
		if err != nil {
			return nil, err
		}
		texts[i], err = instance.JSON()
		if err != nil {
			return nil, err
		}
	}
	if !bytes.Equal(texts[0], texts[1]) {
		return nil, fault.Inputf("generate() gave two different instances for one seed; it must draw only from the rng that it is given")
	}
	return instance, nil
}

// checkRepeat makes an episode's choices again, while another episode goes on and all options are looked at.
func (p *problem) checkRepeat(ctx context.Context, instance Instance, alone *recording) error {
	again, err := p.record(ctx, instance, 0)
	if err != nil {
		return err
	}
	other, err := p.record(ctx, instance, 1)
	if err != nil {
		return err
	}
	again.curious = true
	for !again.done() && err == nil {
		if !other.done() {
			err = other.step(ctx)
		}
		if err == nil && !again.done() {
			err = again.step(ctx)
		}
		if !slices.Equal(again.seen, alone.seen[:min(len(again.seen), len(alone.seen))]) {
			break
		}
	}
	const advice = "An episode must keep its state to itself, draw no random numbers, and change only in step(); " +
		"whatever is random belongs in the instance"
	if err != nil {
		return fmt.Errorf("with two episodes in progress: %w\n%s", err, advice)
	}
	if !slices.Equal(again.seen, alone.seen) {
		return fault.Inputf("the same choices gave another episode, by step %d. %s", max(again.steps, 1), advice)
	}
	return nil
}

func (p *problem) checkOptional(ctx context.Context, instance Instance, path []envs.Step) error {
	for _, rule := range p.source.Rules {
		prices := slices.Repeat([]float64{1}, len(p.source.Objectives))
		if _, _, err := instance.Follow(ctx, rule, prices, nil); err != nil {
			return fmt.Errorf("rule %s: %w", rule, err)
		}
	}
	if !p.source.HasTimeline {
		return nil
	}
	_, err := checkedTimeline(ctx, instance, path)
	return err
}

// recording is a random episode, and all that it has shown.
type recording struct {
	*guarded
	rng     *rand.Rand
	curious bool // it also asks for the options of other candidates
	seen    []float64
	nodes   []int32
	path    []envs.Step
}

func (p *problem) record(ctx context.Context, instance Instance, seed uint64) (*recording, error) {
	g, err := guard(ctx, p.source, instance, Needs{}, p.candidateWidth, p.optionWidth)
	return &recording{guarded: g, rng: rand.New(rand.NewPCG(2, seed))}, err
}

func (r *recording) finish(ctx context.Context) (err error) {
	for err == nil && !r.done() {
		err = r.step(ctx)
	}
	return err
}

func (r *recording) step(ctx context.Context) error {
	number := r.steps + 1
	if err := r.choose(ctx); err != nil {
		return fmt.Errorf("step %d: %w", number, err)
	}
	r.seen = append(r.seen, r.State().Totals...)
	return nil
}

func (r *recording) choose(ctx context.Context) error {
	candidates := &r.State().Candidates
	r.note(candidates)
	count := len(candidates.IDs)
	candidate := r.rng.IntN(count)
	if r.curious {
		if _, err := r.Options(ctx, (candidate+1)%count); err != nil {
			return err
		}
	}
	options, err := r.Options(ctx, candidate)
	if err != nil {
		return err
	}
	r.note(options)
	option := r.rng.IntN(len(options.IDs))
	step := envs.Step{Node: candidates.IDs[candidate], Option: options.IDs[option]}
	r.path = append(r.path, step)
	r.nodes = append(r.nodes, step.Node)
	if r.curious {
		if _, err := r.Options(ctx, (candidate+count-1)%count); err != nil {
			return err
		}
		if _, err := r.Options(ctx, candidate); err != nil {
			return err
		}
	}
	return r.Step(ctx, candidate, option)
}

// note keeps a sum in place of the offers, which an endless episode would fill the memory with.
func (r *recording) note(offers *Offers) {
	sum := 0.0
	for i, id := range offers.IDs {
		sum += float64(i+1) * float64(id+1)
	}
	r.seen = append(r.seen, sum)
	sum = 0
	for i, feature := range offers.Features {
		sum += float64(i+1) * float64(feature)
	}
	r.seen = append(r.seen, sum)
}
