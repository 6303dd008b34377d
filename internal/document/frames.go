package document

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/internal/table"
)

// Get returns a map's value for a key in any letter case, or nil.
func (n *Node) Get(key string) *Node {
	for _, field := range n.Fields {
		if table.Key(field.Key) == key {
			return field.Value
		}
	}
	return nil
}

// fromFrame returns the records of a pandas DataFrame that was saved as JSON, or nil if the document is no such
// thing.
func (s Schema) fromFrame(root *Node) *Node {
	names := s.names()
	isField := func(key string) bool { return names[table.Key(key)] != "" }
	isName := func(key string) bool { return names[table.Key(key)] == s.Keys[0][0] }
	columns, data := root.Get("columns"), root.Get("data")
	switch {
	case len(root.Fields) == 0:
		return nil
	case data != nil && root.Get("schema") != nil: // orient="table"
		return data
	case data != nil && columns != nil:
		return fromSplit(columns, data)
	case isField(root.Fields[0].Key) || len(root.Fields) > 1 && isField(root.Fields[1].Key):
		return fromColumns(root)
	}
	list := &Node{Kind: List, Line: root.Line}
	for _, row := range root.Fields { // orient="index"
		if !slices.ContainsFunc(row.Value.Fields, func(f Field) bool { return isField(f.Key) }) {
			return nil
		}
		list.Items = append(list.Items, row.Value)
	}
	if !slices.ContainsFunc(list.Items[0].Fields, func(f Field) bool { return isName(f.Key) }) {
		return root // the index names the records
	}
	return list
}

var digitsOnly = regexp.MustCompile(`^\d+$`)

// fromSplit reads orient="split", which has the columns' names and a list for each row.
func fromSplit(columns, rows *Node) *Node {
	list := &Node{Kind: List, Line: rows.Line}
	for _, row := range rows.Items {
		if len(row.Items) != len(columns.Items) {
			return nil
		}
		record := &Node{Kind: Map, Line: row.Line}
		for i, value := range row.Items {
			record.Fields = append(record.Fields, Field{columns.Items[i].Text, value.Line, value})
		}
		list.Items = append(list.Items, record)
	}
	return list
}

// fromColumns reads the default, orient="columns", in which each column maps the same rows to values, or lists them.
func fromColumns(root *Node) *Node {
	first := root.Fields[0].Value
	list := &Node{Kind: List, Line: root.Line}
	sameRow := func(a, b Field) bool { return a.Key == b.Key }
	for _, column := range root.Fields {
		values := slices.Clone(column.Value.Items)
		if len(values) != len(first.Items) || !slices.EqualFunc(column.Value.Fields, first.Fields, sameRow) {
			return nil
		}
		for _, cell := range column.Value.Fields {
			values = append(values, cell.Value)
		}
		for row, value := range values {
			if row == len(list.Items) {
				list.Items = append(list.Items, &Node{Kind: Map, Line: value.Line})
			}
			list.Items[row].Fields = append(list.Items[row].Fields, Field{column.Key, column.Line, value})
		}
	}
	if len(list.Items) == 0 {
		return nil
	}
	return list
}

// parseLines is [Limits.Parse] for text that may be JSON Lines.
func (l Limits) parseLines(text []byte) (*Node, error) {
	if err := l.checkBytes(len(text)); err != nil {
		return nil, err
	}
	return l.Parse(joinLines(text))
}

// joinLines makes one list of JSON Lines, with the same line numbers. It returns other text as it is.
func joinLines(text []byte) []byte {
	joined := []byte("[")
	records := 0
	for line := range bytes.Lines(text) {
		if record := bytes.TrimSpace(line); len(record) > 0 {
			if record[0] != '{' || !json.Valid(record) {
				return text
			}
			records++
			if records > 1 {
				joined = append(joined, ',')
			}
		}
		joined = append(joined, line...)
	}
	if records < 2 {
		return text
	}
	return append(joined, ']')
}

// withGaps returns a record without pandas' row numbers, and with a Null for each of its words for a missing value.
func withGaps(record *Node) *Node {
	if !slices.ContainsFunc(record.Fields, func(f Field) bool { return table.IsIndex(f.Key) || table.IsGap(f.Value.Text) }) {
		return record
	}
	clean := *record
	clean.Fields = slices.DeleteFunc(slices.Clone(record.Fields), func(f Field) bool { return table.IsIndex(f.Key) })
	for i, field := range clean.Fields {
		if value := *field.Value; table.IsGap(value.Text) {
			value.Kind = Null
			clean.Fields[i].Value = &value
		}
	}
	return &clean
}

// Literal returns the list or map that a cell holds as Python prints it, such as ['a', 'b'], or else nil.
func Literal(cell *Node) *Node {
	if cell.Kind != Scalar || !pythonLiteral.MatchString(cell.Text) {
		return nil
	}
	text := numpyScalar.ReplaceAllString(cell.Text, "$1")
	if inside := text[1 : len(text)-1]; text[0] == '(' {
		text = "[" + inside + "]"
	} else if text[0] == '[' && !strings.Contains(inside, ",") { // NumPy leaves out the commas
		text = "[" + strings.Join(numpyItem.FindAllString(inside, -1), ", ") + "]"
	}
	root, err := Parse([]byte(text))
	if err != nil {
		return nil
	}
	root.moveTo(cell.Line)
	return root
}

var (
	pythonLiteral = regexp.MustCompile(`(?s)^(\[.*\]|\(.*\)|\{.*\})$`)
	numpyScalar   = regexp.MustCompile(`np\.\w+\(([^()]*)\)`)
	numpyItem     = regexp.MustCompile(`'[^']*'|"[^"]*"|\{.*\}|\S+`)
)

func (n *Node) moveTo(line int) {
	n.Line = line
	for _, item := range n.Items {
		item.moveTo(line)
	}
	for i := range n.Fields {
		n.Fields[i].Line = line
		n.Fields[i].Value.moveTo(line)
	}
}
