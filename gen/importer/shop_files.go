package importer

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/document"
	"github.com/ppotrain/ppotrain/internal/table"
)

// shopLimits leave room for a stream of [gen.MaxOperations] operations that have a few modes each.
var shopLimits = document.Limits{Bytes: 256 << 20, Values: 30_000_000}

// ShopOptions say what a table of operations may leave out.
type ShopOptions struct {
	// Jobs, Machines and Setups are files that hold those tables. Beside a file named operations.csv, they default to
	// jobs.csv, machines.csv and setups.csv.
	Jobs, Machines, Setups string
	// Start is the date at which the plan begins, and TimeUnit that of times with no unit, such as "min". Each replaces
	// what the file says.
	Start, TimeUnit string
	// Moment says that the jobs are only those that are present, so the other tables may name more than they use.
	Moment bool
}

// ReadShop reads a shop in any of its formats, or a folder that has an operations.csv. The result has a Shop, which has passed
// its checks. Errors name the file.
func ReadShop(path string, options ShopOptions) (*Input, error) {
	input, err := Load(path, Options{Shop: &options})
	if err != nil || input.Shop != nil {
		return input, err
	}
	input.Shop, err = gen.ShopOf(input.Workflow)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return input, nil
}

// ParseShop reads the text of a shop's tables, as JSON, YAML or a CSV table of operations, and opens only the files that
// the options name. Errors and warnings name its lines.
func ParseShop(text []byte, options ShopOptions) (shop *gen.Shop, warnings []string, _ error) {
	d := newDraft()
	b, err := d.buildShop(text, options)
	if err != nil {
		return nil, nil, err
	}
	if b.linked {
		return nil, nil, errors.New("leave the precedences out, and number each job's operations in their order")
	}
	return &b.Shop, append(d.warnings, d.notes...), nil
}

// IsShopFolder reports whether a folder holds one shop's tables: operations.csv, and no other CSV file but jobs.csv,
// machines.csv and setups.csv.
func IsShopFolder(dir string) bool {
	tables := csvFilesIn(dir)
	if tables["operations"] == "" {
		return false
	}
	for _, name := range []string{"operations", "jobs", "machines", "setups"} {
		delete(tables, name)
	}
	return len(tables) == 0
}

// csvFilesIn returns a folder's CSV files, by their names without letter case and punctuation.
func csvFilesIn(dir string) map[string]string {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil
	}
	entries, _ := os.ReadDir(dir) // reading the shop reports any fault
	files := map[string]string{}
	for _, entry := range entries {
		stem, isCSV := strings.CutSuffix(strings.ToLower(entry.Name()), ".csv")
		if isCSV && !strings.HasPrefix(stem, ".") {
			files[table.Key(stem)] = filepath.Join(dir, entry.Name())
		}
	}
	return files
}

// Files returns the files that [ReadShop] reads for a path, beginning with that of the operations.
func (o ShopOptions) Files(path string) []string {
	path = cmp.Or(csvFilesIn(path)["operations"], path)
	o = o.withSiblings(path)
	return slices.DeleteFunc([]string{path, o.Jobs, o.Machines, o.Setups}, func(file string) bool { return file == "" })
}

func (o ShopOptions) withSiblings(path string) ShopOptions {
	if strings.EqualFold(filepath.Base(path), "operations.csv") {
		siblings := csvFilesIn(filepath.Dir(path))
		o.Jobs = cmp.Or(o.Jobs, siblings["jobs"])
		o.Machines = cmp.Or(o.Machines, siblings["machines"])
		o.Setups = cmp.Or(o.Setups, siblings["setups"])
	}
	return o
}
