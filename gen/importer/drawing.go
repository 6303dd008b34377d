package importer

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"

	"github.com/ppotrain/ppotrain/gen"
)

const (
	maxDrawingBytes = 32 << 20
	maxDrawingEdges = 2_000_000
	maxSubgraphs    = 10_000
)

// drawing is the graph that an engine draws of a pipeline: of its processes and channels, or of its jobs.
type drawing struct {
	name  string
	nodes []drawnNode
	index map[string]int32
	edges int
	// scopes has the workflows that Mermaid draws as subgraphs.
	scopes map[string]bool
}

type drawnNode struct {
	id string
	// label names a process or a job. A channel or an operator has none, or one that no trace has.
	label   string
	parents []int32
	// operator is an unlabelled operator's name, if the drawing gives it.
	operator string
	// merged marks Mermaid's circle, which stands for all the operators that touch in the workflow scope.
	merged bool
	scope  string
}

var (
	dotOpening     = regexp.MustCompile(`(?im)^[ \t]*(strict\s+)?digraph\b[^\n{]*\s*\{`)
	mermaidOpening = regexp.MustCompile(`(?m)(?:^|>)[ \t]*(?:flowchart|graph) (?:TB|TD|LR|RL|BT)[ \t]*$`)
	cytoscapeNode  = regexp.MustCompile(
		`\{\s*data:\s*\{\s*id:\s*'(\w+)'\s*(?:,\s*label:\s*'(.*?)')?\s*\},\s*classes:\s*'(\w+)'`)
	cytoscapeEdge = regexp.MustCompile(`\{\s*data:\s*\{\s*source:\s*'(\w+)',\s*target:\s*'(\w+)'`)

	errNoDrawing = errors.New("expected a DAG as DOT, Mermaid, HTML, SVG or GEXF, from nextflow -with-dag, or as DOT " +
		"from snakemake --dag")
)

func isDrawing(text []byte) bool {
	return dotOpening.Match(text) || mermaidOpening.Match(text) || cytoscapeNode.Match(text) ||
		xmlOpening.Match(text) && bytes.Contains(text, []byte("node"))
}

// readDrawing reads a file that --dag names. Its errors name the file.
func readDrawing(path string) (*drawing, error) {
	text, err := readInputText(path, maxDrawingBytes)
	if err != nil {
		return nil, err
	}
	g, err := parseDrawing(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return g, nil
}

func parseDrawing(text []byte) (g *drawing, err error) {
	if len(text) > maxDrawingBytes {
		return nil, fmt.Errorf("the DAG passes the limit of %d MiB", maxDrawingBytes>>20)
	}
	g = &drawing{index: map[string]int32{}, scopes: map[string]bool{}}
	if at := dotOpening.FindIndex(text); at != nil {
		// Snakemake's messages often stand above the graph. Blank lines keep the line numbers.
		err = g.readDOT(append(bytes.Repeat([]byte("\n"), bytes.Count(text[:at[0]], []byte("\n"))), text[at[0]:]...))
	} else if at := mermaidOpening.FindIndex(text); at != nil {
		err = g.readMermaid(string(text[at[1]:]), 1+bytes.Count(text[:at[1]], []byte("\n")))
	} else if cytoscapeNode.Match(text) {
		err = g.readCytoscape(text)
	} else if at := xmlOpening.FindIndex(text); at != nil {
		err = g.readXML(text[at[0]:], 1+bytes.Count(text[:at[0]], []byte("\n")))
	} else {
		err = errNoDrawing
	}
	return g, err
}

func (g *drawing) node(id string) int32 {
	if _, known := g.index[id]; !known {
		g.index[id] = int32(len(g.nodes))
		g.nodes = append(g.nodes, drawnNode{id: id})
	}
	return g.index[id]
}

func (g *drawing) join(parent, child int32) error {
	g.edges++
	if g.edges > maxDrawingEdges || len(g.nodes) > gen.MaxTasks {
		return errLargeDrawing
	}
	g.nodes[child].parents = append(g.nodes[child].parents, parent)
	return nil
}

var errLargeDrawing = fmt.Errorf("the DAG passes the limit of %d nodes, %d edges or %d subgraphs",
	gen.MaxTasks, maxDrawingEdges, maxSubgraphs)

// readCytoscape reads the HTML of Nextflow before 23.10, whose script lists the nodes and edges.
func (g *drawing) readCytoscape(text []byte) error {
	for _, match := range cytoscapeNode.FindAllSubmatch(text, -1) {
		if node := g.node(string(match[1])); string(match[3]) == "PROCESS" {
			g.nodes[node].label = string(match[2])
		} else {
			g.nodes[node].operator = string(match[2])
		}
	}
	for _, match := range cytoscapeEdge.FindAllSubmatch(text, -1) {
		if err := g.join(g.node(string(match[1])), g.node(string(match[2]))); err != nil {
			return err
		}
	}
	return nil
}
