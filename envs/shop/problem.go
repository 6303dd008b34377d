package shop

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/internal/dataset"
	"github.com/ppotrain/ppotrain/envs/shop/internal/episode"
	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
	"github.com/ppotrain/ppotrain/envs/shop/internal/online"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/setting"
)

// Name is the environment's name in the registry.
const Name = "shop"

// OnlineFlag is the flag that sets [Rules.Online].
const OnlineFlag = "online"

func init() {
	envs.Register(Name, func() envs.Settings { return DefaultSettings() }, "objectives", OnlineFlag, "noise", "replan-moves")
}

// Settings configure the problem.
type Settings struct {
	// Generator draws the shops of training and validation.
	Generator gen.ShopGenerator
	// Rules hold for every shop. Their Objectives may also be "any", for a random blend in each.
	Rules
	// Features is "priced", which shows the goal to the policy, or "shop", which knows only the makespan.
	Features string
}

// DefaultSettings returns small factories, judged by tardiness and energy.
func DefaultSettings() *Settings {
	return &Settings{Generator: gen.DefaultShopGenerator(), Rules: DefaultRules(), Features: episode.Priced.String()}
}

// Flags implements [envs.Settings].
func (s *Settings) Flags(flags *flag.FlagSet) {
	s.Generator.Flags(flags)
	flags.StringVar(&s.Objectives, "objectives", s.Objectives, "`LIST` of one to four of "+
		strings.Join(Objectives(nil).Names(), ", ")+"; or any, for a random blend of them in each shop")
	flags.BoolVar(&s.Online, OnlineFlag, s.Online, "decide as the jobs arrive, without knowing of any before its release")
	flags.Var(setting.Value(&s.Noise), "noise", "under --online, each duration differs from its plan by up to this `SHARE`")
	flags.Var(setting.Value(&s.ReplanMoves), "replan-moves", "under --online, the method replan searches for `N` moves at each arrival")
	flags.StringVar(&s.Features, "features", s.Features,
		"`KIND` of features: priced, which show the goal; or shop, for the makespan alone")
}

// Training implements [envs.Tuned]. A shop that is known in advance is learnt far faster from search's examples than
// from rewards alone, and a lambda below 1 makes its policy myopic. Online, examples teach a policy to wait for what it
// cannot foresee, which takes more updates to unlearn than one weight of a sweep has.
func (s *Settings) Training() map[string]string {
	defaults := map[string]string{
		"encoder": "attention", "hidden": "32", "gnn-layers": "1", "neighbour-pooling": "average",
		"envs": "32", "group": "4", "epochs": "1", "minibatches": "8", "imitation": "1", "imitation-moves": "400",
		"gamma": "1", "lambda": "1", "normalize-advantages": "true", "lr": "0.003", "entropy-coef": "0.02",
		"updates": "90", "lr-decay-every": "60", "validation-count": "100",
	}
	if s.Online {
		maps.Copy(defaults, map[string]string{
			"envs": "16", "imitation": "0", "lambda": "0.998", "entropy-coef": "0.01", "encode-every": "64",
		})
	}
	return defaults
}

// Problem implements [envs.Settings]. The problem also implements [envs.Datasets].
func (s *Settings) Problem() (envs.Problem, error) {
	p := &problem{generator: s.Generator, rules: s.Rules}
	var viewErr, objectivesErr error
	p.view, viewErr = s.view()
	if !strings.EqualFold(strings.TrimSpace(s.Objectives), anyObjectives) {
		p.objectives, objectivesErr = parseObjectives(s.Objectives)
	}
	if err := errors.Join(s.Generator.Validate(), s.validate(), viewErr, objectivesErr); err != nil {
		return nil, err
	}
	if p.view == episode.Classic && (s.Online || !p.onlyMakespan()) {
		return nil, errors.New("--features shop shows only the makespan of a shop that is known in advance; give --objectives makespan, or leave --features out")
	}
	return p, nil
}

// view is for a shop that is known in advance. An online one has only its own, which a base checkpoint names.
func (s *Settings) view() (episode.View, error) {
	if s.Features != online.View {
		return parseView(s.Features)
	}
	if !s.Online {
		return 0, errors.New("the features are those of an online policy, and need --online")
	}
	return episode.Priced, nil
}

func parseView(text string) (episode.View, error) {
	for _, view := range []episode.View{episode.Priced, episode.Classic} {
		if strings.EqualFold(strings.TrimSpace(text), view.String()) {
			return view, nil
		}
	}
	return 0, fmt.Errorf("a shop has no features %.40q; they are priced or shop", text)
}

type problem struct {
	generator  gen.ShopGenerator
	rules      Rules
	view       episode.View
	objectives []floor.Objective // nil for a blend
}

func (p *problem) onlyMakespan() bool {
	return slices.Equal(p.objectives, []floor.Objective{floor.Makespan})
}

func (p *problem) Shape() envs.Shape {
	if p.rules.Online {
		return online.Shape()
	}
	return p.view.Shape()
}

func (p *problem) objectiveList() (list envs.ObjectiveList) {
	if p.objectives == nil {
		return blendObjective()
	}
	all := Objectives(nil)
	for _, objective := range p.objectives {
		list = append(list, all[objective])
	}
	return list
}

func (p *problem) Generate(rng *rand.Rand) (envs.Instance, error) {
	draw := p.generator.Generate
	switch {
	case p.objectives == nil && p.rules.Online:
		return p.drawBlendedStream(rng)
	case p.objectives == nil:
		return drawBlended(&p.generator, rng)
	case p.rules.Online:
		draw = p.generator.Stream
	case p.onlyMakespan() && p.generator.Setups+p.generator.Releases == 0:
		draw = p.generator.Classic
	}
	data, err := draw(rng)
	if err != nil {
		return nil, err
	}
	return p.newInstance(data)
}

var errBlendedFile = errors.New("--objectives any draws a blend with each generated shop; for files, name the objectives")

func (p *problem) newInstance(data *gen.Shop) (*Instance, error) {
	if p.objectives == nil {
		return nil, errBlendedFile
	}
	if err := p.rules.checkSize(data); err != nil {
		return nil, err
	}
	in := p.rules.newInstance(data)
	in.view = p.view
	return in.judgedBy(p.objectives)
}

func (p *problem) ReadDataset(path string) ([]envs.Instance, error) {
	return dataset.Read(path, gen.ReadShops, p.newInstance)
}

func (*problem) WriteDataset(w io.Writer, count int, instance func(int) (envs.Instance, error)) error {
	return gen.WriteShops(w, count, dataset.Entries(instance, (*Instance).Data))
}
