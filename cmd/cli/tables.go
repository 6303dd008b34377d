package cli

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// tableFormats begins with the default.
var tableFormats = []string{"table", "markdown", "latex"}

// captioned is a table under its header. Its first few columns are labels, and the rest are numbers.
type captioned struct {
	caption string
	labels  int
	rows    [][]string
	// best says which value is best, for the columns in which Markdown and LaTeX print that in bold.
	best map[int]order
}

// order is the sign by which the best of some numbers is the greatest.
type order float64

const (
	leastIsBest order = -1
	mostIsBest  order = 1
)

// isBest compares the numbers as they are printed, so that cells which look alike are marked alike.
func (t captioned) isBest(row, column int) bool {
	value := func(cells []string) float64 {
		v, _ := strconv.ParseFloat(cells[column], 64) // such a column holds only numbers
		return float64(t.best[column]) * v
	}
	if row == 0 || t.best[column] == 0 || len(t.rows) == 2 {
		return false
	}
	return !slices.ContainsFunc(t.rows[1:], func(other []string) bool { return value(other) > value(t.rows[row]) })
}

// printTables prints tables in one of the [tableFormats]. Every cell stays text.
func printTables(w io.Writer, format string, tables []captioned) error {
	var parts []string
	for _, t := range tables {
		var text strings.Builder
		switch format {
		case "markdown":
			t.markdown(&text)
		case "latex":
			t.latex(&text)
		default:
			fmt.Fprintf(&text, "%s\n\n", t.caption)
			_ = printTable(&text, t.rows) // a builder takes everything
		}
		parts = append(parts, text.String())
	}
	_, err := io.WriteString(w, strings.Join(parts, "\n"))
	return err
}

var markdownSpecial = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~$]")

func (t captioned) markdown(w *strings.Builder) {
	escape := func(text string) string { return markdownSpecial.ReplaceAllString(text, `\$0`) }
	fmt.Fprintf(w, "%s\n\n", escape(t.caption))
	for i, row := range t.rows {
		for column, cell := range row {
			if column < t.labels || i == 0 {
				cell = escape(cell)
			}
			if t.isBest(i, column) {
				cell = "**" + cell + "**"
			}
			fmt.Fprintf(w, "| %s ", cell)
		}
		w.WriteString("|\n")
		if i == 0 {
			fmt.Fprintf(w, "%s%s|\n", strings.Repeat("| --- ", t.labels), strings.Repeat("| ---: ", len(row)-t.labels))
		}
	}
}

// latexText also guards [ and *, which would be taken for an argument of the line break before them. It needs only the
// fonts that every installation has as outlines.
var latexText = strings.NewReplacer(
	`\`, `\textbackslash{}`, "&", `\&`, "%", `\%`, "$", `\char36{}`, "#", `\#`, "_", `\_`, "{", `\{`, "}", `\}`,
	"~", `\textasciitilde{}`, "^", `\textasciicircum{}`, "<", `\textless{}`, ">", `\textgreater{}`, "|", `\textbar{}`,
	"[", "{[}", "]", "{]}", "*", "{*}", "--", "-{}-", "\n", " ")

var (
	minusSign  = regexp.MustCompile(`(^|[ }])-`)
	powerOfTen = regexp.MustCompile(`^([0-9.]+)e-0*([0-9]+)$`)
)

// latex writes a float that needs no package.
func (t captioned) latex(w *strings.Builder) {
	fmt.Fprintf(w, "\\begin{table}\n\\centering\\footnotesize\n\\caption{%s}\n\\begin{tabular}{%s%s}\n\\hline\n",
		latexText.Replace(t.caption), strings.Repeat("l", t.labels), strings.Repeat("r", len(t.rows[0])-t.labels))
	for i, row := range t.rows {
		cells := make([]string, len(row))
		for column, cell := range row {
			cells[column] = latexText.Replace(cell)
			if column >= t.labels {
				signed := minusSign.ReplaceAllString(cells[column], "$1$$-$$")
				cells[column] = powerOfTen.ReplaceAllString(signed, `$$${1}\times10^{-$2}$$`)
			}
			if t.isBest(i, column) {
				cells[column] = `\textbf{` + cells[column] + "}"
			}
		}
		fmt.Fprintf(w, "%s \\\\\n", strings.Join(cells, " & "))
		if i == 0 {
			w.WriteString("\\hline\n")
		}
	}
	w.WriteString("\\hline\n\\end{tabular}\n\\end{table}\n")
}
