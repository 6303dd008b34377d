// Package document reads YAML, JSON and CSV into one kind of tree. Every value keeps its line and its text as
// written, so that 010 is not eight and "no" is not false.
//
// Errors name the line. Those of a function that is given text leave the file to the caller.
package document

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/foreign"
	"github.com/ppotrain/ppotrain/internal/textfile"
)

// Kind is the shape of a node.
type Kind uint8

// A Null is an empty value, or YAML's or JSON's word for one.
const (
	Null Kind = iota
	Scalar
	List
	Map
)

// Node is a value. One node may stand in several places, as a YAML alias's does, so a tree must not be changed.
type Node struct {
	Kind   Kind
	Quoted bool
	Line   int
	Text   string  // of a Scalar or a Null, without the spaces around it
	Exact  string  // Text with those spaces
	Items  []*Node // of a List
	Fields []Field // of a Map, in order; a key may be repeated
}

// AsList returns a list's items, or else the node alone.
func (n *Node) AsList() []*Node {
	if n.Kind == List {
		return n.Items
	}
	return []*Node{n}
}

// Field is an entry of a map.
type Field struct {
	Key   string
	Line  int
	Value *Node
}

// TextField returns a field that holds some text.
func TextField(key, text string, line int) Field {
	return Field{Key: key, Line: line, Value: &Node{Kind: Scalar, Line: line, Text: text, Exact: text}}
}

func scalar(exact string, line int) *Node {
	node := &Node{Kind: Scalar, Line: line, Text: strings.TrimSpace(exact), Exact: exact}
	if node.Text == "" {
		node.Kind = Null
	}
	return node
}

var (
	opening     = regexp.MustCompile(`^(\s*(#|//).*\n)*\s*([{[]|---|%YAML|-\s|[^\n,;]*:(\s|\x{a0}|$))`)
	jsonOpening = regexp.MustCompile(`^([\s[]|//.*)*\{(\s|//.*)*"`)
)

// Resembles reports whether text begins as a YAML or JSON list or map does.
func Resembles(text []byte) bool { return opening.Match(text[:min(len(text), 1<<16)]) }

// Parse reads YAML or JSON within the usual limits.
func Parse(text []byte) (*Node, error) { return usualLimits.Parse(text) }

// Parse reads YAML or JSON. JSON with a trailing comma or single quotes is still good YAML.
func (l Limits) Parse(text []byte) (*Node, error) {
	if err := l.checkText(text); err != nil {
		return nil, err
	}
	stream, notJSON := NewStream(text)
	if notJSON == nil {
		builder := treeBuilder{stream: stream, limits: l, keys: map[string]string{}}
		return builder.next(0)
	}
	root, err := parseYAML(text)
	if err != nil && jsonOpening.Match(text) {
		return nil, notJSON
	}
	return root, err
}

// Read parses a file of settings, and warns of doubtful lists. Its errors name the file.
func Read(path string, limit int64) (root *Node, warnings []string, err error) {
	text, err := textfile.Read(path, limit)
	if err != nil {
		return nil, nil, err
	}
	root, err = Parse(text)
	if err != nil {
		return nil, nil, foreign.Explain(path, fmt.Errorf("%s: %w", path, err))
	}
	return root, fault.InFile(path, checkLists(text)), nil
}
