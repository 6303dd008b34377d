package serve_test

import (
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/wire"
)

func TestSolveSearchesOnlyIfAskedAndSaysSo(t *testing.T) {
	r := startSolver(t)
	w := &wire.Workflow{
		Tasks:   []*wire.Task{{Id: "a", Work: 80}, {Id: "b", Work: 800}},
		Devices: []*wire.Device{{Name: "slow", Speed: 1, PricePerHour: 1}, {Name: "fast", Speed: 8, PricePerHour: 20}},
	}
	for _, c := range []struct {
		moves   int32
		seconds float64
		want    string
	}{
		{0, 0, "ppo"}, {50, 0, "ppo+search"}, {0, 0.02, "ppo+search"},
		{-1, 0, "search_moves is -1"}, {0, 21, "search_seconds is 21"}, {1, 1, "not both"},
	} {
		request := &wire.SolveRequest{Instance: &wire.SolveRequest_Workflow{Workflow: w}, Episodes: 2}
		request.SearchMoves, request.SearchSeconds = c.moves, c.seconds
		reply, err := wire.NewAgentClient(r.client, r.client.URL).Solve(t.Context(), request)
		if err != nil && !strings.Contains(err.Error(), c.want) ||
			err == nil && reply.GetFront()[0].GetMethod() != c.want {
			t.Errorf("%+v: got %v and %v", c, reply, err)
		}
	}
}
