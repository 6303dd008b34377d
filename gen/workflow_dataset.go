package gen

import (
	"io"
	"slices"
	"strconv"

	"github.com/ppotrain/ppotrain/gen/internal/npz"
)

// plainParts is how many parts version 1 has. The later ones are left out if no instance has a row in them.
const plainParts = 4

var workflowParts = [...]part[Workflow]{
	{"work", 1, workRows, addWorkRow},
	{"edges", 3, edgeRows, addEdgeRow},
	{"devices", 4, deviceRows, addDeviceRow},
	{"durations", 1, durationRows, addDurationRow},
	{"requests", 3, requestRows, addRequestRow},
	{"machines", 8, machineFieldRows, addMachineFieldRow},
	{"links", 4, linkRows, addLinkRow},
}

func workRows(w *Workflow) (values []float64) {
	for _, t := range w.Tasks {
		values = append(values, t.Work)
	}
	return values
}

func addWorkRow(w *Workflow, row []float64) error {
	w.Tasks = append(w.Tasks, Task{ID: strconv.Itoa(len(w.Tasks)), Work: row[0]})
	return nil
}

func edgeRows(w *Workflow) (values []float64) {
	for _, d := range w.Dependencies {
		values = append(values, float64(d.Parent), float64(d.Child), d.Bytes)
	}
	return values
}

func addEdgeRow(w *Workflow, row []float64) error {
	parent, child := wholeOrNegative(row[0]), wholeOrNegative(row[1])
	w.Dependencies = append(w.Dependencies, Dependency{Parent: parent, Child: child, Bytes: row[2]})
	return nil
}

func deviceRows(w *Workflow) (values []float64) {
	for _, d := range w.Devices {
		values = append(values, d.Speed, d.Price, d.Bandwidth, d.Latency)
	}
	return values
}

func addDeviceRow(w *Workflow, row []float64) error {
	d := Device{Name: strconv.Itoa(len(w.Devices)), Speed: row[0], Price: row[1], Bandwidth: row[2], Latency: row[3]}
	w.Devices = append(w.Devices, d)
	return nil
}

func durationRows(w *Workflow) []float64 { return w.Durations }

func addDurationRow(w *Workflow, row []float64) error {
	w.Durations = append(w.Durations, row[0])
	return nil
}

func requestRows(w *Workflow) (values []float64) {
	for i, t := range w.Tasks {
		if t.Cores != 0 || t.Memory != 0 {
			values = append(values, float64(i), t.Cores, t.Memory)
		}
	}
	return values
}

func addRequestRow(w *Workflow, row []float64) error {
	t, err := indexed(w.Tasks, row[0])
	t.Cores, t.Memory = row[1], row[2]
	return err
}

func machineFieldRows(w *Workflow) (values []float64) {
	for i, d := range w.Devices {
		if row := [...]float64{d.Cores, d.Memory, d.Boot, d.Minimum, d.Increment, d.Power, d.Idle}; row != [len(row)]float64{} {
			values = append(append(values, float64(i)), row[:]...)
		}
	}
	return values
}

func addMachineFieldRow(w *Workflow, row []float64) error {
	d, err := indexed(w.Devices, row[0])
	d.Cores = row[1]
	d.Memory = row[2]
	d.Boot = row[3]
	d.Minimum = row[4]
	d.Increment = row[5]
	d.Power, d.Idle = row[6], row[7]
	return err
}

func linkRows(w *Workflow) (values []float64) {
	for _, l := range w.Links {
		values = append(values, float64(l.From), float64(l.To), l.Bandwidth, l.Latency)
	}
	return values
}

func addLinkRow(w *Workflow, row []float64) error {
	from, to := wholeOrNegative(row[0]), wholeOrNegative(row[1])
	w.Links = append(w.Links, Link{From: from, To: to, Bandwidth: row[2], Latency: row[3]})
	return nil
}

// ReadWorkflows reads a dataset that [WriteWorkflows] wrote. Tasks and devices are named by their indices.
func ReadWorkflows(path string) ([]*Workflow, error) {
	return readDataset(path, workflowKind, decodeWorkflows)
}

func decodeWorkflows(archive *npz.Archive) ([]*Workflow, error) {
	parts := workflowParts[:plainParts]
	if b, err := openBatch(archive, sizesKey, -1); err == nil && b.columns > plainParts {
		parts = workflowParts[:]
	}
	return decodeParts(archive, parts, (*Workflow).Check)
}

// WriteWorkflows writes count instances as a dataset, without their names and groups. It asks for each one several times.
func WriteWorkflows(w io.Writer, count int, instance func(index int) (*Workflow, error)) error {
	sizes, err := countRows(workflowParts[:], count, instance)
	if err != nil {
		return err
	}
	if slices.Max(sizes.totals[plainParts:]) == 0 {
		return writeParts(newDataset(w), workflowParts[:plainParts], sizes, instance)
	}
	return writeParts(newDatasetOf(extendedVersion, w), workflowParts[:], sizes, instance)
}
