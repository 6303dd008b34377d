package gen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ppotrain/ppotrain/gen/internal/npz"
)

// batch is an array seen as one matrix per instance.
type batch struct {
	*npz.Array
	name                 string
	count, rows, columns int
}

func indexOfKey(keys []string, name string) int {
	return slices.IndexFunc(keys, func(key string) bool { return strings.EqualFold(key, name) })
}

// openBatch finds an array by its key in any letter case, or else by the key that numpy.savez gives to its
// argument at that position.
func openBatch(archive *npz.Archive, name string, position int) (batch, error) {
	keys := archive.Keys()
	b := batch{name: name, count: 1}
	index := indexOfKey(keys, name)
	if index >= 0 && indexOfKey(keys[index+1:], name) >= 0 {
		return b, b.errorf("more than one key has this name; keep one")
	}
	if index < 0 {
		index = slices.Index(keys, "arr_"+strconv.Itoa(position))
	}
	if index < 0 {
		return b, fmt.Errorf("array %q is missing; the file has %q", name, keys[:min(len(keys), 10)])
	}
	var err error
	b.Array, err = archive.Array(index)
	if err != nil {
		return b, b.errorf("%w", err)
	}
	switch shape := b.Shape; len(shape) {
	case 2:
		b.rows, b.columns = shape[0], shape[1]
	case 3:
		b.count = shape[0]
		b.rows = shape[1]
		b.columns = shape[2]
	default:
		return b, b.errorf("shape %v should have three axes, or two for a single instance", shape)
	}
	if min(b.count, b.rows, b.columns) == 0 {
		return b, b.errorf("shape %v is empty", b.Shape)
	}
	if b.count > MaxInstances {
		return b, b.errorf("%d instances are beyond the limit of %d", b.count, MaxInstances)
	}
	return b, nil
}

func (b batch) errorf(format string, args ...any) error {
	return fmt.Errorf("array %q: %w", b.name, fmt.Errorf(format, args...))
}

func (b batch) nonZero(visit func(instance, row, column int, value float64) error) error {
	rows, columns := int64(b.rows), int64(b.columns)
	err := b.NonZero(func(index int64, value float64) error {
		return visit(int(index/columns/rows), int(index/columns%rows), int(index%columns), value)
	})
	if err != nil {
		return b.errorf("%w", err)
	}
	return nil
}
