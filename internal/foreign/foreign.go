// Package foreign names the formats that users may well bring, but that no reader here takes.
package foreign

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"regexp"
)

const (
	asTaskList = "write its tasks as a task list, with id, work and parents"
	noRuntimes = "it has no runtimes, so " + asTaskList
	asCSV      = "save it as CSV"
	unpack     = "unpack it first"
)

// format is known by its sign: the first bytes of a binary file, or a pattern for text.
type format struct{ sign, name, advice string }

var binaryFormats = []format{
	{"PK\x03\x04", "a zip archive, such as an npz dataset or a spreadsheet",
		"expected a text file (save a spreadsheet as CSV)"},
	{"\xd0\xcf\x11\xe0", "an Excel 97 workbook", asCSV},
	{"PAR1", "a Parquet file", asCSV},
	{"ARROW1", "an Arrow or Feather file", asCSV},
	{"\x89HDF", "an HDF5 file", asCSV},
	{"SQLite format 3", "an SQLite database", asCSV},
	{"\x93NUMPY", "a NumPy array", asCSV + ", under a header"},
	{"\x80\x04\x95", "a Python pickle", asCSV},
	{"\x80\x05\x95", "a Python pickle", asCSV},
	{"\x1f\x8b", "a binary file, compressed with gzip", unpack},
	{"\xfd7zXZ", "a binary file, compressed with xz", unpack},
	{"\x28\xb5\x2f\xfd", "a binary file, compressed with zstd", unpack},
	{"BZh9", "a binary file, compressed with bzip2", unpack},
	{"%PDF-", "a PDF file", "copy its table into a spreadsheet, and " + asCSV},
	{`{\rtf`, "rich text (RTF)", "save it as plain text"},
}

var textFormats = []format{
	{`\Aversion https://git-lfs`, "a Git LFS pointer", "fetch the file itself with git lfs pull"},
	{`\A\s*(?i:<!doctype html)`, "a web page", "download the raw file that it shows"},
	{`^\s*process \w+ \{|^nextflow\.enable`, "a Nextflow script",
		"run it with -with-trace and -with-dag, and give the trace"},
	{`^rule \w+:\s*$`, "a Snakefile", "run it, and give its folder"},
	{`^R version \d+\.\d+|^> library\(|^Loading required package: `, "the console log of R",
		"if a job of Snakemake wrote it, give the pipeline's folder"},
	{`^\W*cwlVersion"?\s*:`, "a CWL workflow", noRuntimes},
	{`^(workflow|task) \w+ \{`, "a WDL workflow", noRuntimes},
	{`^apiVersion: argoproj`, "an Argo workflow", noRuntimes},
	{`^(from|import) airflow\b`, "an Airflow DAG", noRuntimes},
	{`^JOB\s+\S+\s+\S+\.(sub|submit|condor)\b`, "an HTCondor DAGMan file", noRuntimes},
	{`"a_galaxy_workflow"\s*:|^class: GalaxyWorkflow`, "a Galaxy workflow", noRuntimes},
	{`^@TASK_GRAPH \d+ \{`, "a TGFF task graph", asTaskList},
	{`\A\s*\d+ *\n\s*0\s+0\s+0 *\n\s*1\s`, "a task graph in the Standard Task Graph format", asTaskList},
	{`^pegasus: ['"]?5`, "a Pegasus 5 workflow in YAML", "record a run as WfFormat with WfCommons, or " + asTaskList},
	{`<graphml\b`, "a GraphML graph", asTaskList},
	{`"directed"\s*:\s*true,\s*"multigraph"`, "a NetworkX graph", asTaskList},
	{`^PRECEDENCE RELATIONS:`, "a PSPLIB project",
		"its shared resources have no place in a workflow; without them, " + asTaskList},
	{`(?i)number of machines, initial seed`, "a Taillard flow shop, with a row for each machine",
		"to schedule it as a job shop, write a row for each job, with pairs of machine and duration"},
	{`"(duration|machines)_matrix"\s*:`, "a JobShopLib instance",
		"write it as CSV, with job, operation, machine and duration"},
	{`<platform\s+version=`, "a SimGrid platform", "list its hosts as CSV, with name, count and speed"},
	{`^;\s*(MaxJobs|MaxProcs|Computer):`, "a log in the Standard Workload Format",
		"it names no applications; " + asWorkload},
	{`\A\s*JobID(Raw)?[ |].*\b(JobName|Elapsed|State)\b`, "the output of Slurm's sacct",
		asTaskList + ", or " + asWorkload},
	{`\A(\s*%.*\n)*\s*\w+ ?= ?\d+ ?;`, "MiniZinc data",
		"write a job shop as CSV, with job, operation, machine and duration"},
	{`\A(\s*(#.*|\[[\w.-]+\])\n)*\s*[\w-]+ ?= ?\S`, "TOML or INI", `write it as YAML, with lines such as "key: value"`},
}

const asWorkload = "write its jobs as a workload, with name, time, application, num_replicas and batch_size"

// Explain returns an error that names a file's format and what to do, in place of the error that a reader gave for
// the file. It returns that error if the format is none that it knows.
func Explain(path string, err error) error {
	if err == nil {
		return nil
	}
	start := beginning(path)
	for _, f := range binaryFormats {
		if bytes.HasPrefix(start, []byte(f.sign)) {
			return fmt.Errorf("%s: this is %s; %s", path, f.name, f.advice)
		}
	}
	start = bytes.ReplaceAll(bytes.TrimPrefix(start, []byte("\ufeff")), []byte("\r"), nil)
	for _, f := range textFormats {
		if regexp.MustCompile("(?m)" + f.sign).Match(start) {
			return fmt.Errorf("%s: this is %s, which is not read; %s", path, f.name, f.advice)
		}
	}
	return err
}

// beginning returns nothing for a pipe, which cannot be read twice.
func beginning(path string) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 16<<10))
	return start
}
