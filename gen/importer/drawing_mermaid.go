package importer

import (
	"fmt"
	"html"
	"regexp"
	"strings"
)

const maxScopes = 32

const mermaidNode = `(\w+)(\(\[.*?\]\)|\(\(.*?\)\)|\[.*?\])?`

var (
	mermaidStatement = regexp.MustCompile(`^` + mermaidNode + `(?:\s*-->\s*(?:\|.*\|)?\s*` + mermaidNode + `)?;?$`)
	mermaidTitle     = regexp.MustCompile(`\[(.*)\]`)
	mermaidStyle     = regexp.MustCompile(`^(%%|(style|classDef|class|linkStyle|direction|click)\s|$)`)
)

// readMermaid reads the statements of a flowchart, which begin on a given line, as Nextflow writes them: a process
// has the shape ([name]), or [name] in older versions, and a subworkflow is a subgraph. An input is ["name"].
func (g *drawing) readMermaid(text string, line int) error {
	var scopes []string
	for statement := range strings.Lines(text) {
		statement, _, closed := strings.Cut(statement, "</")
		statement = strings.TrimSpace(html.UnescapeString(statement))
		title, opens := strings.CutPrefix(statement, "subgraph ")
		parts := mermaidStatement.FindStringSubmatch(statement)
		switch {
		case strings.HasPrefix(statement, "```"):
			return nil
		case opens && len(scopes) >= maxScopes:
			return fmt.Errorf("line %d: the nesting passes the limit of %d levels", line, maxScopes)
		case opens:
			if shown := mermaidTitle.FindStringSubmatch(title); shown != nil {
				title = shown[1]
			}
			scopes = append(scopes, strings.Trim(title, `" `))
			g.scopes[scopeName(scopes)] = true
		case statement == "end":
			scopes = scopes[:max(len(scopes)-1, 0)]
		case mermaidStyle.MatchString(statement):
		case parts == nil:
			return fmt.Errorf("line %d: found %.40q; expected a node, or an edge such as v1 --> v2", line, statement)
		case parts[3] == "":
			g.addShape(parts[1], parts[2], scopes)
		default:
			parent := g.addShape(parts[1], parts[2], scopes)
			child := g.addShape(parts[3], parts[4], scopes)
			if err := g.join(parent, child); err != nil {
				return fmt.Errorf("line %d: %w", line, err)
			}
		}
		line++
		if closed {
			break
		}
	}
	return nil
}

func (g *drawing) addShape(id, shape string, scopes []string) int32 {
	node := g.node(id)
	if strings.HasPrefix(shape, "([") || strings.HasPrefix(shape, "[") && !strings.HasPrefix(shape, `["`) {
		g.nodes[node].label = strings.TrimLeft(scopeName(scopes)+":"+strings.Trim(shape, `([" ])`), ":")
	}
	if strings.HasPrefix(shape, "((") && strings.Trim(shape, `( ")`) == "" {
		g.nodes[node].merged = true
		g.nodes[node].scope = scopeName(scopes)
	}
	return node
}

func scopeName(scopes []string) string { return strings.TrimLeft(strings.Join(scopes, ":"), ":") }
