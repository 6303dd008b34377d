package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/grid"
	"github.com/ppotrain/ppotrain/cmd/cli/internal/pictures"
)

// printTable aligns rows of cells in columns.
func printTable(w io.Writer, rows [][]string) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	return table.Flush()
}

// reportVersion is the format_version of what --json prints.
const reportVersion = 1

type jsonReport interface {
	evalReport | benchReport | *rpcReport | []runStatus | profileReport | simulateReport | *grid.Report | tuneFront |
		checkpointFacts | compareReport | featureReport | replayReport | json.RawMessage | plansReport | placedFiles
}

func printJSON[T jsonReport](value T) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// withoutEmptyColumns leaves out those that have only a header.
func withoutEmptyColumns(rows [][]string) [][]string {
	kept := make([][]string, len(rows))
	for column := range rows[0] {
		if !slices.ContainsFunc(rows[1:], func(row []string) bool { return row[column] != "" }) {
			continue
		}
		for i, row := range rows {
			kept[i] = append(kept[i], row[column])
		}
	}
	return kept
}

func printBlocks(w io.Writer, blocks []pictures.Block) (err error) {
	for _, b := range blocks {
		if b.Text != "" {
			fmt.Fprintf(w, "\n%s\n", b.Text)
		}
		if b.Rows != nil {
			fmt.Fprintln(w)
			err = cmp.Or(err, printTable(w, b.Rows))
		}
	}
	return err
}
