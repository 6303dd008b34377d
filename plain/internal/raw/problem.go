package raw

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/fault"
)

// problem is a source with its chosen objectives and its scales.
type problem struct {
	name       string
	source     *Source
	objectives envs.ObjectiveList
	chosen     []int // their indices among the source's
	own        *view
	views      sync.Map // of checkpoints, by their text
	// The features that the source now gives.
	candidateWidth, optionWidth int
	warnings                    []string
}

func (p *problem) Shape() envs.Shape { return p.own.shape }

func (p *problem) About() envs.About {
	_, label, prefixed := strings.Cut(p.name, ":")
	if !prefixed {
		label = p.name
	}
	return envs.About{
		Objectives: p.objectives, Label: label, Warnings: p.warnings, Prepare: p.source.Prepare, JSONDatasets: true,
		MostOffered: func() (candidates, options int) { return p.own.MostOffered[0], p.own.MostOffered[1] },
	}
}

func (p *problem) Generate(rng *rand.Rand) (envs.Instance, error) {
	raw, err := p.source.Generate(rng)
	if err != nil {
		return nil, err
	}
	return &instance{problem: p, raw: raw, view: p.own}, nil
}

// pick returns the chosen ones of the source's totals. Before a featureless episode ends, there may be none.
func (p *problem) pick(totals []float64) (picked envs.Objectives) {
	for i, objective := range p.chosen {
		if objective < len(totals) {
			picked.Set(i, totals[objective])
		}
	}
	return picked
}

// viewOf returns the view that a checkpoint names, if the problem still fits it.
func (p *problem) viewOf(text string) (*view, error) {
	if known, found := p.views.Load(text); found {
		return known.(*view), nil
	}
	s, err := parseScales(text)
	switch {
	case err != nil:
		return nil, fault.Input(err)
	case !slices.Equal(s.Objectives, p.objectives.Names()):
		return nil, fault.Inputf("the policy was trained for the objectives %s, not %s", strings.Join(s.Objectives, ","), p.objectives)
	case len(s.Candidate) != p.candidateWidth || len(s.Option) != p.optionWidth:
		return nil, fault.Inputf("the policy was trained on %d features of a candidate and %d of an option, "+
			"but the problem now gives %d and %d; train it again", len(s.Candidate), len(s.Option), p.candidateWidth, p.optionWidth)
	case len(s.Node) > 0 && !p.source.HasGraph:
		return nil, fault.Inputf("the policy was trained with a graph, which the problem no longer gives; train it again")
	}
	v := newView(s)
	p.views.Store(text, v)
	return v, nil
}

var (
	objectiveName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]{0,39}$`)
	ruleName      = regexp.MustCompile(`^[a-z][a-z0-9_]{0,39}$`)
	// otherMethods are the names that commands give to other methods than a problem's rules.
	otherMethods = []string{"ppo", "random", "ga", "nsga2", "all", "rules", "reference", "search"}
)

// choose checks the source's names, and sets the objectives.
func (p *problem) choose(names string) (err error) {
	var all envs.ObjectiveList
	for _, name := range p.source.Objectives {
		if !objectiveName.MatchString(name) || all.Index(name) >= 0 {
			return fmt.Errorf("the objective %.50q needs a name of its own, of at most 40 letters, digits and underscores", name)
		}
		all = append(all, envs.Objective{Name: name})
	}
	for _, name := range p.source.Rules {
		if !ruleName.MatchString(name) || slices.Contains(otherMethods, name) {
			return fmt.Errorf("the rule %.50q needs a name of small letters, digits and underscores, and none of %v", name, otherMethods)
		}
	}
	unusable := func(scale float64) bool { return !(scale > 0) || !finite(scale) }
	switch scales := p.source.Scales; {
	case len(all) == 0:
		return fmt.Errorf("%s names no objectives", p.name)
	case scales != nil && (len(scales) != len(all) || slices.ContainsFunc(scales, unusable)):
		return fmt.Errorf("the scales are %v; give a positive amount for each of %s", scales, all)
	}
	p.objectives, err = all.Choose(cmp.Or(names, all.String()))
	if err != nil {
		return fmt.Errorf("--objectives: %w", err)
	}
	for _, objective := range p.objectives {
		p.chosen = append(p.chosen, all.Index(objective.Name))
	}
	return nil
}
