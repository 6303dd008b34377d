package importer

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/document"
	"github.com/ppotrain/ppotrain/internal/quantity"
)

const (
	maxShopTitleLines = 100
	maxShopNumbers    = 10_000_000
)

// shopHeader matches the numbers of jobs and machines, and up to four more: the mean number of machines that an
// operation has, or seeds and bounds.
var shopHeader = regexp.MustCompile(
	`^[\s\x{a0}]*(\d+)(?:\.0)?([\s\x{a0},;]+)(\d+)(?:\.0)?` +
		`(?:[\s\x{a0},;]+(\d+(?:[.,]\d*)?))?((?:[\s\x{a0},;]+\d+){0,3})[\s\x{a0},;]*$`)

var fourNumbers = regexp.MustCompile(`^\s*\d+([\s,;]+\d+){3}\s*$`)

// shopText is a job shop file whose header has been read.
type shopText struct {
	jobs, machines int
	third          string // of the header's numbers
	long           bool   // more numbers follow the third
	four           bool   // the header has four whole numbers
	marks          quantity.Marks
	separator      string // between the header's first two numbers
	line           int    // of the header
	body           []byte
}

// shopRow is a job's line.
type shopRow struct {
	line    int
	numbers []float64
}

// findShops returns the first line that may be a job shop's header. A long one could also be a title, so the first
// short one then follows it.
func findShops(text []byte) (found []*shopText) {
	titled := false
	for line, rest := 1, text; line <= maxShopTitleLines && len(rest) > 0; line++ {
		content, body, _ := bytes.Cut(rest, []byte("\n"))
		rest = body
		if found == nil && !titled && timesTitle.Match(content) {
			titled = true
			if s := unsizedTaillard(body, line); s != nil {
				return []*shopText{s}
			}
		}
		parts := shopHeader.FindStringSubmatch(string(withoutComment(content)))
		if parts == nil {
			continue
		}
		s := &shopText{separator: parts[2], third: parts[4], long: parts[5] != "", line: line, body: body}
		s.four = fourNumbers.Match(content)
		// A number out of range becomes the largest, which the limits then refuse.
		s.jobs, _ = strconv.Atoi(parts[1])
		s.machines, _ = strconv.Atoi(parts[3])
		if !s.long {
			return append(found, s)
		} else if found == nil {
			found = append(found, s)
		}
	}
	return found
}

// explain adds to an error another cause: four numbers may be no header, but the first row of a table.
func (s *shopText) explain(err error) error {
	if err == nil || !s.four {
		return err
	}
	return fmt.Errorf("%w; line %d was taken for the numbers of jobs and machines, and a table of operations needs "+
		"the header job,operation,machine,duration", err, s.line)
}

// hasMean reports whether the header's third number can be the mean number of machines that an operation has, which
// only flexible files give. Others put a bound or a seed there.
func (s *shopText) hasMean() bool {
	mean, _ := quantity.Float(s.third)
	return s.third != "" && !s.long && mean <= float64(s.machines)
}

// isShop reports whether the text is a job shop, given why it is no task list. A title such as "Instance: mk01"
// begins like a task list, and a table's row such as "1,5" looks like a job shop's header.
func (s *shopText) isShop(notTaskList error) bool {
	if errors.Is(notTaskList, document.ErrOtherFormat) || strings.Trim(s.separator, " ") == "" {
		return true
	}
	_, err := s.rows()
	return err == nil
}

func withoutComment(line []byte) []byte {
	for _, mark := range []string{"#", "//"} {
		line, _, _ = bytes.Cut(line, []byte(mark))
	}
	return line
}

// numbers reads a line of the body.
func (s *shopText) numbers(line int, content []byte) (row shopRow, err error) {
	commas := strings.Contains(s.separator, ",") // or else a comma is a decimal one
	isSeparator := func(r rune) bool { return unicode.IsSpace(r) || r == ';' || r == ',' && commas }
	row.line = line
	for word := range strings.FieldsFuncSeq(string(withoutComment(content)), isSeparator) {
		number, err := quantity.Float(word)
		if err != nil {
			return shopRow{}, fmt.Errorf("line %d: %.40q %w", line, word, err)
		}
		row.numbers = append(row.numbers, number)
		if len(row.numbers) > maxShopNumbers {
			return shopRow{}, tooManyNumbers(line)
		}
		if !quantity.IsWhole(number) || strings.Contains(word, ".") {
			s.marks.Note(line, "duration", word)
		}
	}
	return row, nil
}

