package serve

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"connectrpc.com/connect"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/wire"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/gen/importer"
)

// shopRowBytes is about what reading takes for a row of a shop's tables.
const shopRowBytes = 4000

// readShop hands a request's tables to the reader of files, so that both have the same rules.
func readShop(sent *wire.Shop, moment bool, memory *share) (shop *gen.Shop, warnings []string, _ error) {
	if moment && len(sent.GetOperations()) == 0 {
		return new(gen.Shop), nil, nil
	}
	rows := len(sent.GetOperations()) + len(sent.GetJobs()) + len(sent.GetMachines()) + len(sent.GetSetups())
	working := int64(rows)*shopRowBytes + copies*int64(proto.Size(sent))
	if err := memory.take(working, "reading the shop"); err != nil {
		return nil, nil, err
	}
	defer memory.give(working)
	file, err := newShopFile(sent)
	if err != nil {
		return nil, nil, invalid("%w", err)
	}
	shop, warnings, err = importer.ParseShop(file.text, importer.ShopOptions{Moment: moment})
	if err != nil {
		return nil, nil, invalid("%s", file.byRows(err.Error()))
	}
	if shop.Operations()*len(shop.Machines) > maxPairs || shop.SetupCells() > maxPairs {
		return nil, nil, failure(connect.CodeResourceExhausted,
			"operations times machines, or the cells in the tables of set-ups, pass the limit of %d", maxPairs)
	}
	for i, warning := range warnings {
		warnings[i] = file.byRows(warning)
	}
	return shop, warnings, nil
}

// shopFile is a shop as JSON, with each row on a line of its own.
type shopFile struct {
	text  []byte
	lines []string // what each holds, as in "jobs[2]"
}

func newShopFile(sent *wire.Shop) (*shopFile, error) {
	head, err := asInAFile.Marshal(&wire.Shop{Start: sent.GetStart(), TimeUnit: new(sent.GetTimeUnit())})
	if err != nil {
		return nil, err
	}
	f := &shopFile{text: head[:len(head)-1], lines: []string{"shop"}}
	err = cmp.Or(addTable(f, "operations", sent.GetOperations()), addTable(f, "jobs", sent.GetJobs()),
		addTable(f, "machines", sent.GetMachines()), addTable(f, "setups", sent.GetSetups()))
	f.text = append(f.text, '}')
	return f, err
}

var asInAFile = protojson.MarshalOptions{UseProtoNames: true}

func addTable[Row proto.Message](f *shopFile, name string, rows []Row) (err error) {
	f.text = fmt.Appendf(f.text, ",%q:[", name)
	for i, row := range rows {
		if i > 0 {
			f.text = append(f.text, ',')
		}
		f.lines = append(f.lines, fmt.Sprintf("%s[%d]", name, i))
		f.text, err = asInAFile.MarshalAppend(append(f.text, '\n'), row)
		if err != nil {
			return fmt.Errorf("%s[%d]: %w", name, i, err)
		}
	}
	f.text = append(f.text, ']')
	return nil
}

// lineOrName finds a line's number, unless that is part of a name in quotes.
var lineOrName = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|\bline \d+`)

// byRows names rows where a reader's message names lines.
func (f *shopFile) byRows(message string) string {
	return lineOrName.ReplaceAllStringFunc(message, func(found string) string {
		line, err := strconv.Atoi(strings.TrimPrefix(found, "line "))
		if err != nil || line < 1 || line > len(f.lines) {
			return found
		}
		return f.lines[line-1]
	})
}
