package document

import (
	"encoding/json"
	"fmt"
	"strings"
)

// treeBuilder turns valid JSON into nodes.
type treeBuilder struct {
	stream *Stream
	limits Limits
	values int
	// A program may write millions of values on one line, most of them alike. Those share their keys and their nodes.
	keys    map[string]string
	line    int
	scalars map[string]*Node // of that line, by their JSON
}

// next reads the next value whole.
func (b *treeBuilder) next(depth int) (*Node, error) {
	line := b.stream.Line()
	b.values++
	if err := b.limits.checkValues(b.values); err != nil {
		return nil, err
	}
	if depth > maxDepth {
		return nil, fmt.Errorf("line %d: %w", line, errTooDeep)
	}
	switch b.stream.next() {
	case '{':
		return b.object(line, depth)
	case '[':
		return b.array(line, depth)
	}
	var literal json.RawMessage
	if err := Decode(b.stream, &literal); err != nil {
		return nil, err
	}
	if line != b.line {
		b.line = line
		b.scalars = map[string]*Node{}
	}
	node, seen := b.scalars[string(literal)]
	if !seen {
		node = jsonScalar(literal, line)
		b.scalars[string(literal)] = node
	}
	return node, nil
}

func jsonScalar(literal []byte, line int) *Node {
	if string(literal) == "null" {
		return &Node{Line: line}
	}
	node := scalar(plain(literal), line)
	node.Quoted = literal[0] == '"'
	return node
}

func (b *treeBuilder) object(line, depth int) (*Node, error) {
	node := &Node{Kind: Map, Line: line}
	err := b.stream.Object(func(key string) error {
		b.values++
		field := Field{Key: b.key(key), Line: b.stream.Line()}
		var err error
		field.Value, err = b.next(depth + 1)
		node.Fields = append(node.Fields, field)
		return err
	})
	return node, err
}

func (b *treeBuilder) array(line, depth int) (*Node, error) {
	node := &Node{Kind: List, Line: line}
	err := b.stream.Array(func() error {
		item, err := b.next(depth + 1)
		node.Items = append(node.Items, item)
		return err
	})
	return node, err
}

func (b *treeBuilder) key(text string) string {
	key, seen := b.keys[text]
	if !seen {
		key = strings.TrimSpace(text)
		b.keys[text] = key
	}
	return key
}
