package fleet

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/ppotrain/ppotrain/replay"
)

// Nextflow returns a configuration file that gives each process its requests and its kind of machine.
func (p *Spec) Nextflow(rules Rules) []byte {
	e := p.newExporter(rules, false)
	text := e.preface("//", "nextflow run PIPELINE -c THIS_FILE")
	if e.Executor == "" {
		text = append(text, "// It names no executor. For one's own names and settings, plan with --executor. Google Batch\n"+
			"// needs that, since it starts a machine for each task, which has another bill.\n"...)
	}
	text = appendLines(text, "", e.nextflowSettings())
	text = append(text, "\nprocess {\n"...)
	text = appendLines(text, "    ", e.nextflowDefaults())
	for _, process := range e.Processes {
		// A selector is a regular expression, which a leading ! negates.
		selector := strings.ReplaceAll(regexp.QuoteMeta(process.Name), "!", `\!`)
		text = fmt.Appendf(text, "    withName: %s {\n", groovyString(selector))
		text = appendLines(text, "        ", e.directives(process))
		text = append(text, "    }\n"...)
	}
	return append(text, "}\n"...)
}

func appendLines(text []byte, indent string, lines []string) []byte {
	for _, line := range lines {
		text = fmt.Appendf(text, "%s%s\n", indent, line)
	}
	return text
}

// nextflowSettings are those outside the scope of processes.
func (e exporter) nextflowSettings() []string {
	lines := []string{fmt.Sprintf("executor.queueSize = %d", e.tasks())}
	if only := e.Pools[0]; e.Machines() == 1 && (e.Executor == "" || e.Executor == Local) {
		if only.Cores > 0 {
			lines = append(lines, fmt.Sprintf("executor.cpus = %.0f", math.Ceil(only.Cores)))
		}
		if only.Memory > 0 {
			lines = append(lines, "executor.memory = "+nextflowMemory(only.Memory))
		}
	}
	if e.Executor == GoogleBatch && e.Region != "" {
		lines = append(lines, "google.location = "+groovyString(googleRegion(e.Region)))
	}
	if e.Executor == GoogleBatch {
		lines = append(lines, fmt.Sprintf("google.batch.spot = %t", e.Spot))
	}
	if scope := map[Executor]string{GoogleBatch: "google", AWSBatch: "aws"}[e.Executor]; scope != "" && e.Spot {
		lines = append(lines, fmt.Sprintf("%s.batch.maxSpotAttempts = %d", scope, spotAttempts))
	}
	return lines
}

var googleZone = regexp.MustCompile(`-[a-z]$`)

// googleRegion takes a region or a zone.
func googleRegion(name string) string { return googleZone.ReplaceAllString(strings.ToLower(name), "") }

// nextflowDefaults yield to a process's own directives, and to those of its labels.
func (e exporter) nextflowDefaults() (lines []string) {
	if e.Executor != "" {
		lines = append(lines, "executor = "+groovyString(string(e.Executor)))
	}
	switch {
	case e.Spot && e.Executor != GoogleBatch && e.Executor != AWSBatch: // those two try again by themselves
		lines = append(lines, "errorStrategy = 'retry'", fmt.Sprintf("maxRetries = %d", spotAttempts-1))
	case e.cutsMemory(): // a task that runs out of memory is killed by a signal
		lines = append(lines, "errorStrategy = { task.exitStatus in ((130..145) + 104) ? 'retry' : 'finish' }",
			fmt.Sprintf("maxRetries = %d", retries))
	}
	return append(lines, e.directives(e.fallback())...)
}

func (e exporter) directives(process Process) (lines []string) {
	first := groovyString(e.names[process.Kinds[0]])
	switch e.Executor {
	case "":
		lines = append(lines, "queue = "+groovyString(e.queues(process)))
		if e.Spec.Renting == replay.PerTask { // otherwise Google Batch would give each task a machine that was meant for many
			lines = append(lines, "machineType = "+first)
		}
	case Slurm, AWSBatch:
		lines = append(lines, "queue = "+groovyString(e.queues(process)))
	case GoogleBatch:
		lines = append(lines, "machineType = "+first)
	case Kubernetes:
		lines = append(lines, fmt.Sprintf("pod = [nodeSelector: ['%s': %s]]", instanceLabel, first))
	}
	if process.Cores > 0 {
		lines = append(lines, fmt.Sprintf("cpus = %.0f", math.Ceil(process.Cores)))
	}
	if process.Memory > 0 {
		lines = append(lines, "memory = { "+nextflowMemory(process.Memory)+" * task.attempt }")
	}
	// Without limits, a retry could ask for more than its machine has, and wait for ever.
	var limits []string
	cores, memory := e.room(process)
	if cores > 0 {
		limits = append(limits, fmt.Sprintf("cpus: %.0f", cores))
	}
	if memory > 0 {
		limits = append(limits, "memory: "+nextflowMemory(memory))
	}
	if limits != nil {
		lines = append(lines, "resourceLimits = ["+strings.Join(limits, ", ")+"]")
	}
	return lines
}

// nextflowMemory writes an amount in Nextflow's units, which are powers of 1024.
func nextflowMemory(memory float64) string {
	const perGibibyte = 1024
	mebibytes := wholeUnits(memory, mebibyte)
	if mebibytes%perGibibyte == 0 {
		return fmt.Sprintf("%d.GB", mebibytes/perGibibyte)
	}
	return fmt.Sprintf("%d.MB", mebibytes)
}

// groovyString quotes text singly, so that nothing in it is interpolated.
func groovyString(text string) string {
	quoted := []byte{'\''}
	for _, r := range text {
		escape := strings.IndexRune("\\'\n\r", r)
		switch {
		case escape >= 0:
			quoted = append(quoted, '\\', `\'nr`[escape])
		case unicode.IsPrint(r):
			quoted = append(quoted, string(r)...)
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				quoted = fmt.Appendf(quoted, `\u%04x`, unit)
			}
		}
	}
	return string(append(quoted, '\''))
}
