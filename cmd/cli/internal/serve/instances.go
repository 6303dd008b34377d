package serve

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"connectrpc.com/connect"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/wire"
	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/cluster"
	"github.com/ppotrain/ppotrain/envs/cluster/sim"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/fault"
)

// maxPairs bounds a workflow's tasks times its devices.
const maxPairs = 2_000_000

// readWorkflow leaves the numbers and the cycles to the workflow's own check.
func readWorkflow(sent *wire.Workflow) (*gen.Workflow, error) {
	const usualBandwidth = 125
	w := new(gen.Workflow)
	for _, d := range sent.GetDevices() {
		w.Devices = append(w.Devices, gen.Device{
			Name: d.GetName(), Speed: d.GetSpeed(), Price: d.GetPricePerHour(),
			Bandwidth: cmp.Or(d.GetBandwidthMbS(), usualBandwidth), Latency: d.GetLatencyS(),
			Cores: d.GetCores(), Memory: d.GetMemoryGb(), Power: d.GetPowerW(), Idle: d.GetIdleW(),
			Boot: d.GetBootS(), Minimum: d.GetMinimumS(), Increment: d.GetIncrementS(),
		})
	}
	if w.Devices == nil {
		w.Devices = gen.DefaultPlatform()
	}
	if len(sent.GetTasks())*len(w.Devices) > maxPairs {
		return nil, failure(connect.CodeResourceExhausted, "tasks times devices pass the limit of %d", maxPairs)
	}
	if err := readLinks(w, sent.GetLinks()); err != nil {
		return nil, err
	}
	index := map[string]int32{}
	for i, t := range sent.GetTasks() {
		task := gen.Task{ID: t.GetId(), Work: t.GetWork(), Cores: t.GetCores(), Memory: t.GetMemoryGb()}
		w.Tasks = append(w.Tasks, task)
		index[task.ID] = int32(i)
	}
	for child, t := range sent.GetTasks() {
		parents := slices.AppendSeq(slices.Clone(t.GetParents()), maps.Keys(t.GetInputBytes()))
		slices.Sort(parents)
		for _, id := range slices.Compact(parents) {
			parent, known := index[id]
			if !known {
				return nil, invalid("task %.80q has the unknown parent %.80q", t.GetId(), id)
			}
			bytes, own := t.GetInputBytes()[id]
			if !own {
				bytes = sent.GetTasks()[parent].GetOutputBytes()
			}
			w.Dependencies = append(w.Dependencies, gen.Dependency{Parent: parent, Child: int32(child), Bytes: bytes})
		}
	}
	if slices.ContainsFunc(sent.GetTasks(), func(t *wire.Task) bool { return len(t.GetDurations()) > 0 }) {
		return w, fillTable(w, sent)
	}
	return w, nil
}

func readLinks(w *gen.Workflow, links []*wire.Link) error {
	index := map[string]int32{}
	for i, d := range w.Devices {
		index[d.Name] = int32(i)
	}
	for i, l := range links {
		for _, name := range []string{l.GetFrom(), l.GetTo()} {
			if _, known := index[name]; !known {
				return invalid("links[%d] ends at %.80q, which is no device's name, as %.80q is", i, name, w.Devices[0].Name)
			}
		}
		w.Links = append(w.Links, gen.Link{
			From: index[l.GetFrom()], To: index[l.GetTo()], Bandwidth: l.GetBandwidthMbS(), Latency: l.GetLatencyS(),
		})
	}
	return nil
}

func fillTable(w *gen.Workflow, sent *wire.Workflow) error {
	known := map[string]bool{}
	for _, d := range w.Devices {
		known[d.Name] = true
	}
	for _, t := range sent.GetTasks() {
		for _, name := range slices.Sorted(maps.Keys(t.GetDurations())) {
			if !known[name] {
				return invalid("task %.80q has a duration for %.80q, which is no device's name, as %.80q is",
					t.GetId(), name, w.Devices[0].Name)
			}
		}
		for _, d := range w.Devices {
			seconds, found := t.GetDurations()[d.Name]
			switch {
			case found && seconds < 0:
				return invalid("task %.80q takes %v on %.80q; a duration must not be negative", t.GetId(), seconds, d.Name)
			case found:
			case len(t.GetDurations()) > 0 && t.GetWork() == 0:
				seconds = gen.Forbidden
			default:
				seconds = t.GetWork() / d.Speed
			}
			w.Durations = append(w.Durations, seconds)
		}
	}
	return nil
}

func readPlacement(sent *wire.Placement) (p gen.Placement, err error) {
	p = gen.Placement{Jobs: int(sent.GetJobs()), Work: sent.GetWork()}
	for _, d := range sent.GetDevices() {
		p.Devices = append(p.Devices, envs.Device{Speed: d.GetSpeed(), Cost: d.GetCost(), Latency: d.GetLatency()})
	}
	p.Edges, err = readEdges("edges", sent.GetEdges())
	slices.SortFunc(p.Edges, func(a, b envs.Edge) int { return cmp.Or(cmp.Compare(a.To, b.To), cmp.Compare(a.From, b.From)) })
	p.Edges = slices.Compact(p.Edges)
	return p, err
}

func readWorkload(sent *wire.Workload, problem *cluster.Problem) (*cluster.Instance, error) {
	if len(sent.GetJobs()) > maxWorkload {
		return nil, failure(connect.CodeResourceExhausted, "the workload passes the limit of %d jobs", maxWorkload)
	}
	var workload []sim.Request
	for i, j := range sent.GetJobs() {
		r := sim.Request{Name: cmp.Or(j.GetName(), strconv.Itoa(i)), Submitted: j.GetTime(), GPUs: int(cmp.Or(j.GetNumReplicas(), 1))}
		var err error
		r.Application, err = problem.Traces().Application(j.GetApplication())
		if err != nil {
			return nil, invalid("job %.80q: %w", r.Name, err)
		}
		r.Batch = cmp.Or(int(j.GetBatchSize()), r.Application.Batches[0])
		workload = append(workload, r)
	}
	instance, err := problem.NewInstance(workload)
	return instance, fault.Input(err)
}
