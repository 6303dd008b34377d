package fleet

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
)

// Profile is the files of a folder for snakemake --profile. Version 7 takes a resource as it is written, and later ones
// evaluate it as Python, so each has a file of its own.
type Profile struct {
	// Seven is config.yaml, and Later is config.v8+.yaml, which versions 8 and 9 prefer.
	Seven, Later []byte
	// Warnings tell of kinds that were renamed, and of groups that cannot be rules.
	Warnings []string
}

var ruleName = regexp.MustCompile(`^[\pL_][\pL\d_]*$`)

// Snakemake returns a profile that gives each rule its threads, its memory and its kind of machine.
func (p *Spec) Snakemake(rules Rules) (profile Profile) {
	e := p.newExporter(rules, true)
	for _, pool := range p.Pools {
		if name := e.names[pool.Kind]; name != pool.Kind && rules.Executor != AWSBatch {
			profile.Warnings = append(profile.Warnings, fmt.Sprintf("the profile calls the kind %.80q %.80s", pool.Kind, name))
		}
	}
	named, others := e.rules()
	if len(others) > 0 {
		profile.Warnings = append(profile.Warnings, fmt.Sprintf(
			"the profile leaves out the groups that cannot be the names of rules: %d, such as %.80q", len(others), others[0]))
	}
	profile.Seven = e.profile(named, false)
	profile.Later = e.profile(named, true)
	return profile
}

// rules returns a process for each rule. The rules of a pipe or a group, which is named a+b, share its machine, and keep
// the requests that add up to its own.
func (e exporter) rules() (named []Process, others []string) {
	seen := map[string]bool{}
	for _, joined := range []bool{false, true} {
		for _, process := range e.Processes {
			names := strings.Split(process.Name, "+")
			if (len(names) > 1) != joined {
				continue
			}
			if slices.ContainsFunc(names, func(name string) bool { return !ruleName.MatchString(name) }) {
				others = append(others, process.Name)
				continue
			}
			for _, name := range names {
				rule := process
				rule.Name = name
				if joined {
					rule.Request = Request{}
				}
				if !seen[name] {
					named = append(named, rule)
				}
				seen[name] = true
			}
		}
	}
	return named, others
}

func (e exporter) profile(rules []Process, later bool) []byte {
	text := e.preface("#", "snakemake --profile THIS_FOLDER")
	if later {
		text = appendLines(text, "", e.pluginSettings())
	} else {
		text = append(text, "# This file is for Snakemake 7, in which you name the executor yourself, and memory does not grow on a\n"+
			"# retry. Later versions read config.v8+.yaml.\n"...)
	}
	text = appendLines(text, "", e.totals())
	var threads, resources []string
	for _, rule := range rules {
		if rule.Cores > 0 {
			threads = append(threads, fmt.Sprintf("%s=%.0f", rule.Name, math.Ceil(rule.Cores)))
		}
		for _, resource := range e.resources(rule, later) {
			resources = append(resources, rule.Name+":"+resource)
		}
	}
	return appendList(appendList(text, "set-threads", threads), "set-resources", resources)
}

func appendList(text []byte, key string, entries []string) []byte {
	if len(entries) > 0 {
		text = fmt.Appendf(text, "%s:\n", key)
	}
	for _, entry := range entries {
		text = fmt.Appendf(text, "  - %q\n", entry)
	}
	return text
}

// pluginSettings choose the executor's plugin, and its ways to try again.
func (e exporter) pluginSettings() (lines []string) {
	plugins := map[Executor]string{Slurm: "slurm", AWSBatch: "aws-batch", GoogleBatch: "googlebatch", Kubernetes: "kubernetes"}
	if plugin := plugins[e.Executor]; plugin != "" {
		lines = append(lines, "# Install snakemake-executor-plugin-"+plugin+", and give it your account and storage.", "executor: "+plugin)
	}
	if e.Executor == AWSBatch {
		lines = append(lines, "# It must be newer than 0.2.1, which ignores batch_queue and replaces most requests for memory.")
	}
	if e.Executor == GoogleBatch && e.Region != "" {
		lines = append(lines, fmt.Sprintf("googlebatch-region: %q", notInName.ReplaceAllString(googleRegion(e.Region), "_")))
	}
	if e.Executor == GoogleBatch && e.Spot {
		lines = append(lines, "preemptible-rules: []", fmt.Sprintf("preemptible-retries: %d", spotAttempts-1))
	}
	return lines
}

// totals let Snakemake fill the whole fleet.
func (e exporter) totals() (lines []string) {
	var cores, memory float64
	widest := 1.0
	for _, process := range e.Processes {
		widest = max(widest, process.Cores)
	}
	for _, pool := range e.Pools {
		cores += float64(pool.Cap) * cmp.Or(pool.Cores, widest)
		memory += float64(pool.Cap) * cmp.Or(pool.Memory, math.Inf(1))
	}
	lines = append(lines, fmt.Sprintf("cores: %.0f", math.Ceil(cores)))
	if e.Executor != Local {
		lines = append(lines, fmt.Sprintf("jobs: %d", e.tasks()))
	}
	if !math.IsInf(memory, 1) && (e.Executor == "" || e.Executor == Local) {
		lines = append(lines, "resources:", fmt.Sprintf("  - mem_mb=%d", wholeUnits(memory, megabyte)))
	}
	switch {
	case e.Spot:
		lines = append(lines, fmt.Sprintf("retries: %d", spotAttempts-1))
	case e.cutsMemory():
		lines = append(lines, fmt.Sprintf("retries: %d", retries))
	}
	return lines
}

// resources returns a rule's, by the names that the executor's plugin reads.
func (e exporter) resources(rule Process, later bool) (resources []string) {
	text := func(name, value string) {
		if later { // version 8 would keep the quotes of a bare string
			value = "str('" + value + "')"
		}
		resources = append(resources, name+"="+value)
	}
	memory := func(name string, unit float64) {
		value := fmt.Sprint(wholeUnits(rule.Memory, unit))
		_, room := e.room(rule)
		switch {
		case rule.Memory == 0:
			return
		case later && room > 0:
			value = fmt.Sprintf("min(%s * attempt, %d)", value, wholeUnits(room, unit))
		case later:
			value += " * attempt"
		}
		resources = append(resources, name+"="+value)
	}
	cores := func(name string, perCore float64) {
		if rule.Cores > 0 {
			resources = append(resources, fmt.Sprintf("%s=%.0f", name, math.Ceil(rule.Cores)*perCore))
		}
	}
	first := e.names[rule.Kinds[0]]
	if e.Executor.CountsMebibytes() {
		memory("mem_mb", mebibyte)
	} else {
		memory("mem_mb", megabyte)
	}
	switch e.Executor {
	case "":
		text("slurm_partition", e.queues(rule))
		text("machine_type", first)
	case Slurm:
		text("slurm_partition", e.queues(rule))
		cores("cpus_per_task", 1)
		if rule.Memory > 0 { // the plugin would prefer it to mem_mb
			resources = append(resources, "mem_mb_per_cpu=0")
		}
	case AWSBatch:
		text("batch_queue", first)
	case GoogleBatch:
		text("googlebatch_machine_type", first)
		cores("googlebatch_cpu_milli", 1000)
		memory("googlebatch_memory", mebibyte)
	case Kubernetes:
		text("machine_type", first)
	}
	return resources
}
