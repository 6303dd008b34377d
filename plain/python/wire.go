package python

import (
	"encoding/binary"
	"errors"
	"math"
	"unsafe"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/plain/internal/raw"
)

// reader takes numbers from a reply, in this machine's byte order. After an error it gives zeros.
type reader struct {
	data []byte // begins at a multiple of four
	err  error
}

func (r *reader) take(size int) (taken []byte) {
	if size < 0 || size > len(r.data) {
		r.err = errors.New("a reply of the Python process is cut short")
		return nil
	}
	taken = r.data[:size]
	r.data = r.data[size:]
	return taken
}

// numbers shares the reply's memory.
func numbers[T int32 | float32](r *reader, count int) []T {
	data := r.take(4 * count)
	if len(data) == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), count)
}

func (r *reader) int() int32 {
	values := numbers[int32](r, 1)
	if values == nil {
		return 0
	}
	return values[0]
}

// totals reads a count and then as many doubles, into the memory of some earlier ones.
func (r *reader) totals(earlier []float64) []float64 {
	totals := earlier[:0]
	for data := r.take(8 * int(r.int())); len(data) > 0; data = data[8:] {
		totals = append(totals, math.Float64frombits(binary.NativeEndian.Uint64(data)))
	}
	return totals
}

// offers reads a count, a width, the IDs and the rows.
func (r *reader) offers() raw.Offers {
	count, width := int(r.int()), int(r.int())
	return raw.Offers{IDs: numbers[int32](r, count), Features: numbers[float32](r, count*width)}
}

// pairs reads a count and then twice as many numbers.
func (r *reader) pairs() []int32 { return numbers[int32](r, 2*int(r.int())) }

func appendInts(data []byte, values ...int32) []byte {
	for _, value := range values {
		data = binary.NativeEndian.AppendUint32(data, uint32(value))
	}
	return data
}

func appendSteps(data []byte, steps []envs.Step) []byte {
	for _, step := range steps {
		data = appendInts(data, step.Node, step.Option)
	}
	return data
}
