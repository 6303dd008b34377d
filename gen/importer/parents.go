package importer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/internal/document"
	"github.com/ppotrain/ppotrain/internal/table"
)

// listedParent is a mention of a parent in a task list.
type listedParent struct {
	id    string
	line  int
	size  *document.Node // nil or a Null for the parent's output
	units unitSystem
}

var parentSchema = document.Schema{Keys: [][]string{{"id"}, {"size_mb"}, {"size"}}}

func (d *draft) connectListed(tasks []listedTask) error {
	for t, task := range tasks {
		mentions, err := d.listedParents(task.parents)
		if err != nil {
			return err
		}
		child := int32(t)
		edgeOf := map[int32]int{}
		sized := map[int32]bool{}
		for _, mention := range mentions {
			parent, err := d.relative(child, "parent", mention.id, mention.line)
			if err != nil {
				return err
			}
			if _, twice := edgeOf[parent]; !twice {
				edgeOf[parent] = len(d.Dependencies)
				if err := d.addDependency(parent, child, tasks[parent].output); err != nil {
					return err
				}
			}
			if mention.size == nil || mention.size.Kind == document.Null {
				continue
			}
			what := fmt.Sprintf("task %.80q: the data from %.80q", d.Tasks[child].ID, mention.id)
			bytes, err := mention.units.read(mention.size, what)
			if err != nil {
				return err
			}
			bytes = d.atLeastZero(bytes)
			edge := &d.Dependencies[edgeOf[parent]]
			if sized[parent] && edge.Bytes != bytes {
				return fmt.Errorf("line %d: %s has two sizes", mention.line, what)
			}
			edge.Bytes = bytes
			sized[parent] = true
		}
	}
	return nil
}

// listedParents takes a list, a map from parent to size, or one line of text such as a CSV cell.
func (d *draft) listedParents(node *document.Node) (parents []listedParent, err error) {
	if literal := document.Literal(node); literal != nil && !d.namesTasks(node) {
		node = literal
	}
	items := node.Items
	switch node.Kind {
	case document.Null, document.Scalar:
		return d.splitParents(node), nil
	case document.Map:
		items = []*document.Node{node}
	}
	isID := func(f document.Field) bool { return strings.EqualFold(f.Key, "id") }
	for _, item := range items {
		switch {
		case item.Kind == document.List:
			return nil, fmt.Errorf("line %d: parents must be a flat list", item.Line)
		case item.Kind == document.Map && !d.has("id") && slices.ContainsFunc(item.Fields, isID):
			parent, err := parentRecord(item)
			if err != nil {
				return nil, err
			}
			parents = append(parents, parent)
		case item.Kind == document.Map:
			for _, field := range item.Fields {
				parents = append(parents, listedParent{field.Key, field.Line, field.Value, sizeUnits})
			}
		case item.Text != "" && (!table.IsGap(item.Text) || d.has(item.Text)):
			parents = append(parents, d.sizedParent(item.Text, item.Line))
		}
	}
	return parents, nil
}

// parentRecord reads a parent written as {id: a, size: 2 GB} or {id: a, size_mb: 2000}.
func parentRecord(item *document.Node) (listedParent, error) {
	record, err := parentSchema.Record(item)
	parent := listedParent{record.Value("id").Text, item.Line, record.Value("size"), sizeUnits}
	if inMB := record.Value("size_mb"); err == nil && inMB.Kind != document.Null {
		if parent.size.Kind != document.Null {
			err = fmt.Errorf("line %d: parent %.80q has both size and size_mb; keep one", item.Line, parent.id)
		}
		parent.size = inMB
		parent.units = sizeUnits.withBare(1e6)
	}
	return parent, err
}

func (d *draft) has(id string) bool {
	_, found := d.mentioned(id)
	return found
}

// namesTasks reports whether a line of text is a list of tasks as it stands.
func (d *draft) namesTasks(node *document.Node) bool {
	return !slices.ContainsFunc(d.splitParents(node), func(p listedParent) bool { return !d.has(p.id) })
}

// splitParents splits text such as "a; b: 2 GB". An id may itself hold a separator, so a piece of text that is an
// id is never split further.
func (d *draft) splitParents(node *document.Node) []listedParent {
	saysNone := slices.Contains([]string{"-", "none", "[]", "set()"}, strings.ToLower(node.Text))
	if !d.has(node.Text) && (node.Kind == document.Null || saysNone) {
		return nil
	}
	return d.splitAt(node.Text, node.Line, []string{";|\n", ",", " \t"})
}

func (d *draft) splitAt(text string, line int, separators []string) (parents []listedParent) {
	whole := d.sizedParent(text, line)
	_, exact := d.find(text)
	// With a task 0, the text 1,0 is two parents and not 1 with a decimal comma.
	isOne := exact || d.has(text) && (!strings.Contains(text, ",") || !d.has("0"))
	if len(separators) == 0 || isOne || whole.size != nil && d.has(whole.id) && isOneSize(whole.size) {
		return []listedParent{whole}
	}
	for piece := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(separators[0], r) }) {
		piece = strings.TrimSpace(piece)
		if piece != "" {
			parents = append(parents, d.splitAt(piece, line, separators[1:])...)
		}
	}
	// Unless every word is a task, the text is one parent, whose error should quote it whole.
	if len(separators) == 1 && slices.ContainsFunc(parents, func(p listedParent) bool { return !d.has(p.id) }) {
		return []listedParent{whole}
	}
	return parents
}

// isOneSize tells "1,5 GB" from "1 GB, b".
func isOneSize(node *document.Node) bool {
	_, err := sizeUnits.read(node, "")
	return err == nil
}

// sizedParent reads "id" or "id: size".
func (d *draft) sizedParent(text string, line int) listedParent {
	colon := strings.LastIndexByte(text, ':')
	if colon < 0 || d.has(text) {
		return listedParent{id: text, line: line}
	}
	size := &document.Node{Kind: document.Scalar, Line: line, Text: strings.TrimSpace(text[colon+1:])}
	if id := strings.TrimSpace(text[:colon]); d.has(id) || isOneSize(size) {
		return listedParent{id, line, size, sizeUnits}
	}
	return listedParent{id: text, line: line}
}
