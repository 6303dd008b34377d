package placement

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
)

// An episode rewrites only the candidates that it takes to have changed.
func TestCandidatesAreUpToDate(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, capacity := range []int{0, 0, 0, 5, 12} {
		generator := DefaultSettings().Generator
		generator.Jobs, generator.Dependency = 7, 0.8
		started, err := (&Settings{Capacity: capacity}).newInstance(generator.Generate(rng)).Start(t.Context(), envs.TimeWeight(0.7))
		if err != nil {
			t.Fatal(err)
		}
		for e := started.(*episode); len(e.next) > 0; {
			kept := slices.Clone(e.Candidates().Features)
			for candidate := range e.next {
				e.describeCandidate(candidate)
			}
			if len(kept) != len(e.next)*candidateFeatures || !slices.Equal(kept, e.CandidateRows.Values) {
				t.Fatalf("capacity %d, after %d steps: got %v, want %v", capacity, e.placed, kept, e.CandidateRows.Values)
			}
			candidate := rng.IntN(len(e.next))
			if _, err := e.Step(t.Context(), candidate, rng.IntN(len(e.Options(candidate).IDs))); err != nil {
				t.Fatal(err)
			}
		}
	}
}
