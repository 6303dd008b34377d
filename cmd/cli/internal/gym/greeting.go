package gym

import "github.com/ppotrain/ppotrain/envs"

// greeting is the first message.
type greeting struct {
	Version      int                `json:"format_version"`
	Env          string             `json:"env"`
	Environments []string           `json:"environments"`
	Shape        envs.Shape         `json:"shape"`
	Features     *envs.FeatureNames `json:"features,omitempty"`
	Objectives   envs.ObjectiveList `json:"objectives"`
	// Candidates and Options are the most that a step offers, or 0 if the environment does not say.
	Candidates int `json:"max_candidates"`
	Options    int `json:"max_options"`
	// Instances is how many the data has, or 0 if they are generated.
	Instances int       `json:"instances"`
	Arrays    []heading `json:"arrays"`
}

func (b *batch) greet() (greeting, error) {
	g := greeting{Version: version, Env: b.Env, Environments: envs.Names(), Instances: len(b.Data), Arrays: headings[:]}
	about := envs.AboutOf(b.Problem)
	instances := b.Data
	g.Objectives = about.Objectives
	g.Shape = b.Problem.Shape()
	g.Features = names(about.Features)
	if b.Limited {
		first, err := b.instance(new(start))
		if err != nil {
			return g, err
		}
		aiming, _, err := underBudget(first, 1)
		if err != nil {
			return g, err
		}
		plain := g.Features
		g.Shape = aiming.Shape
		g.Features = names(aiming.Features)
		if g.Features != nil && plain != nil {
			g.Features.Node = plain.Node // a limit leaves the nodes' features as they are
		}
		instances = []envs.Instance{aiming.Instance}
	}
	for _, instance := range instances {
		if mostOffered := envs.Describe(instance).MostOffered; mostOffered != nil {
			candidates, options := mostOffered()
			g.Candidates = max(g.Candidates, candidates)
			g.Options = max(g.Options, options)
		}
	}
	if about.MostOffered != nil && g.Candidates == 0 {
		g.Candidates, g.Options = about.MostOffered()
	}
	return g, nil
}

// names returns nil if the environment has none, since episodes can be played without them.
func names(features func() (envs.FeatureNames, error)) *envs.FeatureNames {
	if features == nil {
		return nil
	}
	named, err := features()
	if err != nil {
		return nil
	}
	return &named
}
