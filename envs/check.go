package envs

import (
	"errors"
	"fmt"
)

// Check reports whether the graph is well formed for a shape.
func (g Graph) Check(shape Shape) error {
	if err := checkRows("nodes", g.Nodes, len(g.Features), shape.Node); err != nil {
		return err
	}
	for _, e := range g.Edges {
		if min(e.From, e.To) < 0 || int(max(e.From, e.To)) >= g.Nodes {
			return fmt.Errorf("the edge from %d to %d leaves the graph of %d nodes", e.From, e.To, g.Nodes)
		}
	}
	return nil
}

// Check reports whether the candidates are well formed for a shape and a graph of the given size.
func (c Candidates) Check(shape Shape, nodes int) error {
	for _, node := range c.Nodes {
		if node < 0 || int(node) >= nodes {
			return fmt.Errorf("candidate node %d is outside the encoded graph of %d nodes", node, nodes)
		}
	}
	return errors.Join(checkRows("candidates", len(c.Nodes), len(c.Features), shape.Candidate), c.CheckState(shape))
}

// CheckState checks the state alone, which is all that is read after a truncated episode's last step.
func (c Candidates) CheckState(shape Shape) error {
	return checkRows("state", 1, len(c.State), shape.State)
}

// Check reports whether the options are well formed for a shape.
func (o Options) Check(shape Shape) error {
	return checkRows("options", len(o.IDs), len(o.Features), shape.Option)
}

func checkRows(what string, rows, features, width int) error {
	if rows < 1 {
		return fmt.Errorf("there are no %s", what)
	}
	if features != rows*width {
		return fmt.Errorf("%s: found %d features, expected %d rows of %d", what, features, rows, width)
	}
	return nil
}
