package importer

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/ppotrain/ppotrain/internal/document"
)

// unnest takes the operations out of their jobs. A job is a list of operations, or has one under that key. An operation
// is a machine and a duration, or a list of such choices.
func unnest(nested *document.Node) (operations, jobs *document.Node, err error) {
	operations = &document.Node{Kind: document.List, Line: nested.Line}
	jobs = &document.Node{Kind: document.List, Line: nested.Line}
	items := slices.Clone(nested.Items)
	for _, field := range nested.Fields { // a map from each job's name
		item := mapOf(field.Line, document.TextField("job", field.Key, field.Line))
		item.Fields = append(item.Fields, asJob(field.Value).Fields...)
		items = append(items, item)
	}
	for j, item := range items {
		job := asJob(item)
		route := job.Get("operations")
		if route == nil || len(route.Items) == 0 {
			return nil, nil, fmt.Errorf(`line %d: the job has no list of operations, and the file has no table "operations"`, item.Line)
		}
		job.Fields = slices.DeleteFunc(job.Fields, func(f document.Field) bool { return f.Value == route })
		record, err := jobSchema.Record(job)
		if err != nil {
			return nil, nil, err
		}
		name := record.Value("job").Text
		if _, named := record.Field("job"); !named {
			name = strconv.Itoa(j)
			job.Fields = append(job.Fields, document.TextField("job", name, item.Line))
		}
		rows, err := unnestRoute(name, route)
		if err != nil {
			return nil, nil, err
		}
		jobs.Items = append(jobs.Items, job)
		operations.Items = append(operations.Items, rows...)
	}
	return operations, jobs, nil
}

// asJob returns a copy of a job's fields.
func asJob(item *document.Node) *document.Node {
	if item.Kind == document.List {
		return mapOf(item.Line, document.Field{Key: "operations", Line: item.Line, Value: item})
	}
	return mapOf(item.Line, slices.Clone(item.Fields)...)
}

func unnestRoute(job string, route *document.Node) (rows []*document.Node, err error) {
	for o, operation := range route.Items {
		if len(operation.AsList()) == 0 {
			return nil, fmt.Errorf("line %d: no machine can run operation %d of job %.80q", operation.Line, o, job)
		}
		for _, mode := range operation.AsList() {
			if mode.Kind != document.Map {
				return nil, fmt.Errorf("line %d: in a shop of nested lists, write each operation as "+
					`{"machine": 0, "duration": 3}, or as a list of such choices`, mode.Line)
			}
			row := mapOf(mode.Line, slices.Clone(mode.Fields)...)
			if mode.Get("job") == nil {
				row.Fields = append(row.Fields, document.TextField("job", job, mode.Line))
			}
			if mode.Get("operation") == nil {
				row.Fields = append(row.Fields, document.TextField("operation", strconv.Itoa(o), mode.Line))
			}
			rows = append(rows, row)
		}
	}
	return rows, nil
}
