// Package npz streams the numeric arrays of NumPy's npz files, so that no dense array is ever held in memory.
//
// npyio parses the array headers. Its readers and writers of data take whole arrays of at most two axes, so the
// elements are decoded and encoded here.
package npz

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/zip"
	"github.com/sbinet/npyio/npy"
)

const (
	maxHeaderBytes = 1 << 16
	// MaxArrayBytes is the most that an array may take when unpacked.
	MaxArrayBytes = 1 << 37
	// maxInflation is above what deflate can achieve, so an entry that claims more is damaged.
	maxInflation = 1100
)

// Archive is an open npz file.
type Archive struct {
	// Comment is the zip file's comment.
	Comment string

	files []*zip.File
	size  int64
}

// Open reads an archive's table of contents.
func Open(r io.ReaderAt, size int64) (*Archive, error) {
	archive, err := zip.NewReader(r, size)
	if err == nil {
		return &Archive{Comment: archive.Comment, files: archive.File, size: size}, nil
	}
	start := make([]byte, len(npy.Magic))
	n, _ := r.ReadAt(start, 0)
	switch {
	case size == 0:
		return nil, errors.New("the file is empty")
	case bytes.HasPrefix(start[:n], []byte("PK")):
		return nil, fmt.Errorf("the npz archive is truncated or damaged (%w); copy or save it again", err)
	case bytes.Equal(start[:n], npy.Magic[:]):
		return nil, errors.New("this is a single npy array, not an npz archive; save the arrays with numpy.savez")
	}
	return nil, errors.New("this is not an npz archive")
}

// Keys lists the arrays' names in the file's order.
func (a *Archive) Keys() []string {
	keys := make([]string, len(a.files))
	for i, file := range a.files {
		keys[i] = strings.TrimSuffix(file.Name, ".npy")
	}
	return keys
}

// Array is an array whose header has been read and checked against the size of its data.
type Array struct {
	Shape []int

	file    *zip.File
	offset  int64
	count   int64
	element element
	fortran bool
}

// Array reads the header of the array at an index of Keys.
func (a *Archive) Array(index int) (*Array, error) {
	file := a.files[index]
	if file.CompressedSize64 > uint64(a.size) || file.UncompressedSize64/maxInflation > file.CompressedSize64 {
		return nil, errors.New("its size in the archive is impossible, so the file is damaged")
	}
	r, err := file.Open()
	if err != nil {
		return nil, fmt.Errorf("cannot be unpacked: %w", err)
	}
	defer r.Close()
	header, offset, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	array := &Array{Shape: header.Descr.Shape, file: file, offset: offset, count: 1, fortran: header.Descr.Fortran}
	array.element, err = parseElement(header.Descr.Type)
	if err != nil {
		return nil, err
	}
	size := int64(array.element.size)
	for _, n := range array.Shape {
		if n < 0 || (n > 0 && array.count > MaxArrayBytes/size/int64(n)) {
			return nil, fmt.Errorf("shape %v is beyond the limit of %d GiB an array", array.Shape, MaxArrayBytes>>30)
		}
		array.count *= int64(n)
	}
	if have := int64(file.UncompressedSize64) - offset; have != array.count*size {
		return nil, fmt.Errorf("shape %v needs %d bytes but there are %d, so the file is truncated or damaged", array.Shape, array.count*size, have)
	}
	return array, nil
}

var errHeader = errors.New("its npy header is damaged")

// readHeader returns the header and its length. npyio trusts the length, panics on some malformed text and does
// not know version 3, which differs from 2 only in allowing UTF-8; so it is handed a bounded copy as version 2.
func readHeader(r io.Reader) (header npy.Header, length int64, err error) {
	var start [12]byte
	if _, err := io.ReadFull(r, start[:10]); err != nil || !bytes.HasPrefix(start[:], npy.Magic[:]) {
		return header, 0, errHeader
	}
	length = 10
	switch start[6] {
	case 1:
	case 2, 3:
		if _, err := io.ReadFull(r, start[10:]); err != nil {
			return header, 0, errHeader
		}
		length = 12
	default:
		return header, 0, fmt.Errorf("npy version %d is not known; versions 1 to 3 are", start[6])
	}
	size := binary.LittleEndian.Uint32(start[8:])
	if size > maxHeaderBytes {
		return header, 0, fmt.Errorf("its npy header has %d bytes; the limit is %d", size, maxHeaderBytes)
	}
	text := make([]byte, size)
	if _, err := io.ReadFull(r, text); err != nil {
		return header, 0, errHeader
	}
	if bytes.Contains(text, []byte("'descr': [")) {
		return header, 0, errors.New("it holds records; save a plain array of numbers")
	}
	defer func() {
		if recover() != nil {
			err = errHeader
		}
	}()
	start[6] = 2
	parsed, err := npy.NewReader(bytes.NewReader(append(start[:], text...)))
	if err != nil {
		return header, 0, fmt.Errorf("%w: %w", errHeader, err)
	}
	return parsed.Header, length + int64(size), nil
}

const blockElements = 1 << 13

// NonZero calls visit with each element that is not zero and its index in row-major order. The order of the calls
// is the file's. An error from visit ends the scan and is returned as it is.
func (a *Array) NonZero(visit func(index int64, value float64) error) error {
	damaged := func(err error) error { return fmt.Errorf("its data is damaged: %w", err) }
	r, err := a.file.Open()
	if err != nil {
		return damaged(err)
	}
	defer r.Close()
	if _, err := io.CopyN(io.Discard, r, a.offset); err != nil {
		return damaged(err)
	}
	size := a.element.size
	buffer := make([]byte, blockElements*size)
	for first := int64(0); first < a.count; first += blockElements {
		block := buffer[:int(min(blockElements, a.count-first))*size]
		if _, err := io.ReadFull(r, block); err != nil {
			return damaged(err)
		}
		for i := skipZeros(block, 0) / size; i*size < len(block); i = skipZeros(block, (i+1)*size) / size {
			if value := a.element.decode(block[i*size:][:size]); value != 0 {
				if err := visit(a.rowMajor(first+int64(i)), value); err != nil {
					return err
				}
			}
		}
	}
	// The checksum is verified at the end of the stream.
	if _, err := io.Copy(io.Discard, r); err != nil {
		return damaged(err)
	}
	return nil
}

// skipZeros returns the position of the first byte from at on that is not zero, or the length of block.
func skipZeros(block []byte, at int) int {
	for at+8 <= len(block) && binary.LittleEndian.Uint64(block[at:]) == 0 {
		at += 8
	}
	for at < len(block) && block[at] == 0 {
		at++
	}
	return at
}

func (a *Array) rowMajor(position int64) int64 {
	if !a.fortran {
		return position
	}
	index := int64(0)
	for _, n := range a.Shape {
		index = index*int64(n) + position%int64(n)
		position /= int64(n)
	}
	return index
}
