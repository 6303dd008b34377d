package shop

import (
	"fmt"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/internal/dataset"
	"github.com/ppotrain/ppotrain/envs/internal/feature"
	"github.com/ppotrain/ppotrain/envs/shop/internal/episode"
	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
	"github.com/ppotrain/ppotrain/gen"
)

// featureNames reads the names off a shop whose first step has all the features, and numbers those of the items.
func (p *problem) featureNames() (envs.FeatureNames, error) {
	example := &problem{
		generator: gen.DefaultShopGenerator(), rules: p.rules, view: p.view, objectives: []floor.Objective{floor.Tardiness},
	}
	names, err := feature.Names(example)
	if err != nil || p.rules.Online {
		return names, err
	}
	shape := example.Shape()
	if p.view == episode.Priced { // an option's row ends in a candidate's own features
		own := names.Candidate[:shape.Candidate-shape.Items*shape.Item]
		names.Option = slices.Concat([]string{"one", "is_routed", "waits"}, own)
	}
	items := names.Candidate[shape.Candidate-shape.Items*shape.Item:]
	for i := len(items) - 1; i >= 0; i-- {
		items[i] = fmt.Sprintf("visit%d_%s", 1+i/shape.Item, items[i%shape.Item])
	}
	return names, nil
}

func summarize(path string) ([]envs.Fact, error) {
	all, err := gen.ReadShops(path)
	if err != nil {
		return nil, err
	}
	var classic int
	var jobs, operations, machines, duration dataset.Spread
	for _, shop := range all {
		if shop.IsClassic() {
			classic++
		}
		jobs.Add(float64(len(shop.Jobs)))
		operations.Add(float64(shop.Operations()))
		machines.Add(float64(len(shop.Machines)))
		for _, job := range shop.Jobs {
			for _, operation := range job.Operations {
				for _, mode := range operation.Modes {
					duration.Add(mode.Duration)
				}
			}
		}
	}
	return []envs.Fact{
		dataset.Count("instances", "instances", len(all)), dataset.Count("classic", "with only durations", classic),
		jobs.Fact("jobs"), operations.Fact("operations"), machines.Fact("machines"), duration.Fact("duration"),
	}, nil
}
