package raw

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/textfile"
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

const maxDatasetBytes = 1 << 30

// ReadDataset reads a JSON list of instances. A file that holds an object is one instance.
func (p *problem) ReadDataset(path string) (instances []envs.Instance, _ error) {
	data, err := textfile.Read(path, maxDatasetBytes)
	if err != nil {
		return nil, err
	}
	items, err := splitDataset(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for i, item := range items {
		raw, err := p.source.Decode(item)
		if err != nil {
			return nil, fmt.Errorf("%s: instance %d: %w", path, i, err)
		}
		instances = append(instances, &instance{problem: p, raw: raw, view: p.own})
	}
	return instances, nil
}

func splitDataset(data []byte) ([]json.RawMessage, error) {
	var compact bytes.Buffer
	var whole json.RawMessage
	err := json.Unmarshal(data, &whole)
	if syntax, is := errors.AsType[*json.SyntaxError](err); is {
		line := 1 + bytes.Count(data[:syntax.Offset], []byte("\n"))
		return nil, fmt.Errorf("line %d: %w; expected a JSON list of instances", line, err)
	}
	if err := json.Compact(&compact, whole); err != nil {
		return nil, err
	}
	if whole[0] == '{' {
		return []json.RawMessage{compact.Bytes()}, nil
	}
	var items []json.RawMessage
	err = json.Unmarshal(compact.Bytes(), &items)
	if err != nil || len(items) == 0 {
		return nil, errors.New("expected a JSON list of at least one instance")
	}
	return items, nil
}

// WriteDataset puts each instance on a line of its own.
func (p *problem) WriteDataset(w io.Writer, count int, instanceAt func(index int) (envs.Instance, error)) error {
	before := "[\n"
	for i := range count {
		in, err := instanceAt(i)
		if err != nil {
			return err
		}
		text, err := in.(*instance).raw.JSON()
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintf(w, "%s%s", before, text); err != nil {
			return err
		}
		before = ",\n"
	}
	_, err := io.WriteString(w, "\n]\n")
	return err
}
