package document

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/internal/table"
)

// Record is an entry of a list.
type Record struct {
	Line int
	// Prefixed are the fields under the schema's prefix, which is cut from their keys.
	Prefixed []Field

	fields []Field
	names  []string // of each of fields, or "" for one that the schema does not name
}

// Field returns the field with a name, even if it is empty.
func (r Record) Field(name string) (_ Field, found bool) {
	if i := slices.Index(r.names, name); i >= 0 {
		return r.fields[i], true
	}
	return Field{}, false
}

// Value returns a field's value, which is a Null if the field is absent.
func (r Record) Value(name string) *Node {
	if i := slices.Index(r.names, name); i >= 0 {
		return r.fields[i].Value
	}
	return &Node{Line: r.Line}
}

// Record reads one map.
func (s Schema) Record(item *Node) (Record, error) { return s.record(item, s.names()) }

// nextRecord is record for an entry of a list. Most have the keys of the entry before, and then share its names.
func (s Schema) nextRecord(item *Node, names map[string]string, before Record) (Record, error) {
	sameKey := func(a, b Field) bool { return a.Key == b.Key }
	if item.Kind == Map && !slices.Contains(before.names, "") && slices.EqualFunc(item.Fields, before.fields, sameKey) {
		return Record{Line: item.Line, fields: item.Fields, names: before.names}, nil
	}
	return s.record(item, names)
}

func (s Schema) record(item *Node, names map[string]string) (Record, error) {
	record := Record{Line: item.Line, fields: item.Fields}
	if item.Kind != Map {
		return record, fmt.Errorf("line %d: expected fields, as in {%s: a, %s: 1}", item.Line, s.Keys[0][0], s.Keys[1][0])
	}
	for _, field := range item.Fields {
		name, known := names[table.Key(field.Key)]
		rest, prefixed := s.cutPrefix(field.Key)
		switch {
		case known:
			if first, twice := record.Field(name); twice {
				return record, fmt.Errorf("line %d: %q repeats %q of line %d; keep one", field.Line, field.Key, first.Key, first.Line)
			}
		case prefixed:
			record.Prefixed = append(record.Prefixed, Field{rest, field.Line, field.Value})
		case field.Value.Kind == Null && digitsOnly.MatchString(field.Key):
			return record, fmt.Errorf("line %d: in braces a comma ends a value, which leaves %.40q alone; "+
				"write a decimal point, and no thousands separator", field.Line, field.Key)
		case !table.IsRemark(field.Key):
			return record, fmt.Errorf("line %d: unknown field %.40q; the fields are %s", field.Line, field.Key, s.fieldList())
		}
		record.names = append(record.names, name)
	}
	return record, nil
}

func (s Schema) cutPrefix(key string) (rest string, found bool) {
	key = strings.TrimSpace(key)
	n := len(s.Prefix)
	if n == 0 || len(key) < n+2 || !strings.EqualFold(key[:n], s.Prefix) || !strings.ContainsAny(key[n:n+1], " _-") {
		return "", false
	}
	return strings.TrimSpace(key[n+1:]), true
}

func (s Schema) fieldList() string {
	var names []string
	for _, spellings := range s.Keys {
		names = append(names, spellings[0])
	}
	if s.Prefix != "" {
		names = append(names, s.Prefix+"_...")
	}
	return strings.Join(names, ", ") + " and note"
}
