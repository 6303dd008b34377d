package gen

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gen/internal/npz"
)

// ReadPlacements reads a dataset of the arrays times [S,J,J], adj [S,N,N] and feat [S,D+1,4], in any real or
// boolean type and layout. The batch axis and the last column of feat may be missing. The arrays demand [S,N],
// capacity [S,D+1], job [S,N] and counts [S,2] are optional.
func ReadPlacements(path string) ([]Placement, error) {
	return readDataset(path, placementKind, decodePlacements)
}

func decodePlacements(archive *npz.Archive) ([]Placement, error) {
	times, timesErr := openBatch(archive, "times", 0)
	adj, adjErr := openBatch(archive, "adj", 1)
	feat, featErr := openBatch(archive, "feat", 2)
	if err := errors.Join(timesErr, adjErr, featErr); err != nil {
		return nil, err
	}
	if err := checkPlacementShapes(times, adj, feat); err != nil {
		return nil, err
	}
	all := make([]Placement, times.count)
	for i := range all {
		all[i] = Placement{Jobs: times.rows, Work: make([]float64, adj.rows), Devices: make([]envs.Device, feat.rows)}
	}
	err := times.nonZero(func(i, job, position int, work float64) error {
		all[i].Work[job*times.columns+position] = work
		return nil
	})
	if err != nil {
		return nil, err
	}
	err = feat.nonZero(func(i, device, column int, value float64) error {
		switch d := &all[i].Devices[device]; column {
		case 0:
			d.Speed = value
		case 1:
			d.Cost = value
		case 2:
			d.Latency = value
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if err := readExtras(archive, all); err != nil {
		return nil, err
	}
	for i := range all {
		if err := all[i].Validate(); err != nil {
			return nil, fmt.Errorf("instance %d: %w", i, err)
		}
	}
	if err := readEdges(adj, all); err != nil {
		return nil, err
	}
	return all, nil
}

func checkPlacementShapes(times, adj, feat batch) error {
	for _, other := range []batch{adj, feat} {
		if other.count != times.count {
			return other.errorf(`its count of instances is %d, but "times" has %d`, other.count, times.count)
		}
	}
	switch tasks := times.rows * times.columns; {
	case adj.rows != tasks || adj.columns != tasks:
		return adj.errorf(`shape %v does not fit the %d tasks of "times", whose shape is %v`, adj.Shape, tasks, times.Shape)
	case feat.columns != 3 && feat.columns != 4:
		return feat.errorf("shape %v should end in 3 or 4 columns: speed, cost, latency and an unused load", feat.Shape)
	default:
		return checkPlacementSize(times.count, tasks, feat.rows)
	}
}

func checkPlacementSize(count, tasks, devices int) error {
	switch {
	case tasks > MaxPlacedTasks || count*tasks > maxValues:
		return fmt.Errorf(`array "times": %d instances of %d tasks are beyond the limits of %d tasks each and %d in all`, count, tasks, MaxPlacedTasks, maxValues)
	case count*tasks*tasks > npz.MaxArrayBytes/4:
		return fmt.Errorf(`array "adj": %d instances of %d tasks are beyond the limit of %d GiB unpacked`, count, tasks, npz.MaxArrayBytes>>30)
	case devices > MaxFogDevices+1 || count*devices > maxValues/4:
		return fmt.Errorf(`array "feat": %d instances of %d devices are beyond the limits of %d devices each and %d in all`, count, devices, MaxFogDevices+1, maxValues/4)
	}
	return nil
}

func readEdges(adj batch, all []Placement) error {
	edges := 0
	err := adj.nonZero(func(i, task, predecessor int, value float64) error {
		switch {
		case task == predecessor || task >= len(all[i].Work):
			return nil
		case math.IsNaN(value) || math.IsInf(value, 0):
			return fmt.Errorf("instance %d: entry [%d][%d] is %v; it must be 0 or 1", i, task, predecessor, value)
		case predecessor > task:
			return fmt.Errorf("instance %d: entry [%d][%d] is above the diagonal, so task %[2]d would depend on the later task %[3]d; "+
				"rows are tasks and columns their predecessors, so is the matrix transposed?", i, task, predecessor)
		case edges == maxValues:
			return fmt.Errorf("instance %d: the dataset passes the limit of %d edges", i, maxValues)
		}
		edges++
		all[i].Edges = append(all[i].Edges, envs.Edge{From: int32(predecessor), To: int32(task)})
		return nil
	})
	for i := range all {
		slices.SortFunc(all[i].Edges, CompareEdges)
	}
	return err
}
