package workflow

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/internal/feature"
)

// Features says what a policy sees of an episode. It is a [flag.Value], and the View of a checkpoint's shape.
type Features int

// The kinds of features.
const (
	Standard Features = iota
	// Myopic is Standard with zeros for all that comes from the forecast and the load balance.
	Myopic
	// Shop is for job shops, whose episodes are then those of package shop.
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
		s.Candidate += moreCandidateFeatures
		s.Option += moreOptionFeatures
		s.State += moreStateFeatures
		s.View = f.String()
	case Shop:
		s = shopProblem().Shape()
	}
	return s
}

// show returns an episode that has just begun, as a policy sees it.
func (f Features) show(e *episode) envs.Episode {
	if f == Myopic {
		return newMyopicEpisode(e)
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
	if f == Shop && in.asShop == nil {
		return nil, errNoShop
	}
	shown := *in
	shown.features = f
	return &shown, nil
}

func (p *problem) featureNames() (envs.FeatureNames, error) {
	if p.settings.Features == Shop {
		return envs.AboutOf(shopProblem()).Features()
	}
	return feature.Names(p)
}
