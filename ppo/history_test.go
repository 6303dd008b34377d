package ppo

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
)

func TestGraphHistoryRebuildsEveryVersionFromLittle(t *testing.T) {
	const nodes, width, versions = 50, 4, 300
	rng := rand.New(rand.NewPCG(1, 1))
	g := envs.Graph{Nodes: nodes, Features: make([]float32, nodes*width)}
	var history graphHistory
	var stored []graphVersion
	var want []envs.Graph
	for i := range versions {
		g.Features[rng.IntN(len(g.Features))]++
		if i%100 == 99 {
			g.Edges = append(g.Edges, envs.Edge{From: 0, To: int32(i % nodes)})
		}
		stored = append(stored, history.add(g))
		want = append(want, envs.Graph{Features: slices.Clone(g.Features), Edges: g.Edges})
	}
	for i, v := range stored {
		got := history.rebuild(v, nil)
		if !slices.Equal(got.Features, want[i].Features) || !slices.Equal(got.Edges, want[i].Edges) {
			t.Fatalf("version %d differs", i)
		}
	}
	if rows := len(history.features)/width + history.changes.Len(); rows > 3*versions {
		t.Errorf("%d versions that each change one row are stored in %d rows", versions, rows)
	}
}
