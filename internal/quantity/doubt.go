package quantity

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const anyUnit = `(\s*[A-Za-z/]+)?$`

var (
	thousandsPoint = regexp.MustCompile(`^-?[1-9]\d{0,2}\.\d{3}` + anyUnit)
	// paddedPoint is a thousandsPoint with a last zero, which few people would type after a decimal point.
	paddedPoint = regexp.MustCompile(`^-?[1-9]\d{0,2}\.\d\d0` + anyUnit)
	anyPoint    = regexp.MustCompile(`^-?\d*\.\d+` + anyUnit)
	anyComma    = regexp.MustCompile(`^-?\d+,\d+` + anyUnit)
)

// Marks looks at all of a file's numbers to tell whether 1.200 may mean 1200. The zero value is ready for use.
type Marks struct {
	columns      map[string]*column
	doubtful     []*column // in the order of their first doubtful values
	point, comma bool      // whether any number has a sure decimal point, or a decimal comma
}

// column holds the first doubtful value of a column, and what kinds of number the column has.
type column struct {
	Mark
	comma, padded, below1000, from1000 bool // the last two are of whole numbers
}

// Mark is a number whose point may separate thousands.
type Mark struct {
	Line         int
	Column, Text string
	last         string // the column's last such number
	// Likely says that the file's habits are those of a country where it does.
	Likely bool
}

// String returns a warning for a reader that took the point for a decimal one.
func (m Mark) String() string {
	others := ""
	if m.last != m.Text {
		others = fmt.Sprintf(", as was %.40q", m.last)
	}
	return fmt.Sprintf("line %d: %.40s: %.40q may hold a thousands point, but was read as a decimal%s; "+
		"drop the point if it separates thousands, or else add a fourth decimal", m.Line, m.Column, m.Text, others)
}

// Note looks at one value, which need not be a number.
func (m *Marks) Note(line int, name, text string) {
	if text == "" || !strings.ContainsAny(text[:1], "-.0123456789") {
		return
	}
	c := m.columns[name]
	if c == nil {
		c = new(column)
		if m.columns == nil {
			m.columns = map[string]*column{}
		}
		m.columns[name] = c
	}
	switch {
	case isDigits(text):
		c.below1000 = c.below1000 || len(text) < 4
		c.from1000 = c.from1000 || len(text) >= 4
	case thousandsPoint.MatchString(text):
		c.padded = c.padded || paddedPoint.MatchString(text)
		if c.Text == "" {
			c.Mark = Mark{Line: line, Column: name, Text: text}
			m.doubtful = append(m.doubtful, c)
		}
		c.last = text
	case anyPoint.MatchString(text):
		m.point = true
	case anyComma.MatchString(text):
		m.comma, c.comma = true, true
	}
}

// Doubtful returns the value that most needs a second look. separator is a table's, or 0 for other text.
func (m *Marks) Doubtful(separator rune) (mark Mark, found bool) {
	for _, c := range m.doubtful {
		c.Likely = c.comma || separator == ';' && !m.point
		if c.Likely {
			return c.Mark, true
		}
	}
	for _, c := range m.doubtful {
		// A spreadsheet that groups thousands leaves 900 beside 3.600, where fixed decimals would give 900.000.
		mixed := c.below1000 && (c.padded || separator == '\t')
		if !m.point && !c.from1000 && (m.comma || mixed || c.padded && separator != ',') {
			return c.Mark, true
		}
	}
	return mark, false
}

var (
	numbersOnly = regexp.MustCompile(`^[-\d.,;\s]+$`)
	listGap     = regexp.MustCompile(`\s*;\s*|,?\s+`)
	// paddedItem matches the 05 of 0,05 and the 000 of 1,000, but not the weight code 010.
	paddedItem = regexp.MustCompile(`\d,(0\d\b|0[02-9]\d|01[1-9]|0\d{3})`)
)

// SplitsNumbers reports whether some commas of a typed list may be inside its numbers, as in "1,5 2,5" or "1,000".
func SplitsNumbers(list string) bool {
	if !numbersOnly.MatchString(list) {
		return false
	}
	items := listGap.Split(strings.TrimSpace(list), -1)
	isOther := func(item string) bool { return !isDigits(item) && !anyComma.MatchString(item) }
	return paddedItem.MatchString(list) ||
		len(items) > 1 && slices.ContainsFunc(items, anyComma.MatchString) && !slices.ContainsFunc(items, isOther)
}

// Doubt says how a flag's value could be meant otherwise than it is read, or returns "".
func Doubt(text string) string {
	items := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(",; ", r) })
	isSure := func(item string) bool { return anyPoint.MatchString(item) && !thousandsPoint.MatchString(item) }
	switch {
	case anyComma.MatchString(text) || SplitsNumbers(text):
		return "is ambiguous, since a comma can mark decimals, thousands or the next value"
	case slices.ContainsFunc(items, paddedPoint.MatchString) && !slices.ContainsFunc(items, isSure):
		return "may hold a thousands point"
	}
	return ""
}
