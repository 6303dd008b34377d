package importer

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/ppotrain/ppotrain/internal/quantity"
)

const maxDAXDepth = 32

// daxReader reads a Pegasus DAX file a token at a time.
type daxReader struct {
	*draft
	flow  fileFlow
	open  []daxElement // from the root down
	edges []daxEdge    // resolved at the end, since a job may follow its mention
}

type daxElement struct {
	name       string // "job" also for a sub-workflow
	attributes []xml.Attr
	line       int
	text       []byte
	quantity   string // a job's runtime or a file's size, which a nested element may give
}

type daxEdge struct {
	parent, child string
	line          int
}

func (e *daxElement) attribute(name string) string {
	for _, a := range e.attributes {
		if strings.EqualFold(a.Name.Local, name) {
			return strings.TrimSpace(a.Value)
		}
	}
	return ""
}

func (d *draft) readDAX(text []byte) error {
	r := daxReader{draft: d}
	decoder := xml.NewDecoder(bytes.NewReader(text))
	// The text is UTF-8 by now, whatever its declaration says.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	for {
		line, _ := decoder.InputPos()
		token, err := decoder.Token()
		switch token := token.(type) {
		case xml.StartElement:
			err = r.start(daxElement{name: strings.ToLower(token.Name.Local), attributes: token.Attr, line: line})
		case xml.CharData:
			if len(r.open) > 2 {
				e := &r.open[len(r.open)-1]
				e.text = append(e.text, token...)
			}
		case xml.EndElement:
			err = r.end()
		}
		if errors.Is(err, io.EOF) {
			return r.connectJobs()
		} else if err != nil {
			return err
		}
	}
}

func (r *daxReader) start(e daxElement) error {
	depth := len(r.open)
	switch {
	case depth == 0 && e.name != "adag":
		return fmt.Errorf("line %d: the XML's root is %.40q; a Pegasus DAX file has \"adag\"", e.line, e.name)
	case depth == 0 && len(r.Tasks) > 0:
		return fmt.Errorf("line %d: a second workflow begins here; keep one", e.line)
	case depth >= maxDAXDepth:
		return fmt.Errorf("line %d: the nesting passes the limit of %d levels", e.line, maxDAXDepth)
	case depth == 1 && (e.name == "job" || e.name == "dag" || e.name == "dax"):
		e.name, e.quantity = "job", e.attribute("runtime")
		r.flow.reads = append(r.flow.reads, nil)
		if err := r.addTask(e.attribute("id"), 0, e.line); err != nil {
			return err
		}
	case e.name == "uses":
		e.quantity = e.attribute("size")
	case depth == 2 && e.name == "parent" && r.open[1].name == "child":
		r.edges = append(r.edges, daxEdge{e.attribute("ref"), r.open[1].attribute("ref"), e.line})
	case e.name == "job" || e.name == "parent" || e.name == "child" && depth != 1:
		return fmt.Errorf("line %d: a %s element does not belong inside %.40q", e.line, e.name, r.open[depth-1].name)
	}
	r.open = append(r.open, e)
	return nil
}

func (r *daxReader) end() (err error) {
	e := r.open[len(r.open)-1]
	if r.open = r.open[:len(r.open)-1]; len(r.open) == 0 {
		return nil
	}
	outer, task := &r.open[len(r.open)-1], len(r.Tasks)-1
	switch {
	case e.name == "profile" || e.name == "metadata":
		key := strings.ToLower(e.attribute("key"))
		if outer.name == "job" && key == "runtime" || outer.name == "uses" && key == "size" {
			outer.quantity = cmp.Or(outer.quantity, string(bytes.TrimSpace(e.text)))
		}
	case e.name == "job" && e.quantity == "":
		err = errors.New("it has no runtime, as an attribute or a profile")
	case e.name == "job":
		r.Tasks[task].Work, err = r.number("runtime", e.quantity)
	case e.name == "uses" && outer.name == "job":
		err = r.use(int32(task), &e)
	}
	if err != nil {
		return fmt.Errorf("line %d: job %.80q: %w", e.line, r.Tasks[task].ID, err)
	}
	return nil
}

func (r *daxReader) use(task int32, e *daxElement) (err error) {
	file, link, size := cmp.Or(e.attribute("file"), e.attribute("name")), strings.ToLower(e.attribute("link")), math.NaN()
	if file == "" {
		return errors.New("a uses element names no file")
	}
	if e.quantity != "" {
		size, err = r.number("size", e.quantity)
	}
	switch link {
	case "input", "output", "inout", "checkpoint", "none", "":
	default:
		return fmt.Errorf("file %.80q has the link %.40q; expected input or output", file, link)
	}
	if link == "input" || link == "inout" {
		r.flow.reads[task] = append(r.flow.reads[task], file)
	}
	if link == "output" || link == "inout" {
		r.flow.write(task, file, size)
	}
	return err
}

func (r *daxReader) number(name, text string) (float64, error) {
	value, err := quantity.Float(text)
	if err != nil {
		return 0, fmt.Errorf("%s %.40q %w", name, text, err)
	}
	return r.atLeastZero(value), nil
}

func (r *daxReader) connectJobs() error {
	r.flow.parents = make([][]int32, len(r.Tasks))
	for _, edge := range r.edges {
		child, found := r.find(edge.child)
		if !found {
			return fmt.Errorf("line %d: task %.80q has the unknown child %.80q", edge.line, edge.parent, edge.child)
		}
		parent, err := r.relative(child, "parent", edge.parent, edge.line)
		if err != nil {
			return err
		}
		r.flow.parents[child] = append(r.flow.parents[child], parent)
	}
	return r.connect(&r.flow)
}
