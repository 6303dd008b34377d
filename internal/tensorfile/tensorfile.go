// Package tensorfile wraps safetensors with what every such file of ours has: a format name, a version and a
// checksum. Equal content always gives equal bytes.
package tensorfile

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"

	"github.com/nlpodyssey/safetensors"

	"github.com/ppotrain/ppotrain/internal/fault"
)

const (
	maxBytes       = 1 << 30
	maxHeaderBytes = 1 << 20
)

// Format is a kind of file, at the version that this program writes.
type Format struct {
	Name    string
	Version int
}

// File is metadata and tensors.
type File struct {
	Metadata map[string]string
	tensors  map[string]safetensors.TensorView
	err      error // the first failure to add a tensor
}

// New returns a file with no tensors.
func New(metadata map[string]string) *File {
	return &File{Metadata: metadata, tensors: map[string]safetensors.TensorView{}}
}

// PutFloats adds a float32 tensor.
func (f *File) PutFloats(name string, shape []int, values []float32) {
	data, err := binary.Append(nil, binary.LittleEndian, values)
	f.err = errors.Join(f.err, err)
	f.put(name, safetensors.F32, shape, data)
}

// PutBytes adds a vector of bytes.
func (f *File) PutBytes(name string, data []byte) {
	f.put(name, safetensors.U8, []int{len(data)}, data)
}

func (f *File) put(name string, kind safetensors.DType, shape []int, data []byte) {
	view, err := safetensors.NewTensorView(kind, unsigned(shape), data)
	f.tensors[name] = view
	f.err = errors.Join(f.err, err)
}

func unsigned(shape []int) []uint64 {
	out := make([]uint64, len(shape))
	for i, n := range shape {
		out[i] = uint64(n)
	}
	return out
}

// Floats returns a float32 tensor, which must have the given shape.
func (f *File) Floats(name string, shape ...int) ([]float32, error) {
	view, found := f.tensors[name]
	if !found || view.DType() != safetensors.F32 || !slices.Equal(view.Shape(), unsigned(shape)) {
		return nil, fmt.Errorf("there is no float32 tensor %q of shape %v", name, shape)
	}
	values := make([]float32, len(view.Data())/4)
	_, err := binary.Decode(view.Data(), binary.LittleEndian, values)
	return values, err
}

// Bytes returns a tensor's raw content, or nil.
func (f *File) Bytes(name string) []byte { return f.tensors[name].Data() }

// checksum covers the content and not its layout, so it survives another library's rewriting of the file.
func (f *File) checksum() string {
	h := sha256.New()
	for _, key := range slices.Sorted(maps.Keys(f.Metadata)) {
		if key != "sha256" {
			fmt.Fprintf(h, "%d:%s%d:%s", len(key), key, len(f.Metadata[key]), f.Metadata[key])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(f.tensors)) {
		view := f.tensors[name]
		fmt.Fprintf(h, "%d:%s%d:%s", len(name), name, len(view.Data()), view.Data())
	}
	return hex.EncodeToString(h.Sum(nil))
}

// Encode returns the file's bytes.
func (format Format) Encode(f *File) ([]byte, error) {
	if f.err != nil {
		return nil, f.err
	}
	f.Metadata["format"] = format.Name
	f.Metadata["format_version"] = strconv.Itoa(format.Version)
	f.Metadata["sha256"] = f.checksum()
	return safetensors.Serialize(f.tensors, f.Metadata)
}

// Decode checks and opens a file's bytes.
func (format Format) Decode(data []byte) (*File, error) {
	f, err := parse(data)
	if err != nil {
		return nil, err
	}
	version, err := strconv.Atoi(f.Metadata["format_version"])
	switch name := f.Metadata["format"]; {
	case name != format.Name:
		return nil, fmt.Errorf("its format is %q, not %q", name, format.Name)
	case err == nil && version > format.Version:
		return nil, fault.TooNew(version, format.Version)
	case f.Metadata["sha256"] != f.checksum():
		return nil, errors.New("its checksum does not match, so it was damaged or altered")
	}
	return f, nil
}

func parse(data []byte) (f *File, err error) {
	damaged := func(cause error) error {
		return fmt.Errorf("it is truncated, damaged or not a safetensors file (%w)", cause)
	}
	if len(data) > 9 && (string(data[:2]) == "PK" || data[0] == 0x80) && data[8] != '{' {
		return nil, errors.New("it is a zip or pickle file, not safetensors; PyTorch .pth files cannot be loaded, as their shapes depend on the instance's size")
	}
	if len(data) >= 8 && binary.LittleEndian.Uint64(data) > maxHeaderBytes {
		return nil, damaged(fmt.Errorf("the header passes the limit of %d bytes", maxHeaderBytes))
	}
	_, header, err := safetensors.ReadMetadata(data)
	if err != nil {
		return nil, damaged(err)
	}
	tensors, err := safetensors.Deserialize(data)
	if err != nil {
		return nil, damaged(err)
	}
	f = New(header.Metadata())
	for _, t := range tensors.Tensors() {
		f.tensors[t.Name] = t.TensorView
	}
	return f, nil
}

// Read returns a file's bytes, unless there are more than any tensor file of ours has.
func Read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxBytes {
		return nil, fmt.Errorf("%s: expected a file of at most %d GiB", path, maxBytes>>30)
	}
	return io.ReadAll(file)
}

// Hash returns the SHA-256 of data in hexadecimal.
func Hash(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }
