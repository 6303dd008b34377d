package cluster

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/cluster/sim"
	"github.com/ppotrain/ppotrain/envs/internal/dataset"
	"github.com/ppotrain/ppotrain/envs/owndata"
	"github.com/ppotrain/ppotrain/gen"
)

// ReadDataset implements [envs.Datasets]. It takes an npz file of workloads, or one workload as CSV.
func (p *Problem) ReadDataset(path string) ([]envs.Instance, error) {
	if owndata.HoldsArchive(path) {
		return dataset.Read(path, gen.ReadWorkloads, p.storedInstance)
	}
	workload, warnings, err := sim.ReadWorkload(path, p.set, p.elastic())
	if err != nil {
		return nil, err
	}
	instance, err := p.newInstance(p.elastic(), workload)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	instance.warnings = warnings
	return []envs.Instance{instance}, nil
}

// elastic lets in a job that is wider than the cluster. Only the rules that keep to its request then refuse it.
func (p *Problem) elastic() sim.Config {
	config := p.settings.Cluster
	config.Elastic = true
	return config
}

func (p *Problem) storedInstance(jobs gen.Workload) (*Instance, error) {
	workload := make([]sim.Request, len(jobs))
	for i, j := range jobs {
		application, err := p.set.Application(j.Application)
		if err != nil {
			return nil, fmt.Errorf("job %d: %w", i, err)
		}
		request := sim.Request{Application: application, Submitted: j.Submitted, GPUs: j.GPUs, Batch: j.Batch}
		workload[i] = named(request, i)
	}
	return p.newInstance(p.elastic(), workload)
}

// WriteDataset implements [envs.Datasets].
func (*Problem) WriteDataset(w io.Writer, count int, instance func(int) (envs.Instance, error)) error {
	return gen.WriteWorkloads(w, count, dataset.Entries(instance, func(in *Instance) (jobs gen.Workload) {
		for _, r := range in.workload {
			job := gen.Job{Application: r.Application.Name, Submitted: r.Submitted, GPUs: r.GPUs, Batch: r.Batch}
			jobs = append(jobs, job)
		}
		return jobs
	}))
}

func summarize(path string) ([]envs.Fact, error) {
	all, err := gen.ReadWorkloads(path)
	if err != nil {
		return nil, err
	}
	var jobs, submitted, gpus dataset.Spread
	counts := map[string]int{}
	for _, workload := range all {
		jobs.Add(float64(len(workload)))
		for _, j := range workload {
			submitted.Add(j.Submitted)
			gpus.Add(float64(j.GPUs))
			counts[j.Application]++
		}
	}
	applications, err := json.Marshal(counts)
	facts := []envs.Fact{
		dataset.Count("instances", "instances", len(all)), jobs.Fact("jobs"), submitted.Fact("submitted"),
		gpus.Fact("GPUs"), {Key: "applications", Value: applications},
	}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		text := fmt.Sprint(counts[name], " job")
		if counts[name] > 1 {
			text += "s"
		}
		facts = append(facts, envs.Fact{Label: strconv.Quote(name), Text: text})
	}
	return facts, err
}
