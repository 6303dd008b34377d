package envs_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	_ "github.com/ppotrain/ppotrain/envs/cluster"
	_ "github.com/ppotrain/ppotrain/envs/placement"
	_ "github.com/ppotrain/ppotrain/envs/shop"
	_ "github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/internal/reference"
	"github.com/ppotrain/ppotrain/internal/setting"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A stored checkpoint is only worth something while its inputs keep their meaning. So the rows in testdata, which the
// release 2650084 wrote, are never recorded again: other features need another view.
func TestEveryViewKeepsItsFeatures(t *testing.T) {
	for _, view := range []struct {
		name, env, data string
		flags           map[string]string
		limited         bool
	}{
		{"placement", "placement", "placement", map[string]string{"capacity": "3"}, false},
		{"placement-budget", "placement", "placement", map[string]string{"capacity": "3"}, true},
		{"workflow-standard", "workflow", "workflow", nil, false},
		{"workflow-myopic", "workflow", "workflow", map[string]string{"features": "myopic"}, false},
		{"workflow-full", "workflow", "workflow", map[string]string{"features": "full"}, false},
		{"workflow-deadline", "workflow", "workflow", map[string]string{"features": "full"}, true},
		{"machines-full", "workflow", "machines", map[string]string{"features": "full"}, false},
		{"machines-deadline", "workflow", "machines", map[string]string{"features": "full"}, true},
		{"shop-priced", "shop", "priced", nil, false},
		{"shop-online", "shop", "priced", map[string]string{"online": "true"}, false},
		{"workflow-shop", "workflow", "shop", map[string]string{"features": "shop"}, false},
		{"cluster", "cluster", "cluster", map[string]string{"nodes": "2"}, false},
	} {
		t.Run(view.name, func(t *testing.T) {
			settings, err := envs.Defaults(view.env)
			must(t, err)
			must(t, setting.Apply(view.flags, settings))
			problem, err := settings.Problem()
			must(t, err)
			instances, err := problem.(envs.Datasets).ReadDataset(filepath.Join("testdata", view.data+".npz"))
			must(t, err)
			instance, goal := instances[0], envs.TimeWeight(0.7)
			if view.limited {
				instance, goal = halfway(instance, goal)
			}
			episode, err := instance.Start(t.Context(), goal)
			must(t, err)
			reference.Golden(t, filepath.Join("testdata", view.name+".txt"), featureRows(t, episode))
		})
	}
}

// halfway puts an instance under a budget or a deadline in the middle of its range.
func halfway(instance envs.Instance, goal envs.Goal) (envs.Instance, envs.Goal) {
	d := envs.Describe(instance)
	aiming := d.Aim(instance, envs.Front)
	limited := aiming.Heeded()[0]
	return aiming.Instance, goal.Within(limited, (aiming.Least.At(limited)+aiming.Most.At(limited))/2)
}

// featureRows takes the candidates and the options in rotation, and lists the features of each choice.
func featureRows(t *testing.T, episode envs.Episode) string {
	const mostSteps = 24
	var text strings.Builder
	write := func(kind string, features []float32, row, rows int) {
		width := len(features) / rows
		text.WriteString(kind)
		for _, value := range features[row*width:][:width] {
			fmt.Fprintf(&text, " %.5g", value)
		}
		text.WriteString("\n")
	}
	for step := range mostSteps {
		graph := episode.Graph()
		candidates := episode.Candidates()
		candidate := step % len(candidates.Nodes)
		options := episode.Options(candidate)
		option := (2*step + 1) % len(options.IDs)
		fmt.Fprintln(&text, "step", step, "nodes", candidates.Nodes, "options", options.IDs, "edges", len(graph.Edges))
		write("node", graph.Features, int(candidates.Nodes[candidate]), graph.Nodes)
		write("state", candidates.State, 0, 1)
		write("candidate", candidates.Features, candidate, len(candidates.Nodes))
		write("option", options.Features, option, len(options.IDs))
		outcome, err := episode.Step(t.Context(), candidate, option)
		must(t, err)
		if outcome.Done {
			break
		}
	}
	return text.String()
}
