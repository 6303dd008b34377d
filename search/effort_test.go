package search_test

import (
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/search"
)

// treadmill is an instance whose walks go nowhere, at a move a millisecond. It notes how long each is.
type treadmill struct {
	envs.Instance
	effort  envs.Effort
	at      envs.Solution
	lengths []int
}

func (m *treadmill) Describe() envs.Description {
	return envs.Description{Effort: m.effort, Walker: func() envs.Walker { return m }}
}

func (m *treadmill) Begin(start envs.Solution, _ envs.Goal, _ envs.Objectives, _ *rand.Rand) int {
	m.at = start
	m.lengths = append(m.lengths, 0)
	return 50
}

func (m *treadmill) Step(float64) (envs.Objectives, int) {
	time.Sleep(time.Millisecond)
	m.lengths[len(m.lengths)-1]++
	return m.at.Objectives, 1
}

func (m *treadmill) Solution() envs.Solution { return m.at }

func TestWalksGrowWithTheRootOfTheSearch(t *testing.T) {
	stretching := envs.Effort{Moves: 1600, Walks: 16}
	for name, c := range map[string]struct {
		effort        envs.Effort
		improving     search.Improving
		time          time.Duration
		walks, length int
	}{
		"as the walker says":     {envs.Effort{Moves: 1600}, search.Improving{Moves: 1600}, 0, 32, 50},
		"the usual search":       {stretching, search.Improving{Moves: search.Auto}, 0, 16, 100},
		"four times the moves":   {stretching, search.Improving{Moves: 6400}, 0, 32, 200},
		"four times the time":    {stretching, search.Improving{}, 6400 * time.Millisecond, 33, 200},
		"too little time":        {envs.Effort{Moves: 1e9, Walks: 16}, search.Improving{}, 800 * time.Millisecond, 8, 100},
		"one goal, and no front": {stretching, search.Improving{Moves: 1600, Goal: new(envs.Even(2))}, 0, 32, 50},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := walked(t)
			mill := &treadmill{Instance: s.Instance, effort: c.effort}
			s.Instance = mill
			c.improving.Threads = 1
			if c.time > 0 {
				c.improving.Deadline = time.Now().Add(c.time)
			}
			if _, err := s.improve(t.Context(), c.improving); err != nil {
				t.Fatal(err)
			}
			if walks, length := len(mill.lengths), mill.lengths[len(mill.lengths)/2]; walks != c.walks || length != c.length {
				t.Errorf("%s: %d walks of %d moves, not %d of %d", name, walks, length, c.walks, c.length)
			}
		})
	}
}
