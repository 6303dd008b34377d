package workflow

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/internal/feature"
	"github.com/ppotrain/ppotrain/internal/fault"
)

// Features says what a policy sees of an episode. It is a [flag.Value], and the View of a checkpoint's shape.
type Features int

// The kinds of features.
const (
	Standard Features = iota
	// Myopic is Standard with zeros for all that comes from the forecast and the load balance.
	Myopic
	// Shop is for job shops. The candidates are the operations that contest one machine, each with its route ahead.
	Shop
	// Full is Standard, followed by how a choice packs a machine, what it adds to the bill, and how it meets a deadline.
	Full
)

var featureKinds = []string{Standard: "standard", Myopic: "myopic", Shop: "shop", Full: "full"}

func (f Features) String() string {
	if f < 0 || int(f) >= len(featureKinds) {
		f = Standard
	}
	return featureKinds[f]
}

// Set takes "standard", "myopic", "shop" or "full".
func (f *Features) Set(text string) error {
	index := slices.Index(featureKinds, strings.ToLower(strings.TrimSpace(text)))
	if index < 0 {
		return errors.New("expected standard, myopic, shop or full")
	}
	*f = Features(index)
	return nil
}

func (f Features) shape() envs.Shape {
	s := envs.Shape{Node: nodeFeatures, Candidate: candidateFeatures, Option: optionFeatures, State: stateFeatures}
	switch f {
	case Myopic:
		s.View = f.String()
	case Full:
		s.Candidate, s.Option = s.Candidate+moreCandidateFeatures, s.Option+moreOptionFeatures
		s.State, s.View = s.State+moreStateFeatures, f.String()
	case Shop:
		s = envs.Shape{
			Node: shopNodeFeatures, Candidate: contestantFeatures + routeItems*itemFeatures, Option: shopOptionFeatures,
			State: shopStateFeatures, Items: routeItems, Item: itemFeatures, View: f.String(),
		}
	}
	return s
}

// show returns an episode that has just begun, as a policy sees it.
func (f Features) show(e *episode) envs.Episode {
	switch f {
	case Myopic:
		return newMyopicEpisode(e)
	case Shop:
		return newShopEpisode(e)
	}
	return e
}

// inView takes the name of some [Features].
func (in *Instance) inView(view string) (envs.Instance, error) {
	var f Features
	if err := f.Set(view); err != nil {
		return nil, fmt.Errorf("the policy reads the features %.40q: %w", view, err)
	}
	return in.showing(f)
}

func (in *Instance) showing(f Features) (*Instance, error) {
	if f == in.features {
		return in, nil
	}
	if f == Shop && !in.shop {
		return nil, fault.Inputf("--features shop, and a policy that was trained with it, are for job shops alone, " +
			"and this is a workflow; to train on shops, give --graphs jobshop")
	}
	shown := *in
	shown.features = f
	return &shown, nil
}

// featureNames numbers the names of a route's items.
func (p *problem) featureNames() (envs.FeatureNames, error) {
	shape := p.Shape()
	if shape.Items == 0 {
		return feature.Names(p)
	}
	shops := DefaultSettings() // whose first operation is sure to have a successor
	shops.Generator.Graphs, shops.Features = []string{"jobshop"}, Shop
	names, err := feature.Names(&problem{*shops})
	if err != nil {
		return names, err
	}
	items := names.Candidate[contestantFeatures:]
	for i := len(items) - 1; i >= 0; i-- {
		items[i] = fmt.Sprintf("visit%d_%s", 1+i/shape.Item, items[i%shape.Item])
	}
	return names, nil
}
