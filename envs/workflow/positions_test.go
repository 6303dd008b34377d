package workflow

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestPositionsLeaveInOrder(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var heap positions
	var held []int32
	for step := range 2000 {
		if len(held) == 0 || rng.IntN(2000) > step {
			held = append(held, rng.Int32N(500))
			heap.push(held[len(held)-1])
			continue
		}
		slices.Sort(held)
		if got := heap.pop(); got != held[0] {
			t.Fatalf("step %d: got %d, want %d", step, got, held[0])
		}
		held = held[1:]
	}
}
