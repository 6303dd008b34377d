package importer

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"

	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/document"
)

// sagaUnit is the bytes of one unit of SAGA's sizes. With its speeds in MB a second, a transfer takes size / speed.
const sagaUnit = 1e6

// sagaInstant is the speed that DAGBench gives a node's edge to itself, in place of infinity.
const sagaInstant = 1e9

var (
	sagaKey = regexp.MustCompile(`"task_graph"\s*:\s*\{`)
	// infiniteSpeed matches infinity as Python's json writes it, which is not JSON, and as pydantic does.
	infiniteSpeed = regexp.MustCompile(`("speed"\s*:\s*)(?:Infinity|null|"Infinity"|"inf")`)
)

// sagaEntry is a task, a dependency, a node or an edge of a SAGA problem instance.
type sagaEntry struct {
	Name, Source, Target string
	Cost, Size, Speed    *float64
	line                 int
}

// readSAGA reads a task graph, and takes its network as the platform if ownNetwork is set.
func (d *draft) readSAGA(text []byte, ownNetwork bool) error {
	s, err := document.NewStream(infiniteSpeed.ReplaceAll(text, []byte("${1}1e12")))
	if err != nil {
		return err
	}
	lists := map[string][]sagaEntry{}
	if err := readSAGALists(s, "", lists); err != nil {
		return err
	}
	for t, task := range lists[".task_graph.tasks"] {
		if err := d.addTask(task.Name, 0, task.line); err != nil {
			return err
		}
		if task.Cost == nil {
			return fmt.Errorf("line %d: task %.80q has no cost", task.line, task.Name)
		}
		d.Tasks[t].Work = d.atLeastZero(*task.Cost)
	}
	for _, edge := range lists[".task_graph.dependencies"] {
		child, found := d.find(edge.Target)
		if !found {
			return fmt.Errorf("line %d: a dependency has the unknown target %.80q", edge.line, edge.Target)
		}
		parent, err := d.relative(child, "source", edge.Source, edge.line)
		if err == nil && edge.Size == nil {
			err = fmt.Errorf("line %d: the dependency of %.80q on %.80q has no size",
				edge.line, edge.Target, edge.Source)
		}
		if err == nil {
			err = d.addDependency(parent, child, d.atLeastZero(*edge.Size)*sagaUnit)
		}
		if err != nil {
			return err
		}
	}
	if nodes := lists[".network.nodes"]; ownNetwork && nodes != nil {
		return d.useNetwork(nodes, lists[".network.edges"])
	}
	d.notef("took SAGA's costs as seconds at speed 1, and its sizes as MB")
	return nil
}

func readSAGALists(s *document.Stream, path string, lists map[string][]sagaEntry) error {
	switch path {
	case "", ".task_graph", ".network":
		return s.Object(func(key string) error { return readSAGALists(s, path+"."+key, lists) })
	case ".task_graph.tasks", ".task_graph.dependencies", ".network.nodes", ".network.edges":
		return s.Array(func() error {
			entry := sagaEntry{line: s.Line()}
			err := document.Decode(s, &entry)
			lists[path] = append(lists[path], entry)
			return cmp.Or(err, gen.CheckLimits(1, len(lists[path]), 1))
		})
	}
	return s.Skip()
}

// useNetwork makes a device of each node. An edge holds both ways, unless the way back has one of its own.
func (d *draft) useNetwork(nodes, edges []sagaEntry) error {
	if len(nodes) > gen.MaxDevices {
		return gen.ErrTooManyDevices
	}
	d.Devices, d.ownPlatform = nil, true
	index := map[string]int32{}
	for i, node := range nodes {
		if node.Speed == nil {
			return fmt.Errorf("line %d: node %.80q has no speed", node.line, node.Name)
		}
		index[node.Name] = int32(i)
		d.Devices = append(d.Devices, gen.Device{Name: node.Name, Speed: *node.Speed})
	}
	speeds := map[[2]int32]float64{}
	slowest := math.Inf(1)
	for _, edge := range edges {
		from, knowsFrom := index[edge.Source]
		to, knowsTo := index[edge.Target]
		switch {
		case !knowsFrom || !knowsTo || edge.Speed == nil && from != to:
			return fmt.Errorf("line %d: the edge from %.80q to %.80q needs two of the network's nodes, and a speed",
				edge.line, edge.Source, edge.Target)
		case edge.Speed == nil || *edge.Speed == 0:
		case from == to && *edge.Speed < sagaInstant:
			speeds[[2]int32{from, to}] = *edge.Speed
		case from != to:
			speed := min(*edge.Speed, gen.MaxQuantity)
			speeds[[2]int32{from, to}] = speed
			slowest = min(slowest, speed)
		}
	}
	if math.IsInf(slowest, 1) && len(nodes) > 1 {
		return errors.New("the network has no edge between two nodes; add them, or give a platform")
	}
	d.linkDevices(speeds, slowest)
	d.notef("using the file's network of %s, which has no prices", counted(len(nodes), "node"))
	return nil
}

// linkDevices joins each pair of devices at its own speed, or else at the slowest.
func (d *draft) linkDevices(speeds map[[2]int32]float64, slowest float64) {
	missing := 0
	for from := range int32(len(d.Devices)) {
		d.Devices[from].Bandwidth = min(slowest, gen.MaxQuantity)
		for to := range int32(len(d.Devices)) {
			if speed := cmp.Or(speeds[[2]int32{from, to}], speeds[[2]int32{to, from}]); speed != 0 {
				d.Links = append(d.Links, gen.Link{From: from, To: to, Bandwidth: speed})
			} else if from < to {
				missing++
			}
		}
	}
	if missing > 0 {
		d.warnf("the network has no edge for %s of nodes, so the slowest edge stands in", counted(missing, "pair"))
	}
}
