package fleet

import (
	"errors"
	"strings"

	"github.com/ppotrain/ppotrain/replay"
)

// Executor is what runs an engine's tasks. It is a [flag.Value].
type Executor string

// The executors, by Nextflow's names.
const (
	Local       Executor = "local"
	Slurm       Executor = "slurm"
	AWSBatch    Executor = "awsbatch"
	GoogleBatch Executor = "google-batch"
	Kubernetes  Executor = "k8s"
)

func (e Executor) String() string { return string(e) }

// Set takes Nextflow's name or Snakemake's.
func (e *Executor) Set(text string) error {
	known := map[string]Executor{
		"local": Local, "slurm": Slurm, "awsbatch": AWSBatch, "googlebatch": GoogleBatch, "k8s": Kubernetes,
		"kubernetes": Kubernetes,
	}
	executor, found := known[strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(text))]
	if !found {
		return errors.New("expected local, slurm, awsbatch, google-batch or k8s")
	}
	*e = executor
	return nil
}

func (e Executor) renting() replay.Renting {
	switch e {
	case Local:
		return replay.Throughout
	case GoogleBatch:
		return replay.PerTask
	}
	return replay.Autoscale
}

// CountsMebibytes reports whether Snakemake's plugin for it takes mem_mb for MiB.
func (e Executor) CountsMebibytes() bool { return e == Slurm || e == AWSBatch }

// takesLists reports whether a process can be sent to several kinds of machine.
func (e Executor) takesLists() bool { return e == "" || e == Slurm }
