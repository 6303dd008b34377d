package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/grid"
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