func tooManyNumbers(line int) error {
	return fmt.Errorf("line %d: the file passes the limit of %d numbers", line, maxShopNumbers)
}

// rows returns a row for each job. Words after the last job are a footer.
func (s *shopText) rows() (rows []shopRow, err error) {
	line, count := s.line, 0
	for content := range bytes.Lines(s.body) {
		line++
		row, err := s.numbers(line, content)
		if err != nil && len(rows) < s.jobs {
			return nil, err
		}
		count += len(row.numbers)
		if count > maxShopNumbers {
			return nil, tooManyNumbers(line)
		}
		if row.numbers == nil {
			continue
		}
		for n := len(row.numbers); n > 2 && row.numbers[n-2] == -1 && row.numbers[n-1] == -1; n -= 2 {
			row.numbers = row.numbers[:n-2] // Da Col and Teppan end a job so
		}
		rows = append(rows, row)
		if len(rows) > s.jobs {
			return nil, s.tooManyRows(line)
		}
	}
	if len(rows) < s.jobs {
		return nil, fmt.Errorf("line %d: it promises %d jobs, but %d follow", s.line, s.jobs, len(rows))
	}
	return rows, nil
}

func (s *shopText) tooManyRows(line int) error {
	// That format's header counts operations, precedences and machines, and each of the first two has a line.
	if s.third != "" && bytes.Count(bytes.TrimSpace(s.body), []byte("\n"))+1 == s.jobs+s.machines {
		return fmt.Errorf("line %d: this looks like a flexible shop with a list of precedences (fajsp), which is not "+
			"read as text; use ScheduleOpt's JSON for the instance", s.line)
	}
	return fmt.Errorf("line %d: line %d promises %d jobs, but more follow; a file holds one instance, and a line one "+
		"whole job", line, s.line, s.jobs)
}

// shopOperation is an operation's pairs of machine, numbered as in the file, and duration.
type shopOperation []float64

// plain reads a row as pairs of machine and duration.
func (r shopRow) plain(machines int) (operations []shopOperation, err error) {
	if len(r.numbers)%2 != 0 {
		return nil, fmt.Errorf("expected pairs of machine and duration, but found %d numbers", len(r.numbers))
	}
	for i := 0; i < len(r.numbers); i += 2 {
		operations = append(operations, r.numbers[i:i+2])
	}
	return operations, checkShopMachines(operations, machines)
}

// flexible reads a row as the number of operations and, for each, the number of its pairs and the pairs.
func (r shopRow) flexible(machines int) (operations []shopOperation, err error) {
	count, rest := r.numbers[0], r.numbers[1:]
	if !wholeUpTo(count, gen.MaxTasks) {
		return nil, fmt.Errorf("%v is not a number of operations", count)
	}
	for o := range int(count) {
		if len(rest) > 0 && !wholeUpTo(rest[0], machines) {
			return nil, fmt.Errorf("operation %d claims %v machines, of %d", o, rest[0], machines)
		}
		if len(rest) == 0 || len(rest) < 1+2*int(rest[0]) {
			return nil, fmt.Errorf("the line ends before the last of its %v operations does", count)
		}
		end := 1 + 2*int(rest[0])
		operations = append(operations, rest[1:end])
		rest = rest[end:]
	}
	if len(rest) > 0 {
		return nil, fmt.Errorf("the line goes on after its %v operations", count)
	}
	return operations, checkShopMachines(operations, machines)
}

func checkShopMachines(operations []shopOperation, machines int) error {
	for o, pairs := range operations {
		for i := 0; i < len(pairs); i += 2 {
			if !wholeUpTo(pairs[i], machines) {
				return fmt.Errorf("operation %d names machine %v, but there are %d machines", o, pairs[i], machines)
			}
		}
	}
	return nil
}

func wholeUpTo(number float64, limit int) bool {
	return number >= 0 && number <= float64(limit) && number == math.Trunc(number)
}
