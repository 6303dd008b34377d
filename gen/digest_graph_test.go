package gen

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// renumbered returns a workflow with its tasks, devices and dependencies in random orders.
func renumbered(w *Workflow, rng *rand.Rand) *Workflow {
	task, device := rng.Perm(len(w.Tasks)), rng.Perm(len(w.Devices))
	moved := &Workflow{Tasks: slices.Clone(w.Tasks), Devices: slices.Clone(w.Devices), Durations: slices.Clone(w.Durations)}
	for from, to := range task {
		moved.Tasks[to] = w.Tasks[from]
	}
	for from, to := range device {
		moved.Devices[to] = w.Devices[from]
	}
	for i, seconds := range w.Durations {
		moved.Durations[task[i/len(device)]*len(device)+device[i%len(device)]] = seconds
	}
	for _, i := range rng.Perm(len(w.Dependencies)) {
		d := w.Dependencies[i]
		d.Parent = int32(task[d.Parent])
		d.Child = int32(task[d.Child])
		moved.Dependencies = append(moved.Dependencies, d)
	}
	for _, l := range w.Links {
		l.From = int32(device[l.From])
		l.To = int32(device[l.To])
		moved.Links = append(moved.Links, l)
	}
	return moved
}

func TestAWorkflowIsKnownHoweverItIsNumbered(t *testing.T) {
	rng, generator := rand.New(rand.NewPCG(1, 1)), DefaultWorkflowGenerator()
	generator.Graphs = graphNames()
	generator.Tables = 0.3
	generator.Machines = 0.4
	for i := range 100 {
		w := generator.Generate(rng)
		twin := renumbered(w, rng)
		want, got := WorkflowIdentity(w), WorkflowIdentity(twin)
		if got.Content != want.Content || got.Graph != want.Graph {
			t.Fatalf("workflow %d is %+v, and %+v when renumbered", i, want, got)
		}
		if len(twin.Dependencies) == 0 {
			continue
		}
		twin.Dependencies = twin.Dependencies[1:]
		if other := WorkflowIdentity(twin); other.Content == want.Content || other.Graph == want.Graph {
			t.Fatalf("workflow %d has the same identity with a dependency less", i)
		}
	}
}

func TestChainsThatDifferFarFromTheirEndsAreToldApart(t *testing.T) {
	chain := func(long int) string {
		w := &Workflow{Tasks: slices.Repeat([]Task{{Work: 1}}, 200), Devices: DefaultPlatform()}
		for child := int32(1); child < 200; child++ {
			w.Dependencies = append(w.Dependencies, Dependency{Parent: child - 1, Child: child})
		}
		w.Tasks[long].Work = 2
		return WorkflowIdentity(w).Graph
	}
	if chain(90) == chain(91) {
		t.Error("two chains have one identity")
	}
	// Runs store this hash.
	if got, want := chain(90), "169cbc2f44b1ea4a4472d9ec35650f6b7b207cb4b5916090e53cefc2d43ed574"; got != want {
		t.Errorf("the hash is %s, not %s", got, want)
	}
}

func TestAPlacementIsKnownWithItsFogDevicesReordered(t *testing.T) {
	generator := DefaultPlacementGenerator()
	p := generator.Generate(rand.New(rand.NewPCG(1, 1)))
	want := PlacementIdentity(p)
	slices.Reverse(p.Devices[:len(p.Devices)-1])
	if got := PlacementIdentity(p); got.Content != want.Content || got.Whole == want.Whole {
		t.Errorf("got %+v for %+v", got, want)
	}
	slices.Reverse(p.Devices)
	if PlacementIdentity(p).Content == want.Content {
		t.Error("another cloud makes no difference")
	}
}
