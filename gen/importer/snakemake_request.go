package importer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ppotrain/ppotrain/internal/document"
	"github.com/ppotrain/ppotrain/internal/quantity"
)

// mebibyte is in GB.
const mebibyte = 1 << 20 / 1e9

const gpusDoubt = "a request for GPUs is not counted, so a plan may choose a machine with none"

var (
	sbatchOption = regexp.MustCompile(`--(cpus-per-task|mem-per-cpu|mem|ntasks|gres|gpus)[= ]([\w.:]+)`)
	gpuResources = []string{"gpu", "gpus", "nvidia_gpu"}
)

// jobResources reads a job's resources, which are Snakemake's own, its Slurm executor's, and the usual ones of profiles.
type jobResources struct {
	values map[string]string
	doubts []string
}

func newJobResources(text string) *jobResources {
	values := namedValues(text)
	for _, option := range sbatchOption.FindAllStringSubmatch(values["slurm_extra"], -1) {
		values[strings.ReplaceAll(option[1], "-", "_")] = option[2]
	}
	for name, value := range values {
		// A value that depends on files yet to be written is <TBD>.
		values[name] = strings.Trim(value, `'" `)
		if value == "<TBD>" || value == "None" {
			delete(values, name)
		}
	}
	return &jobResources{values: values}
}

// largest returns the largest of some resources, or 0.
func (r *jobResources) largest(units unitSystem, names ...string) (most float64) {
	for _, name := range names {
		if r.values[name] == "" {
			continue
		}
		// In lower case, since to Snakemake a Gb is a GB.
		value, err := units.read(&document.Node{Kind: document.Scalar, Text: strings.ToLower(r.values[name])}, name)
		if err != nil {
			r.doubts = append(r.doubts, fmt.Sprintf("the resource %s is not counted, as it is not %s", name, units.hint))
		}
		most = max(most, value)
	}
	return most
}

// typedMemory reads a resource whose name gives no unit. Slurm takes a bare number as MB, but a small one is a
// profile's GB.
func (r *jobResources) typedMemory(name string) float64 {
	const leastMegabytes = 1000
	number, err := strconv.ParseFloat(r.values[name], 64)
	switch {
	case err != nil || number <= 0:
		return r.largest(memoryUnits, name)
	case r.values["mem_mb"] == r.values[name]:
		return number / 1000
	case number < leastMegabytes:
		r.doubts = append(r.doubts, fmt.Sprintf("the resource %s has no unit, and is taken as GB", name))
		return number
	}
	r.doubts = append(r.doubts, fmt.Sprintf("the resource %s has no unit, and is taken as MB", name))
	return number / 1000
}

// readRequest sets the cores and the memory that a job held, and returns what is doubtful about them.
func (j *job) readRequest() (doubts []string, err error) {
	threads := 0.0
	if j.hidden {
		threads = j.run.planned[j.rule].threads
	} else if j.logged.threads != "" {
		threads, err = quantity.Float(j.logged.threads)
		if err != nil {
			return nil, fmt.Errorf("threads: %.40q %w", j.logged.threads, err)
		}
	}
	r := newJobResources(j.logged.resources)
	nodes := max(r.largest(noUnits, "nodes"), 1)
	tasks := max(r.largest(noUnits, "tasks", "ntasks"), nodes*r.largest(noUnits, "tasks_per_node"), 1)
	j.cores = tasks * max(threads, r.largest(noUnits, "cpus_per_task", "cpus", "ncpus"), 1)

	// Snakemake works out mem_mib from mem_mb, and gives every submitted job some mem_mb by default.
	megabytes := memoryUnits.withBare(1e-3)
	j.memory = max(
		cmp.Or(
			j.cores*r.largest(megabytes, "mem_mb_per_cpu", "mem_per_cpu"),
			nodes*r.largest(megabytes, "mem_mb"),
			nodes*r.largest(memoryUnits.withBare(mebibyte), "mem_mib")),
		nodes*r.largest(memoryUnits.withBare(1), "mem_gb", "memory_gb"),
		nodes*r.largest(memoryUnits.withBare(1024*mebibyte), "mem_gib"),
		nodes*r.largest(megabytes, "memory_mb"),
		nodes*r.typedMemory("mem"),
		nodes*r.typedMemory("memory"))

	asked := func(name string) bool { return r.values[name] != "" && r.values[name] != "0" }
	if slices.ContainsFunc(gpuResources, asked) || strings.HasPrefix(r.values["gres"], "gpu") {
		r.doubts = append(r.doubts, gpusDoubt)
	}
	return r.doubts, nil
}
