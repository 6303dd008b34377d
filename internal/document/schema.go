package document

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/internal/foreign"
	"github.com/ppotrain/ppotrain/internal/table"
)

// ErrOtherFormat means that a text is neither YAML, JSON nor a table with a known column.
var ErrOtherFormat = errors.New("the file is not YAML, JSON or CSV with a header")

// Schema describes a list of records that people type. Keys match without letter case, spaces and punctuation.
type Schema struct {
	// List is the top-level key of the records, unless the list itself is at the top.
	List string
	// Beside are the other top-level keys, which are not read.
	Beside []string
	// Keys gives each field's spellings. The first is the field's name, and the first field names the record.
	Keys [][]string
	// Prefix, if it is set, begins keys whose rest the user chooses, as "on" does in "on gpu" and "on_gpu".
	Prefix string
	// Limits, unless they are zero, replace the usual ones.
	Limits Limits
}

// Each recognises YAML, JSON or CSV, also as pandas writes them, and calls visit for each record. An unknown or
// repeated key is an error.
func (s Schema) Each(text []byte, visit func(Record) error) (warnings []string, err error) {
	list, separator, err := s.find(text)
	if err != nil {
		return nil, err
	}
	return s.each(list, separator == 0 && json.Valid(text), separator, visit)
}

// EachIn is [Schema.Each] for one of several lists in a document. If that is JSON, a point in a number is a decimal one.
func (s Schema) EachIn(list *Node, isJSON bool, visit func(Record) error) (warnings []string, err error) {
	if list.Kind == Scalar {
		return nil, fmt.Errorf("line %d: expected a list under %q", list.Line, s.List)
	}
	return s.each(cmp.Or(s.fromFrame(list), list), isJSON, 0, visit)
}

func (s Schema) each(list *Node, isJSON bool, separator rune, visit func(Record) error) (warnings []string, err error) {
	items := list.Items
	for _, field := range list.Fields { // a map from each record's name to its other fields
		name := Field{s.Keys[0][0], field.Line, scalar(field.Key, field.Line)}
		if field.Value.Kind != Map && field.Value.Kind != Null {
			return nil, fmt.Errorf("line %d: expected the fields of %.80q, such as %s",
				field.Line, field.Key, s.Keys[1][0])
		}
		items = append(items, &Node{Kind: Map, Line: field.Line, Fields: append([]Field{name}, field.Value.Fields...)})
	}
	if !isJSON {
		warnings, err = checkThousands(items, separator)
		if err != nil {
			return nil, err
		}
	}
	names := s.names()
	var record Record
	for _, item := range items {
		if item.Kind == Null {
			continue
		}
		record, err = s.nextRecord(withGaps(item), names, record)
		if err == nil {
			err = visit(record)
		}
		if err != nil {
			return nil, err
		}
	}
	return warnings, nil
}

// names maps each spelling's key to its field.
func (s Schema) names() map[string]string {
	names := map[string]string{}
	for _, spellings := range s.Keys {
		for _, spelling := range spellings {
			names[table.Key(spelling)] = spellings[0]
		}
	}
	return names
}

// find returns the records, and their separator if they are a table.
func (s Schema) find(text []byte) (list *Node, separator rune, err error) {
	err = ErrOtherFormat
	limits := cmp.Or(s.Limits, usualLimits)
	resembles := Resembles(text)
	if resembles {
		var root *Node
		root, err = limits.parseLines(text)
		if err == nil {
			list, err = s.under(root)
			if err == nil {
				return list, 0, nil
			}
		}
	}
	// A title such as "Tasks: week 3" makes a table begin like YAML.
	names := s.names()
	for _, needed := range []int{2, 1} {
		t := table.Find(text, func(header []string) bool {
			header = slices.DeleteFunc(slices.Clone(header), table.IsIndex)
			if len(header) < 2 || resembles && (needed == 1 || strings.ContainsAny(strings.Join(header, ""), "#:{")) {
				return false
			}
			return len(slices.DeleteFunc(header, func(cell string) bool {
				_, prefixed := s.cutPrefix(cell)
				return names[table.Key(cell)] == "" && (!prefixed || needed == 1)
			})) >= needed
		})
		if t != nil {
			list, err = fromTable(t, len(text), limits)
			return list, t.Separator, err
		}
	}
	if !resembles && bytes.Contains(text, []byte("\n"+s.List+":")) {
		return nil, 0, fmt.Errorf("line 1: the text above %q is not YAML; begin a comment with #", s.List+":")
	}
	return nil, 0, err
}

// under returns the list or map of records in a document.
func (s Schema) under(root *Node) (list *Node, err error) {
	if root.Kind == List {
		return root, nil
	}
	if root.Get(s.List) == nil || root.Get("columns") != nil || root.Get("schema") != nil {
		if list := s.fromFrame(root); list != nil {
			return list, nil
		}
	}
	for _, field := range root.Fields {
		key := table.Key(field.Key)
		switch {
		case key == "name" || table.IsRemark(key) || key != s.List && slices.Contains(s.Beside, key):
		case key != s.List:
			return nil, fmt.Errorf("line %d: unknown key %.40q; expected a list under %q", field.Line, field.Key, s.List)
		case list != nil:
			return nil, fmt.Errorf("line %d: %q is there twice", field.Line, field.Key)
		case field.Value.Kind == Scalar:
			return nil, fmt.Errorf("line %d: expected a list under %q", field.Line, field.Key)
		default:
			list = field.Value
		}
	}
	if list == nil {
		return nil, fmt.Errorf("line %d: expected a list under %q", root.Line, s.List)
	}
	return list, nil
}

// ReadFile calls use for a file that is one map, whose main keys an error names as expected. It passes the file's
// folder as an absolute path, and puts the file's name before any error.
func (s Schema) ReadFile(path string, limit int64, expected string,
	use func(r Record, dir string) error) (warnings []string, err error) {
	root, warnings, err := Read(path, limit)
	if err != nil {
		return nil, err
	}
	if root.Kind != Map {
		return nil, foreign.Explain(path, fmt.Errorf("%s: expected YAML with the keys %s", path, expected))
	}
	record, recordErr := s.Record(root)
	dir, dirErr := filepath.Abs(filepath.Dir(path))
	err = cmp.Or(recordErr, dirErr)
	if err == nil {
		err = use(record, dir)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return warnings, nil
}
