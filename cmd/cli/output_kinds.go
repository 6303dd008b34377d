package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/output"
	"github.com/ppotrain/ppotrain/logs"
)

// The kinds of file that the commands write. Each must go on knowing the files of every release, of which
// testdata/2650084/outputs has samples, the large ones cut down to their ends. Pictures are chart.Picture.
var (
	planFile = output.Beginning("a plan", `\{"format_version":\d+,(?s:.*)"front":\[`)
	pageFile = output.Beginning("a plan's page", `<!DOCTYPE html>\n(?:.*\n){4}.*script-src 'sha256-.*\n.*\n<title>ppotrain: `)

	nextflowFile = output.Sealed("an export for Nextflow", "//",
		`// Written by ppotrain place\..*\n(?://.*\n)*process \{\n`+
			`(?:    withName: .* \{\n        queue = .*\n        machineType = .*\n    \}\n)*\}\n`)
	snakemakeFile = output.Sealed("an export for Snakemake", "#",
		`# Written by ppotrain place\..*\n(?:#.*\n)*cores: \d+\n(?:resources:\n  - mem_mb=\d+\n)?`+
			`(?:#.*\nset-resources:\n(?:  - ".*:(?:slurm_partition|machine_type)=.*"\n)+)?`)
	machinesFile   = output.Table("a plan's machines", "device,kind,cores,memory_gb,start_s,end_s,price_per_hour,price,energy_wh,tasks")
	shopJobsFile   = output.Beginning("a shop's plan of jobs", `job,start(?:_min)?,finish(?:_min)?,due(?:_min)?,lateness(?:_min)?,late,`)
	operationsFile = output.Beginning("a shop's plan of operations",
		`machine,job,operation,setup(?:_min)?,start(?:_min)?,finish(?:_min)?,cost[,\n]`)
	tasksFile = output.Table("a plan's tasks", "id,group,device,kind,cores,memory_gb,start_s,finish_s,critical")

	calibrationFile = output.Beginning("a calibration", `# The constants of a workflow engine, for ppotrain's --calibration\.`)
	resultsFile     = output.Table("a table of results", "instance,method,code,w_time,w_cost,time,cost,objective,seconds,placement")
	frontsFile      = output.Table("a reference front", "instance,time,cost,key,format_version")
	jobsFile        = output.Table("a simulation's jobs", "job,submitted,finished,gpu_seconds")
	trialsFile      = output.Beginning("a table of trials", `.*,time,cost,status,reason,method[,\n]`)
	gridJSONFile    = output.Beginning("a grid's report", `\{\n  "format_version": \d+,\n  "axes": `)
	gridCSVFile     = output.Beginning("a grid's report", `(?:.*,)?done,failed,missing,folder[,\n]`)
	benchFile       = output.Beginning("a benchmark's report", `\{\n  "format_version": \d+,\n  "observers": `)
)

// archiveComment ends the npz files that ppotrain writes, and not those of NumPy.
var archiveComment = regexp.MustCompile(`ppotrain dataset \d+\z`)

// datasetFile returns the kind of an environment's datasets. One that is not built in has a format of its own, which only
// its reader knows. A run's validation set is part of that run.
func datasetFile(env string, datasets envs.Datasets) output.Kind {
	return output.Kind{Name: "a dataset of gen", Holds: func(s output.Sample) bool {
		_, err := os.Stat(filepath.Join(filepath.Dir(s.Path), "logs", "settings.json"))
		switch {
		case err == nil && filepath.Base(s.Path) == filepath.Base(logs.Folder(filepath.Dir(s.Path)).Validation()):
			return false
		case archiveComment.Match(s.Tail):
			return true
		case slices.Contains([]string{"placement", "workflow", "shop", "cluster"}, env):
			return false
		}
		_, err = datasets.ReadDataset(s.Path)
		return err == nil
	}}
}
