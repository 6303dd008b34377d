package gym

import "github.com/ppotrain/ppotrain/envs"

// greeting is the first message.
type greeting struct {
	Version      int                `json:"format_version"`
	Env          string             `json:"env"`
	Environments []string           `json:"environments"`
	Shape        envs.Shape         `json:"shape"`
	Features     *envs.FeatureNames `json:"features,omitempty"`
	// Candidates and Options are the most that a step offers, or 0 if the environment does not say.
	Candidates int `json:"max_candidates"`
	Options    int `json:"max_options"`
	// Instances is how many the data has, or 0 if they are generated.
	Instances int       `json:"instances"`
	Arrays    []heading `json:"arrays"`
}

func (b *batch) greet() (greeting, error) {
	g := greeting{Version: version, Env: b.Env, Environments: envs.Names(), Instances: len(b.Data), Arrays: headings[:]}
	problem, instances := b.Problem, b.Data
	g.Features = b.names(problem)
	if b.Limited {
		first, err := b.instance(new(start))
		if err != nil {
			return g, err
		}
		limited, _, err := underBudget(first, 1)
		if err != nil {
			return g, err
		}
		problem, instances = limited, []envs.Instance{limited.instance}
		plain := g.Features
		if g.Features = b.names(problem); g.Features != nil && plain != nil {
			g.Features.Node = plain.Node // a limit leaves the nodes' features as they are
		}
	}
	g.Shape = problem.Shape()
	for _, instance := range instances {
		if sized, ok := instance.(envs.Sized); ok {
			candidates, options := sized.MostOffered()
			g.Candidates, g.Options = max(g.Candidates, candidates), max(g.Options, options)
		}
	}
	if sized, ok := problem.(envs.Sized); ok && g.Candidates == 0 {
		g.Candidates, g.Options = sized.MostOffered()
	}
	return g, nil
}

// names returns nil if the environment has none, since episodes can be played without them.
func (b *batch) names(problem envs.Problem) *envs.FeatureNames {
	if features := envs.AboutOf(b.Env).Features; features != nil {
		if names, err := features(problem); err == nil {
			return &names
		}
	}
	return nil
}
