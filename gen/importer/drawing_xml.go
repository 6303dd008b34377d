package importer

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"regexp"
	"strings"
)

var xmlOpening = regexp.MustCompile(`<(svg|gexf)[\s>]`)

// svgGroup is a graph, a cluster, a node or an edge, as Graphviz draws it. The title is its id in the DOT.
type svgGroup struct {
	Class  string     `xml:"class,attr"`
	Title  string     `xml:"title"`
	Texts  []string   `xml:"text"`
	Groups []svgGroup `xml:"g"`
}

// xmlDrawing holds either format: SVG has the groups, and GEXF the nodes and edges.
type xmlDrawing struct {
	Groups []svgGroup `xml:"g"`
	Nodes  []struct {
		ID    string `xml:"id,attr"`
		Label string `xml:"label,attr"`
	} `xml:"graph>nodes>node"`
	Edges []struct {
		Source string `xml:"source,attr"`
		Target string `xml:"target,attr"`
	} `xml:"graph>edges>edge"`
}

// readXML reads the SVG that Graphviz makes of Nextflow's DOT, or Nextflow's GEXF. The text begins on a given line.
func (g *drawing) readXML(text []byte, line int) error {
	var root xmlDrawing
	if err := xml.Unmarshal(append(bytes.Repeat([]byte("\n"), line-1), text...), &root); err != nil {
		return fmt.Errorf("the drawing is cut short or damaged: %w", err)
	}
	for _, node := range root.Nodes {
		if index := g.node(node.ID); node.Label != node.ID {
			g.nodes[index].label = node.Label
		}
	}
	for _, edge := range root.Edges {
		if err := g.join(g.node(edge.Source), g.node(edge.Target)); err != nil {
			return err
		}
	}
	if err := g.addGroups(root.Groups); err != nil {
		return err
	}
	if g.nodes == nil {
		return fmt.Errorf("the drawing has no nodes as Graphviz or Nextflow writes them; %w", errNoDrawing)
	}
	return nil
}

func (g *drawing) addGroups(groups []svgGroup) (err error) {
	for _, group := range groups {
		parent, child, isEdge := strings.Cut(group.Title, "->")
		switch {
		case group.Class == "node" && group.Title != "":
			index := g.node(group.Title)
			g.nodes[index].label = strings.TrimSpace(strings.Join(group.Texts, "\n"))
		case group.Class == "edge" && isEdge:
			err = g.join(g.node(parent), g.node(child))
		default:
			err = g.addGroups(group.Groups)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
