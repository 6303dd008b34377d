package simulator

import (
	"context"
	"fmt"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
)

// About implements [envs.DescribedProblem].
func (g *Game) About() envs.About {
	return envs.About{
		Objectives:  g.objectives,
		Features:    func() (envs.FeatureNames, error) { return g.featureNames(), nil },
		MostOffered: g.mostOffered,
	}
}

// About implements [envs.DescribedProblem]. Runs may add to its warnings.
func (p *Problem) About() envs.About {
	about := p.Game.About()
	about.Warnings = p.Simulator.Warnings()
	about.Files = p.files
	about.Prepare = p.prepare
	about.Export = p.export
	return about
}

func (g *Game) featureNames() (n envs.FeatureNames) {
	for i, k := range g.space {
		n.Node = append(n.Node, "is_"+k.Name)
		n.State = append(n.State, "chosen_"+k.Name)
		n.Option = append(n.Option, k.Name+"_position")
		for bin := range g.blocks[i+1] - g.blocks[i] - 1 {
			n.Option = append(n.Option, fmt.Sprint(k.Name, "_bin_", bin))
		}
	}
	n.Candidate = []string{"constant"}
	n.Option = slices.Concat(n.Option, n.State)
	return n
}

// export writes no files for a configuration that fails, and gives its status in place of its first total.
func (p *Problem) export(ctx context.Context, solution envs.Solution, dir string) ([]envs.Fact, error) {
	s := p.Simulator
	result, err := s.Run(ctx, solution.Choices)
	if err != nil {
		return nil, err
	}
	texts := []string{string(result.Status), "-", "-", "-"}
	if result.Status == OK {
		texts = p.objectives.Cells(result.Objectives, func(v float64) string { return fmt.Sprintf("%.12g", v) })
		_, err = s.Export(dir, solution.Choices)
	}
	var facts []envs.Fact
	for i, objective := range p.objectives {
		facts = append(facts, envs.Fact{Label: objective.Name, Text: texts[i]})
	}
	for i, value := range s.space.Values(solution.Choices) {
		facts = append(facts, envs.Fact{Label: s.space[i].Name, Text: value})
	}
	return facts, err
}
