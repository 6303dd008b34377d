package gen

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/gen/internal/npz"
	"github.com/ppotrain/ppotrain/internal/fault"
)

// Workload is an instance of the cluster problem.
type Workload []Job

// Job is a request to a GPU cluster.
type Job struct {
	Application string  // names the traces that give its speed
	Submitted   float64 // seconds from the start
	GPUs, Batch int     // as asked for; Batch is in samples a step, over all GPUs
}

// A workload dataset has a row of jobsKey for each job: its instance, its time, the index of its application, its
// GPUs and its batch. namesKey holds the applications' names as UTF-8, each ended by a line feed.
const (
	jobsKey, namesKey = "jobs", "applications"
	jobColumns        = 5
)

// ReadWorkloads reads a dataset that [WriteWorkloads] wrote.
func ReadWorkloads(path string) ([]Workload, error) {
	return readDataset(path, workloadKind, decodeWorkloads)
}

func decodeWorkloads(archive *npz.Archive) (all []Workload, err error) {
	jobs, jobsErr := readRows(archive, jobsKey, jobColumns)
	letters, namesErr := readRows(archive, namesKey, 1)
	if err := errors.Join(jobsErr, namesErr); err != nil {
		return nil, err
	}
	var text []byte
	for _, letter := range letters {
		text = append(text, byte(wholeOrNegative(letter)))
	}
	names := strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
	at := 0
	for row := range slices.Chunk(jobs, jobColumns) {
		instance, application := int(wholeOrNegative(row[0])), int(wholeOrNegative(row[2]))
		if instance == len(all) && instance < MaxInstances {
			all = append(all, nil)
		}
		switch {
		case instance < 0 || instance != len(all)-1:
			return nil, fmt.Errorf("array %q: row %d is of instance %v; instances must come in order, from 0 to below %d", jobsKey, at, row[0], MaxInstances)
		case application < 0 || application >= len(names):
			return nil, fmt.Errorf("array %q: row %d has the application %v, but %q has %d", jobsKey, at, row[2], namesKey, len(names))
		case !(row[1] >= 0 && row[1] <= MaxQuantity):
			return nil, fmt.Errorf("array %q: row %d has the time %v; it must be from 0 to %g", jobsKey, at, row[1], MaxQuantity)
		case min(wholeOrNegative(row[3]), wholeOrNegative(row[4])) < 0:
			return nil, fmt.Errorf("array %q: row %d has %v GPUs and the batch %v; both must be whole numbers", jobsKey, at, row[3], row[4])
		}
		all[instance] = append(all[instance], Job{names[application], row[1], int(row[3]), int(row[4])})
		at++
	}
	return all, nil
}

// WriteWorkloads writes count instances as a dataset.
func WriteWorkloads(w io.Writer, count int, instance func(index int) (Workload, error)) error {
	var names []string
	var jobs []float64
	for i := range count {
		workload, err := instance(i)
		if err != nil {
			return err
		}
		if len(jobs)+jobColumns*len(workload) > maxValues {
			return fault.Inputf("%d such instances pass the limit of %d jobs in all; the first %d fit", count, maxValues/jobColumns, i)
		}
		for _, j := range workload {
			if !slices.Contains(names, j.Application) {
				names = append(names, j.Application)
			}
			application := slices.Index(names, j.Application)
			jobs = append(jobs, float64(i), j.Submitted, float64(application), float64(j.GPUs), float64(j.Batch))
		}
	}
	var letters []int32
	for _, letter := range []byte(strings.Join(names, "\n") + "\n") {
		letters = append(letters, int32(letter))
	}
	archive := newDataset(w)
	npz.Write(archive, jobsKey, []int{len(jobs) / jobColumns, jobColumns}, jobs)
	npz.Write(archive, namesKey, []int{len(letters), 1}, letters)
	return archive.Close()
}
