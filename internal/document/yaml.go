package document

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// pastedSpaces matches the no-break spaces that a web page puts where YAML needs plain ones.
var pastedSpaces = regexp.MustCompile(`(?m)(^[ -]*|[:,])\x{a0}[ \x{a0}-]*`)

func parseYAML(text []byte) (*Node, error) {
	// The parser builds its whole tree before any value can be counted.
	if err := usualLimits.checkText(text); err != nil {
		return nil, err
	}
	if noBreak := []byte("\u00a0"); bytes.Contains(text, noBreak) {
		text = pastedSpaces.ReplaceAllFunc(text, func(b []byte) []byte { return bytes.ReplaceAll(b, noBreak, []byte(" ")) })
	}
	root := &Node{Line: 1}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var next yaml.Node
		err := decoder.Decode(&next)
		switch {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil && bytes.Contains(text, []byte("\n\t")):
			return nil, fmt.Errorf("%w; YAML must be indented with spaces, not tabs", err)
		case err != nil:
			return nil, err
		case next.Content[0].Tag == "!!null":
			continue
		case root.Kind != Null:
			return nil, fmt.Errorf("line %d: a second YAML document begins here; keep one", next.Content[0].Line)
		}
		c := converter{anchors: map[*yaml.Node]anchor{}}
		root, err = c.convert(next.Content[0], 0)
		if err != nil {
			return nil, err
		}
	}
}

// converter converts each anchor once, and charges every alias for the anchor's size.
type converter struct {
	anchors map[*yaml.Node]anchor
	values  int
}

type anchor struct {
	node   *Node
	values int
}

func (c *converter) convert(from *yaml.Node, depth int) (node *Node, err error) {
	before := c.values
	c.values++
	switch {
	case depth > maxDepth:
		return nil, fmt.Errorf("line %d: %w", from.Line, errTooDeep)
	case from.Kind == yaml.AliasNode:
		named, complete := c.anchors[from.Alias]
		if !complete {
			return nil, fmt.Errorf("line %d: the alias %.40q is inside its own anchor", from.Line, from.Value)
		}
		node = named.node
		c.values += named.values
	case from.Kind == yaml.MappingNode:
		node, err = c.mapping(from, depth)
	case from.Kind == yaml.SequenceNode:
		node = &Node{Kind: List, Line: from.Line, Items: make([]*Node, len(from.Content))}
		for i := 0; i < len(from.Content) && err == nil; i++ {
			node.Items[i], err = c.convert(from.Content[i], depth+1)
		}
	default:
		c.values += len(from.Value) / 64 // so that aliases cannot multiply one long text
		node = scalar(from.Value, from.Line)
		if from.Tag == "!!null" {
			node.Kind = Null
		}
		node.Quoted = from.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0
	}
	if tooMany := usualLimits.checkValues(c.values); err == nil && tooMany != nil {
		err = fmt.Errorf("line %d: %w, with its aliases expanded", from.Line, tooMany)
	}
	if from.Anchor != "" {
		c.anchors[from] = anchor{node, c.values - before}
	}
	return node, err
}

func (c *converter) mapping(from *yaml.Node, depth int) (*Node, error) {
	node := &Node{Kind: Map, Line: from.Line, Fields: make([]Field, 0, len(from.Content)/2)}
	var merged []*Node
	for i := 0; i < len(from.Content); i += 2 {
		key, err := c.convert(from.Content[i], depth+1)
		if err != nil {
			return nil, err
		}
		value, err := c.convert(from.Content[i+1], depth+1)
		switch {
		case err != nil:
			return nil, err
		case key.Kind == List || key.Kind == Map:
			return nil, fmt.Errorf("line %d: a key must be plain text", key.Line)
		case from.Content[i].Tag != "!!merge":
			node.Fields = append(node.Fields, Field{key.Text, key.Line, value})
		case value.Kind == List:
			merged = append(merged, value.Items...)
		default:
			merged = append(merged, value)
		}
	}
	if merged == nil {
		return node, nil
	}
	return node, node.merge(merged)
}

// merge adds the fields that "<<" brings and the map does not have.
func (n *Node) merge(sources []*Node) error {
	has := map[string]bool{}
	for _, field := range n.Fields {
		has[strings.ToLower(field.Key)] = true
	}
	for _, source := range sources {
		if source.Kind != Map {
			return fmt.Errorf("line %d: << takes a map or a list of maps", n.Line)
		}
		for _, field := range source.Fields {
			if key := strings.ToLower(field.Key); !has[key] {
				has[key] = true
				n.Fields = append(n.Fields, field)
			}
		}
	}
	return nil
}
