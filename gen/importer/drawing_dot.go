package importer

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"gonum.org/v1/gonum/graph/formats/dot"
	"gonum.org/v1/gonum/graph/formats/dot/ast"
)

// dotPlace finds the line in an error of the parser, the rest of which describes its own states.
var dotPlace = regexp.MustCompile(`line=(\d+)|^(\d+):\d+:`)

func (g *drawing) readDOT(text []byte) error {
	// The parser recurses into each subgraph, and along each chain of edges.
	if bytes.Count(text, []byte("{")) > maxSubgraphs ||
		bytes.Count(text, []byte("->"))+bytes.Count(text, []byte("--")) > maxDrawingEdges {
		return errLargeDrawing
	}
	file, err := dot.ParseBytes(text)
	if err != nil {
		if place := dotPlace.FindStringSubmatch(err.Error()); place != nil {
			return fmt.Errorf("line %s: this is not DOT's syntax; is the graph cut short, or mixed with other output?",
				place[1]+place[2])
		}
		return fmt.Errorf("bad DOT: %w", err)
	}
	g.name = dotText(file.Graphs[0].ID)
	_, err = g.addVertex(&ast.Subgraph{Stmts: file.Graphs[0].Stmts})
	return err
}

// addVertex adds a node or a subgraph, and returns the nodes that it stands for at the end of an edge.
func (g *drawing) addVertex(vertex ast.Vertex) (nodes []int32, err error) {
	subgraph, nested := vertex.(*ast.Subgraph)
	if !nested {
		return []int32{g.node(dotText(vertex.(*ast.Node).ID))}, nil
	}
	for i := 0; i < len(subgraph.Stmts) && err == nil; i++ {
		var more []int32
		switch statement := subgraph.Stmts[i].(type) {
		case *ast.NodeStmt:
			more, err = g.addVertex(statement.Node)
			for _, attribute := range statement.Attrs {
				switch attribute.Key {
				case "label":
					g.nodes[more[0]].label = dotText(attribute.Val)
				case "xlabel":
					g.nodes[more[0]].operator = dotText(attribute.Val)
				}
			}
		case *ast.Subgraph:
			more, err = g.addVertex(statement)
		case *ast.EdgeStmt:
			more, err = g.addChain(statement)
		}
		nodes = append(nodes, more...)
		if len(nodes) > 3*maxDrawingEdges {
			err = errLargeDrawing
		}
	}
	return nodes, err
}

func (g *drawing) addChain(chain *ast.EdgeStmt) (all []int32, err error) {
	from, err := g.addVertex(chain.From)
	all = append(all, from...)
	for edge := chain.To; edge != nil && err == nil; edge = edge.To {
		var to []int32
		to, err = g.addVertex(edge.Vertex)
		for pair := 0; pair < len(from)*len(to) && err == nil; pair++ {
			err = g.join(from[pair/len(to)], to[pair%len(to)])
		}
		from = to
		all = append(all, to...)
	}
	return all, err
}

var dotEscapes = strings.NewReplacer(`\"`, `"`, `\\`, `\`, `\n`, "\n", "\\\n", "")

func dotText(id string) string {
	if len(id) >= 2 && id[0] == '"' {
		return dotEscapes.Replace(id[1 : len(id)-1])
	}
	return id
}
