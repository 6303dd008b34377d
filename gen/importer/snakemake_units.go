package importer

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/gen"
)

// figures returns the job whose times and request count for this one: itself, or the one that it is taken to be like.
func (j *job) figures() *job { return cmp.Or(j.like, j) }

// benchmarked reports whether the job's benchmark is its runtime. For a job that ran at once and alone, the log's time is
// better, since it includes the job's start.
func (j *job) benchmarked() bool { return j.submitted() && j.benchmark.seconds > 0 }

func (j *job) seconds() float64 {
	if j.benchmarked() {
		return j.benchmark.seconds
	}
	return max(j.finish-j.start, 0)
}

// unit is one task: a job, or the jobs that Snakemake starts as one on one machine. Those are the ends of a pipe or a
// service, and a group on a cluster.
type unit struct {
	jobs []*job
	// stages are the jobs that run together, in the order in which they run.
	stages [][]*job
}

// partition is a division of jobs into sets, each of which is known by one of its jobs.
type partition map[*job]*job

func (p partition) find(j *job) *job {
	for p[j] != nil {
		p[j] = cmp.Or(p[p[j]], p[j])
		j = p[j]
	}
	return j
}

func (p partition) join(a, b *job) {
	if first, second := p.find(a), p.find(b); first != second {
		p[second] = first
	}
}

// joinUnits returns the units, in the order of their first jobs.
func (r *snakemakeReader) joinUnits(jobs []*job) (units []*unit) {
	type group struct {
		run  *snakemakeRun
		line int
	}
	together := partition{}
	streams := partition{}
	firsts := map[group]*job{}
	for _, j := range jobs {
		if key := (group{j.run, j.group}); j.group != 0 {
			firsts[key] = cmp.Or(firsts[key], j)
			together.join(firsts[key], j)
		}
		for _, input := range j.inputs() {
			if writer := r.history.writerOf(j, input); writer.stream {
				together.join(writer.job, j)
				streams.join(writer.job, j)
			}
		}
	}
	together.extendToUnrecorded(jobs)
	streams.extendToUnrecorded(jobs)
	bySet := map[*job]*unit{}
	for _, j := range jobs {
		set := together.find(j)
		if bySet[set] == nil {
			bySet[set] = &unit{}
			units = append(units, bySet[set])
		}
		bySet[set].jobs = append(bySet[set].jobs, j)
	}
	for _, u := range units {
		u.divide(streams)
	}
	return units
}

// extendToUnrecorded joins a job that has not run to its parent, if jobs of the same two rules ran joined.
func (p partition) extendToUnrecorded(jobs []*job) {
	joined := map[[2]string]bool{}
	for _, j := range jobs {
		for _, parent := range j.parents {
			if p.find(parent) == p.find(j) {
				joined[[2]string{parent.rule, j.rule}] = true
			}
		}
	}
	for _, j := range jobs {
		for _, parent := range j.parents {
			if j.run == nil && parent.run == nil && joined[[2]string{parent.rule, j.rule}] {
				p.join(parent, j)
			}
		}
	}
}

// divide puts each job in the stage after its parents', and the ends of a pipe in the same one.
func (u *unit) divide(streams partition) {
	if len(u.jobs) == 1 {
		u.stages = [][]*job{u.jobs}
		return
	}
	ends := map[*job][]*job{}
	for _, j := range u.jobs {
		ends[streams.find(j)] = append(ends[streams.find(j)], j)
	}
	depths := map[*job]int{}
	var depthOf func(set *job) int
	depthOf = func(set *job) int {
		if depth, known := depths[set]; known {
			return depth
		}
		depths[set] = 0
		for _, j := range ends[set] {
			for _, parent := range j.parents {
				if before := streams.find(parent); before != set && ends[before] != nil {
					depths[set] = max(depths[set], depthOf(before)+1)
				}
			}
		}
		return depths[set]
	}
	for _, j := range u.jobs {
		depth := depthOf(streams.find(j))
		for len(u.stages) <= depth {
			u.stages = append(u.stages, nil)
		}
		u.stages[depth] = append(u.stages[depth], j)
	}
}

func (u *unit) finish() (finish float64) {
	for _, j := range u.jobs {
		finish = max(finish, j.finish)
	}
	return finish
}

func (u *unit) benchmarked() bool {
	return !slices.ContainsFunc(u.jobs, func(j *job) bool { return !j.figures().benchmarked() })
}

// seconds is the unit's runtime. The log gives each job of a group the time of them all.
func (u *unit) seconds() (seconds float64) {
	if !u.benchmarked() {
		for _, j := range u.jobs {
			seconds = max(seconds, j.figures().finish-j.figures().start)
		}
		return seconds
	}
	for _, stage := range u.stages {
		longest := 0.0
		for _, j := range stage {
			longest = max(longest, j.figures().benchmark.seconds)
		}
		seconds += longest
	}
	return seconds
}

// widest returns the most that the jobs of any stage have together, as Snakemake works out a group's request.
func (u *unit) widest(of func(*job) float64) (most float64) {
	for _, stage := range u.stages {
		sum := 0.0
		for _, j := range stage {
			sum += of(j.figures())
		}
		most = max(most, sum)
	}
	return most
}

// name is the job's rule, or the rules of several jobs with a + between them.
func (u *unit) name() string {
	var rules []string
	for _, j := range slices.Concat(u.stages...) {
		if !slices.Contains(rules, j.rule) {
			rules = append(rules, j.rule)
		}
	}
	if len(rules) == 1 && len(u.jobs) > 1 {
		rules = append(rules, rules[0]) // so that nothing takes the sum of the requests for the rule's own
	}
	return strings.Join(rules, "+")
}

func (u *unit) describe(task *gen.Task) {
	first := u.stages[0][0]
	task.Group = u.name()
	task.Cores = u.widest(func(j *job) float64 { return j.cores })
	task.Memory = u.widest(func(j *job) float64 { return cmp.Or(j.memory, j.benchmark.peak) })
	task.Declared = gen.Resources{Cores: task.Cores, Memory: u.widest(func(j *job) float64 { return j.memory })}
	task.Used.Memory = u.widest(func(j *job) float64 { return j.benchmark.peak })
	task.Used.Cores = u.widest(func(j *job) float64 { return j.benchmark.cpuSeconds / cmp.Or(j.benchmark.seconds, 1) })
	task.Tag = first.tag()
}

// tag is the value of the job's wildcard sample, or else the values of all its wildcards.
func (j *job) tag() string {
	var values []string
	for _, name := range slices.Sorted(maps.Keys(j.wildcards)) {
		if value := j.wildcards[name]; value != "" {
			values = append(values, value)
		}
	}
	return cmp.Or(j.wildcards["sample"], strings.Join(values, ","))
}
