package importer

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/internal/document"
	"github.com/ppotrain/ppotrain/internal/quantity"
)

// scheduleOptKeys are the top-level keys of the JSON files of ScheduleOpt's benchmarks.
var scheduleOptKeys = []string{"instance", "family", "familylong", "year", "format", "jobs", "machines", "precedences"}

var shopSchema = document.Schema{Keys: [][]string{
	{"operations", "data"}, {"jobs"}, {"machines"}, {"setups", "changeovers"}, {"start"}, {"time_unit"}, {"name"},
	{"precedences"}, {"instance"}, {"family"}, {"family_long"}, {"variant"}, {"year"}, {"format"},
}}

// shopTables has the rows of a shop's tables, from one file or from several.
type shopTables struct {
	operations, jobs, machines, setups []shopRecord
	// linked says that precedences give the order of the operations, whose names are then unique.
	linked          bool
	precedences     []shopRecord
	start, timeUnit string
}

// findShopTables reads the rows of a table of operations, or of a document of several tables, and of the options' files.
func (d *draft) findShopTables(text []byte, options ShopOptions) (*shopTables, error) {
	t := new(shopTables)
	var err error
	if root := shopDocument(text); root != nil {
		d.isShop = true
		err = d.readShopDocument(t, root, json.Valid(text))
	} else {
		err = d.keepWarnings(operationSchema.Each(text, func(record document.Record) error {
			t.operations = append(t.operations, shopRecord{Record: &record})
			return nil
		}))
	}
	if err != nil {
		return nil, err
	}
	d.isShop = d.isShop || len(t.operations) > 0 && t.operations[0].has("machine")
	if err := d.readTableFiles(t, options); err != nil {
		return nil, err
	}
	if options.Start != "" {
		t.start = options.Start
	}
	if options.TimeUnit != "" {
		t.timeUnit = options.TimeUnit
	}
	return t, t.checkNames()
}

// shopDocument returns the root of a document that has tables under its keys, or nil if the text is a single table.
func shopDocument(text []byte) *document.Node {
	if !document.Resembles(text) {
		return nil
	}
	root, err := shopLimits.Parse(text)
	if err != nil || root.Get("columns") != nil || root.Get("schema") != nil {
		return nil
	}
	if root.Get("operations") == nil && root.Get("data") == nil && root.Get("jobs") == nil {
		return nil
	}
	return root
}

func (d *draft) readShopDocument(t *shopTables, root *document.Node, isJSON bool) error {
	top, err := shopSchema.Record(root)
	if err != nil {
		return err
	}
	t.start = top.Value("start").Text
	t.timeUnit = top.Value("time_unit").Text
	_, t.linked = top.Field("precedences")
	operations := top.Value("operations")
	jobs := namedRows(top.Value("jobs"), "job")
	if operations.Kind == document.Null {
		operations, jobs, err = unnest(jobs)
		if err != nil {
			return err
		}
	}
	for _, list := range []struct {
		schema document.Schema
		node   *document.Node
		rows   *[]shopRecord
	}{
		{operationSchema, operations, &t.operations},
		{jobSchema, jobs, &t.jobs},
		{machineSchema, namedRows(top.Value("machines"), "machine"), &t.machines},
		{setupSchema, setupRows(top.Value("setups")), &t.setups},
		{precedenceSchema, top.Value("precedences"), &t.precedences},
	} {
		err := d.keepWarnings(list.schema.EachIn(list.node, isJSON, func(record document.Record) error {
			*list.rows = append(*list.rows, shopRecord{Record: &record})
			return nil
		}))
		if err != nil {
			return err
		}
	}
	return nil
}

func mapOf(line int, fields ...document.Field) *document.Node {
	return &document.Node{Kind: document.Map, Line: line, Fields: fields}
}

// namedRows makes a row of each bare name in a list. Benchmarks have a count in the list's place, which says nothing new.
func namedRows(list *document.Node, field string) *document.Node {
	_, err := quantity.Whole[int](list.Text)
	if err == nil {
		return &document.Node{Line: list.Line}
	}
	rows := *list
	rows.Items = slices.Clone(list.Items)
	for i, item := range rows.Items {
		if item.Kind == document.Scalar {
			rows.Items[i] = mapOf(item.Line, document.TextField(field, item.Text, item.Line))
		}
	}
	return &rows
}

func (d *draft) readTableFiles(t *shopTables, options ShopOptions) error {
	var names []string
	for _, file := range []struct {
		path   string
		schema document.Schema
		rows   *[]shopRecord
	}{
		{options.Jobs, jobSchema, &t.jobs},
		{options.Machines, machineSchema, &t.machines},
		{options.Setups, setupSchema, &t.setups},
	} {
		if file.path == "" {
			continue
		}
		if len(*file.rows) > 0 {
			return fmt.Errorf("it has a table of %s, and %s is another; keep one", file.schema.List, file.path)
		}
		rows, err := d.readTableFile(file.path, file.schema)
		if err != nil {
			return err
		}
		*file.rows = rows
		names = append(names, filepath.Base(file.path))
	}
	if names != nil {
		d.notef("read with %s", strings.Join(names, ", "))
	}
	return nil
}

func (d *draft) readTableFile(path string, schema document.Schema) (rows []shopRecord, err error) {
	text, err := readInputText(path, int64(shopLimits.Bytes))
	if err != nil {
		return nil, err
	}
	keep := func(record document.Record) error {
		rows = append(rows, shopRecord{&record, path})
		return nil
	}
	warnings, err := schema.Each(text, keep)
	if err != nil && len(rows) == 0 && schema.List == setupSchema.List {
		if matrix := findMatrix(text); matrix != nil {
			warnings, err = readMatrix(matrix, keep)
		}
	}
	if errors.Is(err, document.ErrOtherFormat) {
		err = fmt.Errorf("expected a table of %s, with columns such as %s and %s",
			schema.List, schema.Keys[0][0], schema.Keys[1][0])
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for _, warning := range warnings {
		d.warnf("%s: %s", path, warning)
	}
	return rows, nil
}

// checkNames checks that every row names what it is about. If precedences link the operations, they need no job.
func (t *shopTables) checkNames() error {
	for _, row := range t.operations {
		needed := []string{"job", "operation", "machine"}
		_, numbered := row.Field("operation")
		switch {
		case t.linked:
			needed = []string{"operation", "machine"}
		case !numbered:
			needed = []string{"job", "machine"}
		}
		if err := row.need(needed...); err != nil {
			return err
		}
	}
	for _, list := range []struct {
		rows   []shopRecord
		needed []string
	}{{t.jobs, []string{"job"}}, {t.machines, []string{"machine"}}, {t.setups, []string{"from", "to"}}} {
		for _, row := range list.rows {
			if err := row.need(list.needed...); err != nil {
				return err
			}
			if row.has("machine") && row.name("machine") == "" || row.has("family") && row.name("family") == "" {
				return row.errorf("a row has one machine and one family, and no list of them")
			}
		}
	}
	return nil
}
