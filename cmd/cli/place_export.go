package cli

import (
	"errors"
	"path/filepath"

	"github.com/ppotrain/ppotrain/internal/atomicfile"
	"github.com/ppotrain/ppotrain/internal/output"
	"github.com/ppotrain/ppotrain/place"
)

var exportKinds = []string{"nextflow", "snakemake", "csv"}

// exportFiles returns the files of a kind of export, which lie beside --out.
func (o *placeOptions) exportFiles(kind string) []output.File {
	switch kind {
	case "nextflow":
		return []output.File{nextflowFile.At(besidePath(o.out, ".nextflow.config"))}
	case "snakemake":
		return []output.File{
			snakemakeFile.At(filepath.Join(o.profileFolder(), "config.yaml")),
			snakemakeFile.At(filepath.Join(o.profileFolder(), "config.v8+.yaml")),
		}
	}
	switch {
	case o.shopData == nil:
		return o.workflowFiles()
	case o.shopData.IsClassic():
		return append(o.shopFiles(), o.workflowFiles()...)
	}
	return o.shopFiles()
}

func (o *placeOptions) workflowFiles() []output.File {
	return []output.File{machinesFile.At(besidePath(o.out, ".machines.csv")), tasksFile.At(besidePath(o.out, ".tasks.csv"))}
}

func (o *placeOptions) profileFolder() string { return besidePath(o.out, ".snakemake") }

// export writes each kind that was asked for, and returns what to tell of it.
func (o *placeOptions) export(plan *place.Plan) (notes []string, err error) {
	rules := o.rules.Rules
	for _, kind := range o.exports {
		var contents [][]byte
		var use string
		switch kind {
		case "nextflow":
			contents, use = [][]byte{output.Seal(plan.ToFleet(rules).Nextflow(rules), "//")}, "; give it to nextflow run with -c"
		case "snakemake":
			profile := plan.ToFleet(rules).Snakemake(rules)
			contents, use = [][]byte{output.Seal(profile.Seven, "#"), output.Seal(profile.Later, "#")}, "; give its folder to snakemake with --profile"
			for _, warning := range profile.Warnings {
				notes = append(notes, "warning: "+warning)
			}
		default:
			contents = [][]byte{plan.MachinesCSV(), plan.TasksCSV()}
		}
		for i, f := range o.exportFiles(kind) {
			unwritten := atomicfile.WriteBytes(f.Path, contents[i])
			err = errors.Join(err, unwritten)
			if unwritten == nil {
				notes = append(notes, "exported "+f.Path+use)
			}
		}
	}
	return notes, err
}
