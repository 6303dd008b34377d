package fleet

import (
	"slices"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/replay"
)

func handPlan() *Spec {
	return &Spec{
		Renting: replay.Autoscale,
		Pools:   []Pool{{Kind: "c5.large", Cap: 3, Cores: 2, Memory: 4}, {Kind: "r5.xlarge", Cap: 1, Cores: 4, Memory: 30 * gibibyte}},
		Processes: []Process{
			{Name: "trim", Request: Request{Cores: 2, Memory: 1.5, Retry: 3}, Kinds: []string{"c5.large"}, Tasks: 300},
			{Name: "index", Request: Request{Cores: 4, Memory: 24 * gibibyte}, Kinds: []string{"r5.xlarge"}, Tasks: 1},
		},
	}
}

func hasLines(t *testing.T, text []byte, wanted ...string) {
	t.Helper()
	var lines []string
	for line := range strings.Lines(string(text)) {
		lines = append(lines, strings.TrimSpace(line))
	}
	for _, line := range wanted {
		if !slices.Contains(lines, line) {
			t.Errorf("there is no line %s in\n%s", line, text)
		}
	}
}

func TestExportsSetTheRequestsThatThePlanAssumed(t *testing.T) {
	hasLines(t, handPlan().Nextflow(DefaultRules()), "executor.queueSize = 301", "maxRetries = 3",
		"cpus = 2", "memory = { 1430.MB * task.attempt }", "resourceLimits = [cpus: 2, memory: 3814.MB]",
		"cpus = 4", "memory = { 24.GB * task.attempt }", "resourceLimits = [cpus: 4, memory: 30.GB]")
	profile := handPlan().Snakemake(DefaultRules())
	hasLines(t, profile.Seven, "cores: 10", `- "trim=2"`, `- "trim:mem_mb=1500"`, `- "trim:slurm_partition=c5.large"`)
	hasLines(t, profile.Later, "retries: 3", `- "index=4"`, `- "trim:mem_mb=min(1500 * attempt, 4000)"`, `- "trim:slurm_partition=str('c5.large')"`)
}

func TestEachExecutorGetsItsOwnSyntax(t *testing.T) {
	for executor, want := range map[Executor][2][]string{
		Slurm: {
			{"executor = 'slurm'", "queue = 'c5.large'", "errorStrategy = 'retry'"},
			{"executor: slurm", `- "trim:cpus_per_task=2"`, `- "trim:mem_mb=min(1430 * attempt, 3814)"`},
		},
		AWSBatch: {
			{"queue = 'c5-large'", "aws.batch.maxSpotAttempts = 10", "//   c5-large: up to 3 of c5.large, so minvCpus is 0 and maxvCpus is 6"},
			{"executor: aws-batch", `- "trim:batch_queue=str('c5-large')"`},
		},
		GoogleBatch: {
			{"machineType = 'c5.large'", "google.location = 'us-east1'", "google.batch.spot = true"},
			{`- "trim:googlebatch_machine_type=str('c5.large')"`, `- "trim:googlebatch_cpu_milli=2000"`, `googlebatch-region: "us-east1"`},
		},
		Kubernetes: {{"pod = [nodeSelector: ['node.kubernetes.io/instance-type': 'c5.large']]"}, {`- "trim:machine_type=str('c5.large')"`}},
	} {
		rules := Rules{Executor: executor, Spot: true, Region: "us-east1-b"}
		hasLines(t, handPlan().Nextflow(rules), want[0]...)
		hasLines(t, handPlan().Snakemake(rules).Later, want[1]...)
	}
}

func TestAPipesRulesShareItsMachineButNotItsRequest(t *testing.T) {
	plan := handPlan()
	plan.Processes[1].Name = "map+sort"
	profile := plan.Snakemake(DefaultRules()).Seven
	hasLines(t, profile, `- "map:machine_type=r5.xlarge"`, `- "sort:machine_type=r5.xlarge"`)
	if strings.Contains(string(profile), "sort=") || strings.Contains(string(profile), "sort:mem_mb") {
		t.Errorf("a rule has its pipe's request in\n%s", profile)
	}
}

func TestExportsKeepNamesAsText(t *testing.T) {
	const kind = "it's\n\\u000a$(big)"
	plan := handPlan()
	plan.Pools[0].Kind, plan.Processes[0].Kinds[0], plan.Processes[1].Name = kind, kind, "!a.b' }\n${x}\\"
	hasLines(t, plan.Nextflow(DefaultRules()), `withName: '\\!a\\.b\' \\}\n\\$\\{x\\}\\\\' {`, `queue = 'it\'s\n\\u000a$(big)'`,
		"//   it's??u000a$(big): up to 3 of it's??u000a$(big)")
	profile := plan.Snakemake(DefaultRules())
	hasLines(t, profile.Later, `- "trim:slurm_partition=str('it_s__u000a__big_')"`)
	if strings.Contains(string(profile.Later), "a.b") || len(profile.Warnings) != 2 {
		t.Errorf("the warnings are %q for\n%s", profile.Warnings, profile.Later)
	}
}
