package cli

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/validate"
)

// importedKind stands in the column of methods for a row that another program made.
const importedKind = "imported"

func importFlag() cli.Flag {
	return &cli.StringSliceFlag{
		Name: "import",
		Usage: "`NAME=FILE`: a row of another program's points, from a CSV file with a column instance and one for each " +
			"objective; repeat a NAME for each seed",
	}
}

// readImports returns an entry for each NAME of --import, and the files. No name may be that of one of the rows.
func readImports(c *cli.Context, s *testbed, e validate.Evaluation, rows []row) (entries []validate.Entry, files []string, _ error) {
	var instanceNames []string
	for _, known := range s.known {
		instanceNames = append(instanceNames, known.Name)
	}
	for _, text := range c.StringSlice("import") {
		name, path, _ := strings.Cut(text, "=")
		name = strings.TrimSpace(name)
		switch {
		case name == "" || path == "" || strings.ContainsFunc(name, unicode.IsControl):
			return nil, nil, fmt.Errorf("--import %q should be NAME=FILE, with a name on one line", text)
		case slices.ContainsFunc(rows, func(r row) bool { return r.name == name }):
			return nil, nil, fmt.Errorf("two rows would be called %s; give the import another NAME", name)
		}
		runs, warnings, err := e.ReadImport(validate.Import{Name: name, Path: path, InstanceNames: instanceNames})
		if err != nil {
			return nil, nil, fmt.Errorf("--import: %w", err)
		}
		warnAll(warnings)
		files = append(files, path)
		index := slices.IndexFunc(entries, func(entry validate.Entry) bool { return entry.Method == name })
		if index < 0 {
			index = len(entries)
			entries = append(entries, validate.Entry{Method: name, Kind: importedKind})
		}
		entries[index].Runs = append(entries[index].Runs, runs...)
	}
	return entries, files, nil
}
