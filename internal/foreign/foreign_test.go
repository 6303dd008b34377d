package foreign

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestKnownFormatsAreNamed(t *testing.T) {
	syntax, path := errors.New("a syntax error"), filepath.Join(t.TempDir(), "input")
	for content, want := range map[string]string{
		"PAR1\x15\x04":                                                 "Parquet",
		"\x1f\x8b\x08\x00":                                             "gzip; unpack",
		"rule all:\n    input: 'a'\n":                                  "Snakefile",
		"#!/usr/bin/env cwl-runner\ncwlVersion: v1.2\n":                "CWL",
		"version 1.0\nworkflow hello {\n":                              "WDL",
		"x-pegasus: {}\npegasus: '5.0'\njobs: []\n":                    "Pegasus 5",
		"number of jobs, number of machines, initial seed, upper":      "flow shop",
		"; Version: 2.2\n; Computer: SP2\n":                            "Standard Workload Format",
		`{"a_galaxy_workflow": "true"}`:                                "Galaxy",
		"@HYPERPERIOD 300\n@TASK_GRAPH 0 {\n":                          "TGFF",
		"   2\n   0   0   0\n   1   4   1   0\n":                       "Standard Task Graph",
		"R version 4.3.2 (2023-10-31)\n> table(x)\n 1  2\n":            "log of R",
		"% ft06\nn_jobs = 6;\n":                                        "MiniZinc",
		"JobID|JobName|Elapsed\n":                                      "sacct",
		"# settings\n[train]\njobs = 20\n":                             "TOML",
		"tasks:\n  - {id: digraph, note: a = b}\n  - {id: rule all:\n": syntax.Error(),
		"id,work\ntask_graph,x\n":                                      syntax.Error(),
	} {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := Explain(path, syntax); !strings.Contains(err.Error(), want) {
			t.Errorf("%q: want an error with %q, got %v", content, want, err)
		}
	}
}
