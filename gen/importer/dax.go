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

	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/quantity"
)

const (
	maxDAXDepth    = 32
	maxDAXVersions = 1000 // of one executable
)

// daxReader reads a Pegasus DAX file a token at a time.
type daxReader struct {
	*draft
	flow  fileFlow
	open  []daxElement // from the root down
	edges []daxEdge    // resolved at the end, since a job may follow its mention
	// entrySizes are those of the file entries, which outrank what a reader of the file says.
	entrySizes  map[string]float64
	executables map[daxProgram][]daxRuntime
	jobs        []daxJob
	marks       quantity.Marks
}

type daxElement struct {
	name       string // "job" also for a sub-workflow
	attributes []xml.Attr
	line       int
	text       []byte
	quantity   string // a job's or an executable's runtime, or a file's size, which a nested element may give
}

// daxProgram ties a job to its executable, as does a version if both give one.
type daxProgram struct{ namespace, name string }

type daxRuntime struct {
	version string
	seconds float64
}

type daxJob struct {
	daxProgram
	version string
	timed   bool // it has a runtime of its own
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
	r := daxReader{draft: d, entrySizes: map[string]float64{}, executables: map[daxProgram][]daxRuntime{}}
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
			d.warnOfMarks(&r.marks)
			return cmp.Or(r.timeJobs(), r.connectJobs())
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
		e.name = "job"
		e.quantity = e.attribute("runtime")
		r.flow.reads = append(r.flow.reads, nil)
		if err := r.addTask(e.attribute("id"), 0, e.line); err != nil {
			return err
		}
	case depth == 2 && e.name == "parent" && r.open[1].name == "child":
		r.edges = append(r.edges, daxEdge{e.attribute("ref"), r.open[1].attribute("ref"), e.line})
	case e.name == "job" || e.name == "parent" || e.name == "child" && depth != 1:
		return fmt.Errorf("line %d: a %s element does not belong inside %.40q", e.line, e.name, r.open[depth-1].name)
	case daxQuantities[e.name] != "":
		e.quantity = e.attribute(daxQuantities[e.name])
	}
	r.open = append(r.open, e)
	return nil
}

func (r *daxReader) end() (err error) {
	e := r.open[len(r.open)-1]
	r.open = r.open[:len(r.open)-1]
	if len(r.open) == 0 {
		return nil
	}
	outer := &r.open[len(r.open)-1]
	task := len(r.Tasks) - 1
	switch {
	case e.name == "profile" || e.name == "metadata":
		if outer.name == "pfn" && len(r.open) > 1 { // one copy of a file or an executable stands for all
			outer = &r.open[len(r.open)-2]
		}
		if key := daxQuantities[outer.name]; key != "" && strings.EqualFold(e.attribute("key"), key) {
			outer.quantity = cmp.Or(outer.quantity, string(bytes.TrimSpace(e.text)))
		}
	case e.name == "job":
		r.jobs = append(r.jobs, daxJob{e.program(), e.attribute("version"), e.quantity != ""})
		if e.quantity != "" {
			r.Tasks[task].Work, err = r.number("runtime", &e)
		}
	case outer.name == "job":
		err = r.use(int32(task), &e)
	case len(r.open) == 1 && e.quantity != "":
		return r.addEntry(&e)
	}
	if err != nil {
		return fmt.Errorf("line %d: job %.80q: %w", e.line, r.Tasks[task].ID, err)
	}
	return nil
}

// daxQuantities gives the key under which a profile or metadata holds an element's quantity.
var daxQuantities = map[string]string{"job": "runtime", "executable": "runtime", "uses": "size", "file": "size"}

func (e *daxElement) program() daxProgram {
	return daxProgram{e.attribute("namespace"), e.attribute("name")}
}

// addEntry keeps the size of a file, or the runtime of an executable, from the catalogues at the top of the DAX.
func (r *daxReader) addEntry(e *daxElement) error {
	value, err := r.number(daxQuantities[e.name], e)
	switch {
	case err != nil:
		r.warnf("line %d: %s %.80q: %v, so it is not read", e.line, e.name, e.attribute("name"), err)
	case e.name == "file":
		r.entrySizes[e.attribute("name")] = value
	case e.name == "executable" && len(r.executables[e.program()]) == maxDAXVersions:
		return fmt.Errorf("line %d: executable %.80q passes the limit of %d entries",
			e.line, e.attribute("name"), maxDAXVersions)
	case e.name == "executable":
		r.executables[e.program()] = append(r.executables[e.program()], daxRuntime{e.attribute("version"), value})
	}
	return nil
}

// timeJobs gives a job with no runtime that of its executable.
func (r *daxReader) timeJobs() error {
	var differing []string
	for t, job := range r.jobs {
		task, differs := &r.Tasks[t], false
		for _, entry := range r.executables[job.daxProgram] {
			if entry.version != job.version && entry.version != "" && job.version != "" {
				continue
			}
			if !job.timed {
				task.Work, job.timed = entry.seconds, true
			}
			differs = differs || entry.seconds != task.Work
		}
		if !job.timed {
			return fmt.Errorf("line %d: job %.80q: it has no runtime, as an attribute or a profile of its own or of "+
				"its executable", r.lines[t], task.ID)
		}
		if differs {
			differing = append(differing, task.ID)
		}
	}
	if differing != nil {
		r.warnf("jobs have several runtimes, of which their own counts, or else their first executable's: %s",
			gen.QuotedNames(differing, ", "))
	}
	return nil
}

// daxStreams gives the link of the elements that tie a job's standard streams to files.
var daxStreams = map[string]string{"stdin": "input", "stdout": "output", "stderr": "output"}

// use reads an element of a job, if it is about a file.
func (r *daxReader) use(task int32, e *daxElement) (err error) {
	file := cmp.Or(e.attribute("file"), e.attribute("name"))
	link := strings.ToLower(e.attribute("link"))
	size := math.NaN()
	if e.name != "uses" {
		link = daxStreams[e.name]
		if link == "" || file == "" {
			return nil
		}
	}
	if file == "" {
		return errors.New("a uses element names no file")
	}
	if e.quantity != "" {
		size, err = r.number("size", e)
	}
	switch link {
	case "input", "output", "inout", "checkpoint", "none", "":
	default:
		return fmt.Errorf("file %.80q has the link %.40q; expected input or output", file, link)
	}
	if link == "input" || link == "inout" {
		r.flow.reads[task] = append(r.flow.reads[task], file)
		r.flow.noteSize(file, size)
	}
	if link == "output" || link == "inout" {
		r.flow.write(task, file, size)
	}
	return err
}

func (r *daxReader) number(name string, e *daxElement) (float64, error) {
	read, text := quantity.Float, e.quantity
	r.marks.Note(e.line, name, text)
	if name == "runtime" {
		read = quantity.Seconds
	}
	value, err := read(text)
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
	for file, bytes := range r.entrySizes {
		delete(r.flow.sizes, file)
		r.flow.noteSize(file, bytes)
	}
	return r.connect(&r.flow)
}
