package fleet

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/ppotrain/ppotrain/replay"
)

// retries is how often the exports let a task that failed begin again, with more memory.
const retries = 3

var (
	notInQueue = regexp.MustCompile(`[^\w-]`)
	notInName  = regexp.MustCompile(`[^\w.-]`)
)

// exporter writes a plan for an executor.
type exporter struct {
	*Spec
	Rules
	names map[string]string // of each kind's queue, partition or label
}

// newExporter keeps the kinds' names to the characters that the executor takes, and keeps them distinct. Snakemake may
// hand a resource to a shell, so for it no name has a character that would need quotes.
func (p *Spec) newExporter(rules Rules, forSnakemake bool) exporter {
	e := exporter{p, rules, map[string]string{}}
	taken := map[string]bool{}
	for _, pool := range p.Pools {
		base := pool.Kind
		switch {
		case rules.Executor == AWSBatch:
			base = strings.TrimLeft(notInQueue.ReplaceAllString(base, "-"), "-_")
		case rules.Executor != "" || forSnakemake:
			base = notInName.ReplaceAllString(base, "_")
		}
		name := base
		for number := 2; taken[name] || name == ""; number++ {
			name = base + strconv.Itoa(number)
		}
		taken[name] = true
		e.names[pool.Kind] = name
	}
	return e
}

// queues returns the names of a process's kinds, joined as Slurm takes them.
func (e exporter) queues(process Process) string {
	var names []string
	for _, kind := range process.Kinds {
		names = append(names, e.names[kind])
	}
	return strings.Join(names, ",")
}

// room returns the most that a retry of a process may ask for. A figure is zero if there is no limit.
func (e exporter) room(process Process) (cores, memory float64) {
	largest := e.pool(process.Kinds[0])
	for _, kind := range process.Kinds {
		if pool := e.pool(kind); cmp.Or(pool.Memory, math.Inf(1)) > cmp.Or(largest.Memory, math.Inf(1)) {
			largest = pool
		}
	}
	for _, kind := range process.Kinds {
		if e.pool(kind).Cores == 0 {
			return 0, largest.Memory
		}
		cores = max(cores, math.Floor(e.pool(kind).Cores), 1)
	}
	return cores, largest.Memory
}

// fallback is a route for the processes that the recorded run did not have.
func (e exporter) fallback() Process {
	largest := slices.MaxFunc(e.Pools, func(a, b Pool) int {
		return cmp.Or(cmp.Compare(a.Memory, b.Memory), cmp.Compare(a.Cores, b.Cores))
	})
	return Process{Kinds: []string{largest.Kind}}
}

// tasks is a limit on the engine's open tasks that never holds one back, as none does in the plan.
func (e exporter) tasks() (total int) {
	const usual = 100
	for _, process := range e.Processes {
		total += process.Tasks
	}
	return max(total, usual)
}

// cutsMemory reports whether some request comes from what was used, so that a task may need a second try.
func (p *Spec) cutsMemory() bool {
	return slices.ContainsFunc(p.Processes, func(process Process) bool { return process.Retry > 0 })
}

// Needs says what must exist where the tasks run, with a line for each pool after the first.
func (p *Spec) Needs(rules Rules) []string { return p.newExporter(rules, false).needs() }

func (e exporter) needs() []string {
	lines := []string{e.setting()}
	for _, pool := range e.Pools {
		machines := fmt.Sprintf("up to %d", pool.Cap)
		if e.Spec.Renting == replay.Throughout {
			machines = strconv.Itoa(pool.Cap)
		}
		line := fmt.Sprintf("  %s: %s of %s", e.names[pool.Kind], machines, pool.Kind)
		cores := float64(pool.Cap) * math.Ceil(pool.Cores)
		switch {
		case e.Executor == Local:
			line = "  " + pool.Kind
		case e.Executor == AWSBatch && e.Spec.Renting == replay.Throughout:
			line += fmt.Sprintf(", so minvCpus and maxvCpus are %g", cores)
		case e.Executor == AWSBatch:
			line += fmt.Sprintf(", so minvCpus is 0 and maxvCpus is %g", cores)
		case e.Spec.Renting == replay.PerTask && e.MaxCores == 0:
			line = fmt.Sprintf("  %s: a machine for each task", e.names[pool.Kind])
		}
		lines = append(lines, line)
	}
	return lines
}

func (e exporter) setting() string {
	what := map[Executor]string{
		"":          "a queue or a partition of each of these names",
		Local:       "this machine, with the engine started on it",
		Slurm:       "a Slurm partition of each of these names, which shares its nodes by cores and memory",
		AWSBatch:    "an AWS Batch job queue of each of these names, on a compute environment with only that instance type",
		GoogleBatch: "a Google Cloud project with the Batch API, a bucket for the work, and quota for these types",
		Kubernetes:  "a Kubernetes node pool of each of these types, as the label " + instanceLabel + " names them",
	}[e.Executor]
	if e.Executor == "" && e.Machines() == 1 && e.Spec.Renting == replay.Throughout {
		what = "this machine, with the engine started on it or sending it every task"
	}
	var notes []string
	if e.Region != "" {
		notes = append(notes, "in "+e.Region)
	}
	if e.Spot {
		notes = append(notes, "on spot machines")
	}
	switch e.Spec.Renting {
	case replay.Throughout:
		notes = append(notes, "rented from the run's start to its end")
	case replay.Autoscale:
		notes = append(notes, fmt.Sprintf("giving back a machine that has been idle for %g s", e.Idle))
	}
	return "It needs " + strings.Join(append([]string{what}, notes...), ", ") + ":"
}

// instanceLabel is the label by which every cloud's Kubernetes names a node's type.
const instanceLabel = "node.kubernetes.io/instance-type"

// preface is a comment that says how to use a file, and what must exist.
func (e exporter) preface(mark, command string) []byte {
	text := fmt.Appendf(nil, "%s Written by ppotrain place. Use it with: %s\n", mark, command)
	for _, line := range e.needs() {
		// Groovy reads an escape even in a comment.
		line = strings.Map(func(r rune) rune {
			if r == '\\' || !unicode.IsPrint(r) {
				return '?'
			}
			return r
		}, line)
		text = fmt.Appendf(text, "%s %s\n", mark, line)
	}
	return text
}

// wholeUnits counts the units, of some GB, in an amount of memory. It rounds down, so that what fitted still does.
func wholeUnits(memory, unit float64) int { return max(int(memory/unit+1e-6), 1) }
