package python

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/plain/internal/raw"
)

const settingsFlag = "settings"

const (
	// overlap is how many episodes keep one child busy: about half of them are with it while the others are scored.
	overlap = 32
	// slowness is about how many times as long a step takes in Python as one of a built-in environment does.
	slowness = 30
)

// arguments are those of the class, as a JSON object with sorted keys, or empty.
type arguments struct {
	class *Class
	text  string
}

func (a *arguments) Flags(flags *flag.FlagSet) {
	flags.Var(a, settingsFlag, "`ARGUMENTS` of a Python class, as in tasks=30,kind=urban, or as a JSON object")
}

func (a *arguments) String() string { return a.text }

// argumentName begins an argument, after a separator. Other commas belong to a value, such as a list.
var argumentName = regexp.MustCompile(`(?:^|[,;])\s*([\pL_][\pL\d_]*)\s*=`)

func (a *arguments) Set(text string) error {
	values, err := parseArguments(strings.TrimSpace(text))
	if err != nil {
		return err
	}
	a.text = ""
	if len(values) == 0 {
		return nil
	}
	canonical, err := json.Marshal(values)
	a.text = string(canonical)
	return err
}

// parseArguments takes a value that is not JSON for a text.
func parseArguments(text string) (map[string]json.RawMessage, error) {
	values := map[string]json.RawMessage{}
	if strings.HasPrefix(text, "{") {
		return values, json.Unmarshal([]byte(text), &values)
	}
	names := argumentName.FindAllStringSubmatchIndex(text, -1)
	if text != "" && (len(names) == 0 || names[0][0] > 0) {
		return nil, errors.New("expected NAME=VALUE, as in tasks=30,kind=urban")
	}
	for i, at := range names {
		end := len(text)
		if i+1 < len(names) {
			end = names[i+1][0]
		}
		name := text[at[2]:at[3]]
		value := strings.TrimSpace(text[at[1]:end])
		if values[name] != nil {
			return nil, fmt.Errorf("%s is given twice", name)
		}
		value = cmp.Or(map[string]string{"True": "true", "False": "false", "None": "null"}[value], value)
		values[name] = json.RawMessage(value)
		if !json.Valid(values[name]) {
			values[name], _ = json.Marshal(value) // any text can be quoted
		}
	}
	return values, nil
}

// Source makes an object of the class.
func (a *arguments) Source() (*raw.Source, error) {
	c, settings := a.class, a.text
	var d struct {
		Objectives, Rules        []string
		Scales                   []float64
		Graph, Timeline, Rewards bool
		MaxSteps                 int `json:"max_steps"`
	}
	ctx := c.environment.Context
	if err := askJSON(ctx, c.idlest(), question{Ask: "describe", Settings: settings}, nil, &d); err != nil {
		return nil, err
	}
	maxSteps := cmp.Or(max(d.MaxSteps, 0), raw.DefaultMaxSteps)
	decode := func(text []byte) (raw.Instance, error) { //nolint:unparam // raw.Source sets the signature
		return &instance{class: c, settings: settings, maxSteps: maxSteps, key: c.handles.Add(1), text: text}, nil
	}
	generate := func(rng *rand.Rand) (raw.Instance, error) {
		got, err := c.idlest().ask(ctx, question{Ask: "generate", Settings: settings, Seed: []uint64{rng.Uint64(), rng.Uint64()}}, nil)
		if err != nil {
			return nil, err
		}
		return decode(slices.Clone(got.data))
	}
	return &raw.Source{
		Objectives: d.Objectives, Scales: d.Scales, Rules: d.Rules, HasGraph: d.Graph, HasTimeline: d.Timeline, HasRewards: d.Rewards,
		MaxSteps: maxSteps, Overlap: overlap, Slowness: slowness, Prepare: c.prepare, Generate: generate, Decode: decode,
	}, nil
}

// instance is held as its JSON, and sent to a child when that first needs it.
type instance struct {
	class    *Class
	settings string
	maxSteps int
	key      int32
	text     []byte

	mu    sync.Mutex // guards the graph, once it is known
	nodes raw.Offers
	edges []envs.Edge
}

func (in *instance) JSON() ([]byte, error) { return in.text, nil }

func (in *instance) Graph(ctx context.Context) (raw.Offers, []envs.Edge, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.nodes.IDs != nil {
		return in.nodes, in.edges, nil
	}
	got, err := in.class.idlest().ask(ctx, question{Ask: "graph"}, in)
	if err != nil {
		return raw.Offers{}, nil, err
	}
	in.edges = nil
	for pair := range slices.Chunk(got.pairs(), 2) {
		in.edges = append(in.edges, envs.Edge{From: pair[0], To: pair[1]})
	}
	in.nodes = got.offers()
	return in.nodes, in.edges, got.err
}

func (in *instance) Follow(ctx context.Context, rule string, prices []float64, opening []envs.Step) ([]envs.Step, []float64, error) {
	q := question{Ask: "follow", Rule: rule, Prices: prices, Steps: pairsOf(opening), MaxSteps: in.maxSteps}
	got, err := in.class.idlest().ask(ctx, q, in)
	if err != nil {
		return nil, nil, err
	}
	var steps []envs.Step
	for pair := range slices.Chunk(got.pairs(), 2) {
		steps = append(steps, envs.Step{Node: pair[0], Option: pair[1]})
	}
	totals := got.totals(nil)
	return steps, totals, got.err
}

func (in *instance) Timeline(ctx context.Context, steps []envs.Step) (timeline []envs.Assignment, _ error) {
	err := askJSON(ctx, in.class.idlest(), question{Ask: "timeline", Steps: pairsOf(steps)}, in, &timeline)
	return timeline, err
}

func pairsOf(steps []envs.Step) (pairs [][2]int32) {
	for _, step := range steps {
		pairs = append(pairs, [2]int32{step.Node, step.Option})
	}
	return pairs
}
