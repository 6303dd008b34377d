package cli

import (
	"errors"
	"path/filepath"

	"github.com/ppotrain/ppotrain/internal/atomicfile"
	"github.com/ppotrain/ppotrain/place"
)

var exportKinds = []string{"nextflow", "snakemake", "csv"}

// exportPaths returns the files of a kind of export, which lie beside --out.
func (o *placeOptions) exportPaths(kind string) []string {
	switch kind {
	case "nextflow":
		return []string{besidePath(o.out, ".nextflow.config")}
	case "snakemake":
		return []string{filepath.Join(besidePath(o.out, ".snakemake"), "config.yaml")}
	}
	return []string{besidePath(o.out, ".machines.csv"), besidePath(o.out, ".tasks.csv")}
}

// export writes each kind that was asked for, and returns what to tell of it.
func (o *placeOptions) export(plan *place.Plan) (notes []string, err error) {
	for _, kind := range o.exports {
		paths := o.exportPaths(kind)
		var contents [][]byte
		var use string
		switch kind {
		case "nextflow":
			contents, use = [][]byte{plan.Nextflow()}, "; give it to nextflow run with -c"
		case "snakemake":
			profile, warnings := plan.Snakemake()
			contents, use = [][]byte{profile}, "; give its folder to snakemake with --profile"
			for _, warning := range warnings {
				notes = append(notes, "warning: "+warning)
			}
		default:
			contents = [][]byte{plan.MachinesCSV(), plan.TasksCSV()}
		}
		for i, path := range paths {
			unwritten := atomicfile.WriteBytes(path, contents[i])
			if err = errors.Join(err, unwritten); unwritten == nil {
				notes = append(notes, "exported "+path+use)
			}
		}
	}
	return notes, err
}
