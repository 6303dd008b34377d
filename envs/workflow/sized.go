package workflow

import (
	"slices"
	"strings"
)

func (p *problem) mostOffered() (candidates, options int) {
	g := &p.settings.Generator
	shops := slices.ContainsFunc(g.Graphs, func(kind string) bool { return strings.HasSuffix(kind, "shop") })
	return mostCandidates(shops), slices.Max(g.Devices)
}

func (in *Instance) mostOffered() (candidates, options int) {
	return mostCandidates(in.shop), len(in.devices)
}

func mostCandidates(shop bool) int {
	if shop {
		return shopWindow
	}
	return workflowWindow
}
