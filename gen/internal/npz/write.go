package npz

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zip"
	"github.com/sbinet/npyio/npy"
)

// Writer writes a compressed archive. It records no clock time, so equal arrays give equal bytes.
// After a failure it writes nothing more, and Close returns the error.
type Writer struct {
	archive *zip.Writer
	err     error
}

// NewWriter starts an archive. The comment is where a zip file can carry a format version that NumPy ignores.
func NewWriter(w io.Writer, comment string) *Writer {
	archive := zip.NewWriter(w)
	// Below level 7, long runs of zeros take five times the space.
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, 7) })
	return &Writer{archive, archive.SetComment(comment)}
}

// Close ends the archive.
func (w *Writer) Close() error {
	if w.err != nil {
		return w.err
	}
	return w.archive.Close()
}

// Element is a type that can be written.
type Element interface{ int32 | float32 | float64 }

// Write adds an array whose elements are in row-major order.
func Write[T Element](w *Writer, key string, shape []int, values []T) {
	Stream(w, key, shape, func(put func([]T) error) error { return put(values) })
}

// Stream is Write for elements that fill passes to put, in pieces of any length.
func Stream[T Element](w *Writer, key string, shape []int, fill func(put func([]T) error) error) {
	if w.err == nil {
		w.err = stream(w.archive, key, shape, fill)
	}
}

func stream[T Element](archive *zip.Writer, key string, shape []int, fill func(put func([]T) error) error) error {
	earliest := time.Date(1980, time.January, 1, 0, 0, 0, 0, time.UTC) // that a zip file can hold
	entry, err := archive.CreateHeader(&zip.FileHeader{Name: key + ".npy", Method: zip.Deflate, Modified: earliest})
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(entry, 1<<16)
	if _, err := out.Write(header[T](shape)); err != nil {
		return err
	}
	missing := int64(1)
	for _, n := range shape {
		missing *= int64(n)
	}
	var encoded []byte
	err = fill(func(values []T) (err error) {
		missing -= int64(len(values))
		encoded, err = binary.Append(encoded[:0], binary.LittleEndian, values)
		if err == nil {
			_, err = out.Write(encoded)
		}
		return err
	})
	if err != nil {
		return err
	}
	if missing != 0 {
		return fmt.Errorf("array %q: the elements do not fill shape %v", key, shape)
	}
	return out.Flush()
}

func header[T Element](shape []int) []byte {
	kind := "f"
	if T(1)/2 == 0 {
		kind = "i"
	}
	var axes strings.Builder
	for _, n := range shape {
		axes.WriteString(strconv.Itoa(n) + ",")
	}
	text := fmt.Sprintf("{'descr': '<%s%d', 'fortran_order': False, 'shape': (%s), }", kind, binary.Size(T(0)), axes.String())
	const preamble, alignment = 10, 64
	text += strings.Repeat(" ", alignment-1-(preamble+len(text))%alignment) + "\n"
	out := append(npy.Magic[:len(npy.Magic):len(npy.Magic)], 1, 0)
	return append(binary.LittleEndian.AppendUint16(out, uint16(len(text))), text...)
}
