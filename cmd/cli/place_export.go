package cli

import (
	"errors"
	"path/filepath"

	"github.com/ppotrain/ppotrain/envs/workflow"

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
			contents = [][]byte{output.Seal(plan.ToFleet(rules).Nextflow(rules), "//")}
			use = "; give it to nextflow run with -c"
		case "snakemake":
			profile := plan.ToFleet(rules).Snakemake(rules)
			contents = [][]byte{output.Seal(profile.Seven, "#"), output.Seal(profile.Later, "#")}
			use = "; give its folder to snakemake with --profile"
			for _, warning := range profile.Warnings {
				notes = append(notes, "warning: "+warning)
			}
		default:
			contents = [][]byte{plan.MachinesCSV(), plan.TasksCSV()}
		}
		written, unwritten := o.writeExport(kind, contents, use)
		notes = append(notes, written...)
		err = errors.Join(err, unwritten)
	}
	return notes, err
}

// writeExport takes the content of each of a kind's files. Its notes end with some words on their use.
func (o *placeOptions) writeExport(kind string, contents [][]byte, use string) (notes []string, err error) {
	for i, f := range o.exportFiles(kind) {
		unwritten := atomicfile.WriteBytes(f.Path, contents[i])
		if unwritten == nil {
			notes = append(notes, "exported "+f.Path+use)
		}
		err = errors.Join(err, unwritten)
	}
	return notes, err
}

// shopFiles returns those of --export csv. A shop that has only durations is also a workflow, and gets its files too.
func (o *placeOptions) shopFiles() []output.File {
	return []output.File{shopJobsFile.At(besidePath(o.out, ".jobs.csv")), operationsFile.At(besidePath(o.out, ".operations.csv"))}
}

// exportShop writes the files of --export csv, and returns what to tell of them.
func (o *placeOptions) exportShop(r *place.Result, s place.Schedule) (notes []string, err error) {
	plan := place.ShopPlan{Shop: r.Shop, Tasks: s.Tasks}
	contents := [][]byte{plan.JobsCSV(), plan.OperationsCSV()}
	if r.Shop.IsClassic() {
		routes, err := asWorkflowPlan(r, s)
		if err != nil {
			return nil, err
		}
		contents = append(contents, routes.MachinesCSV(), routes.TasksCSV())
	}
	return o.writeExport("csv", contents, "")
}

func asWorkflowPlan(r *place.Result, s place.Schedule) (*place.Plan, error) {
	if r.Workflow != nil {
		return place.NewPlan(r.Workflow, s)
	}
	routes, err := workflow.Rules{}.NewInstance(r.Shop.Workflow())
	if err != nil {
		return nil, err
	}
	return place.NewPlan(routes, s)
}
