package cluster

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/cluster/sim"
	"github.com/ppotrain/ppotrain/gen"
)

// ReadDataset implements [envs.Datasets]. It takes an npz file of workloads, or one workload as CSV.
func (p *Problem) ReadDataset(path string) (instances []envs.Instance, err error) {
	workloads, err := p.readWorkloads(path)
	if err != nil {
		return nil, err
	}
	for i, workload := range workloads {
		instance, err := p.NewInstance(workload)
		if err != nil {
			return nil, fmt.Errorf("%s: instance %d: %w", path, i, err)
		}
		instances = append(instances, instance)
	}
	return instances, nil
}

func (p *Problem) readWorkloads(path string) ([][]sim.Request, error) {
	if !isArchive(path) {
		workload, err := sim.ReadWorkload(path, p.set, p.settings.Cluster)
		return [][]sim.Request{workload}, err
	}
	stored, err := gen.ReadWorkloads(path)
	if err != nil {
		return nil, err
	}
	workloads := make([][]sim.Request, len(stored))
	for i, jobs := range stored {
		for index, j := range jobs {
			r := sim.Request{Submitted: j.Submitted, GPUs: j.GPUs, Batch: j.Batch}
			if r.Application, err = p.set.Application(j.Application); err != nil {
				return nil, fmt.Errorf("%s: instance %d: job %d: %w", path, i, index, err)
			}
			workloads[i] = append(workloads[i], named(r, index))
		}
	}
	return workloads, nil
}

func isArchive(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 4))
	return slices.Equal(start, []byte("PK\x03\x04"))
}

// WriteDataset implements [envs.Datasets].
func (*Problem) WriteDataset(w io.Writer, count int, instance func(int) (envs.Instance, error)) error {
	return gen.WriteWorkloads(w, count, func(index int) (jobs gen.Workload, err error) {
		in, err := instance(index)
		own, ok := in.(*Instance)
		if !ok || err != nil {
			return nil, cmp.Or(err, fmt.Errorf("a %T is not a cluster instance", in))
		}
		for _, r := range own.workload {
			jobs = append(jobs, gen.Job{Application: r.Application.Name, Submitted: r.Submitted, GPUs: r.GPUs, Batch: r.Batch})
		}
		return jobs, nil
	})
}
