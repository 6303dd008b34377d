package importer

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/internal/table"
)

// The columns of a Nextflow trace, as [table.Key] spells them. No task list has one of the telling ones.
var (
	tellingColumns = strings.Fields("hash nativeid submit complete realtime cpu peakrss")
	traceColumns   = append(strings.Fields(`taskid process module container tag name status exit start duration mem rss
		vmem peakvmem rchar wchar syscr syscw readbytes writebytes attempt workdir script scratch queue cpus memory disk
		time env erroraction volctxt invctxt hostname cpumodel accelerator acceleratortype`), tellingColumns...)

	firstGap = regexp.MustCompile(`[%\w]+([^%\w]+)[%\w]`)
	wideGap  = regexp.MustCompile(` {2,}`)
)

// traceLayout is how a trace's lines divide into cells. Nextflow takes any text as the separator, and quotes nothing.
type traceLayout struct {
	separator string
	columns   []string // as keys
	line      int      // of the header
}

// findTrace looks for a trace's header, and returns nil if there is none. Beside a DAG, it needs no telling column.
func findTrace(text []byte, hasDAG bool) *traceLayout {
	const maxTitleLines, maxHeaderBytes = 50, 4 << 10
	line := 0
	for content := range bytes.Lines(text) {
		line++
		if line > maxTitleLines {
			break
		}
		header := strings.TrimRight(string(content[:min(len(content), maxHeaderBytes)]), " \n")
		separators := []string{"\t", ",", ";", "|"}
		if gap := firstGap.FindStringSubmatch(header); gap != nil {
			separators = append(separators, gap[1])
		}
		for _, separator := range separators {
			layout := &traceLayout{separator: separator, line: line}
			known := 0
			for _, cell := range layout.split(header) {
				layout.columns = append(layout.columns, table.Key(cell))
				if slices.Contains(traceColumns, table.Key(cell)) {
					known++
				}
			}
			telling := hasDAG || slices.ContainsFunc(tellingColumns, layout.has) && !strings.Contains(separator, ": ")
			if known >= 2 && 3*known > 2*len(layout.columns) && telling {
				return layout
			}
		}
	}
	return nil
}

func (l *traceLayout) has(column string) bool { return slices.Contains(l.columns, column) }

// split takes quotes for a spreadsheet's only if they leave the right number of cells.
func (l *traceLayout) split(line string) []string {
	if strings.HasPrefix(l.separator, "  ") {
		return wideGap.Split(strings.TrimSpace(line), -1)
	}
	if len(l.separator) == 1 && strings.Contains(line, `"`) {
		reader := csv.NewReader(strings.NewReader(line))
		reader.Comma = rune(l.separator[0])
		if cells, err := reader.Read(); err == nil && len(cells) == len(l.columns) {
			return cells
		}
	}
	return strings.Split(line, l.separator)
}

// asTable rewrites the trace as CSV with the same line numbers.
func (l *traceLayout) asTable(text []byte) (*table.Table, error) {
	rows := make([][]string, l.line-1)
	width := len(l.columns)
	rows = append(rows, l.columns)
	script := slices.IndexFunc(l.columns, func(column string) bool { return column == "script" || column == "env" })
	lines := strings.Split(string(text), "\n")
	for i := l.line; i < len(lines); i = len(rows) {
		cells := l.split(lines[i])
		end := i + 1
		if strings.TrimSpace(strings.Join(cells, "")) == "" || strings.HasPrefix(lines[i], "#") {
			rows = append(rows, nil)
			continue
		}
		// A script runs over several lines, up to the next row.
		for ; script >= 0 && end < len(lines) && (len(cells) < width || len(l.split(lines[end])) <= script); end++ {
			cells = append(cells, l.split(lines[end])[1:]...)
		}
		if script >= 0 && len(cells) > width {
			cells = slices.Delete(cells, script, script+len(cells)-width)
		}
		cells = l.rejoinTag(cells)
		if len(cells) != width {
			return nil, fmt.Errorf("line %d: found %d cells under a header of %d; is the trace cut short, or does a "+
				"value hold the separator %q?", i+1, len(cells), width, l.separator)
		}
		if table.Key(strings.Join(cells, "")) == strings.Join(l.columns, "") { // two traces in one file
			return nil, fmt.Errorf("line %d: a second trace begins here; give each run a file of its own", i+1)
		}
		rows = append(append(rows, cells), make([][]string, end-i-1)...)
	}
	return table.Find(table.Encode(rows), func(header []string) bool { return slices.Equal(header, l.columns) }), nil
}

// rejoinTag mends a row whose tag holds the separator. The tag also stands in the name, if there is such a column.
func (l *traceLayout) rejoinTag(cells []string) []string {
	isTagged := func(column string) bool { return column == "tag" || column == "name" }
	tagged := len(l.columns) - len(slices.DeleteFunc(slices.Clone(l.columns), isTagged))
	extra := len(cells) - len(l.columns)
	if extra <= 0 || tagged == 0 || extra%tagged != 0 {
		return cells
	}
	mended := slices.Clone(cells)
	for i, column := range l.columns {
		if end := i + 1 + extra/tagged; isTagged(column) {
			mended = slices.Replace(mended, i, end, strings.Join(mended[i:end], l.separator))
			if column == "name" && !strings.HasSuffix(strings.TrimSpace(mended[i]), ")") {
				return cells
			}
		}
	}
	return mended
}
