package npz

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/sbinet/npyio/npz"
)

func npyFile(version byte, descr, order, shape, data string) []byte {
	text := fmt.Sprintf("{'descr': %s, 'fortran_order': %s, 'shape': %s, }\n", descr, order, shape)
	length := binary.LittleEndian.AppendUint32(nil, uint32(len(text)))
	if version == 1 {
		length = length[:2]
	}
	return slices.Concat([]byte("\x93NUMPY"), []byte{version, 0}, length, []byte(text+data))
}

// read wraps an npy file in an archive, and returns its elements that are not zero.
func read(content []byte) (map[int64]float64, error) {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	entry, err := w.CreateHeader(&zip.FileHeader{Name: "a.npy"})
	if err != nil {
		return nil, err
	}
	_, err = entry.Write(content)
	if errors.Join(err, w.Close()) != nil {
		return nil, err
	}
	archive, err := Open(bytes.NewReader(file.Bytes()), int64(file.Len()))
	if err != nil {
		return nil, err
	}
	array, err := archive.Array(0)
	if err != nil {
		return nil, err
	}
	found := map[int64]float64{}
	return found, array.NonZero(func(index int64, value float64) error {
		found[index] = value
		return nil
	})
}

func TestEveryTypeAndHeaderVersion(t *testing.T) {
	for i, c := range []struct {
		descr, bytes string
		want         float64
	}{
		{"|b1", "\x01", 1}, {"|i1", "\xfe", -2}, {"|u1", "\xfe", 254}, {"<i2", "\x00\xff", -256}, {">i2", "\x00\xff", 255},
		{">u4", "\xff\x00\x00\x00", 0xff000000}, {"<i8", "\xfd\xff\xff\xff\xff\xff\xff\xff", -3},
		{"<f2", "\x00\xc1", -2.5}, {"<f2", "\x01\x00", 0x1p-24}, {">f2", "\x7c\x00", math.Inf(1)},
		{">f4", "\x40\x20\x00\x00", 2.5}, {"<f8", "\x00\x00\x00\x00\x00\x00\x04\x40", 2.5},
		{"<f12", "\x00\x00\x00\x00\x00\x00\x00\xa0\x00\xc0\x55\x55", -2.5},
	} {
		zero := strings.Repeat("\x00", len(c.bytes))
		got, err := read(npyFile(byte(1+i%3), "'"+c.descr+"'", "False", "(3,)", zero+c.bytes+zero))
		if err != nil || len(got) != 1 || got[1] != c.want {
			t.Errorf("%s gave %v, %v; want %g", c.descr, got, err, c.want)
		}
	}
}

func TestFortranOrder(t *testing.T) {
	got, err := read(npyFile(1, "'|u1'", "True", "(2, 1, 3)", "\x01\x04\x02\x05\x03\x06"))
	if want := "map[0:1 1:2 2:3 3:4 4:5 5:6]"; err != nil || fmt.Sprint(got) != want {
		t.Errorf("got %v, %v", got, err)
	}
}

var refused = map[string][]byte{
	"Python objects":    npyFile(1, "'|O'", "False", "(1,)", "pickle"),
	"holds records":     npyFile(1, "[('a', '<i4')]", "False", "(1,)", "1234"),
	"not a real":        npyFile(1, "'<c8'", "False", "(1,)", "12345678"),
	"beyond the limit":  npyFile(1, "'<f4'", "False", "(4000000000, 4000000000, 4000000000)", ""),
	"but there are 3":   npyFile(1, "'<f4'", "False", "(1000000,)", "123"),
	"version 4":         npyFile(4, "'<f4'", "False", "(1,)", "1234"),
	"the limit is":      []byte("\x93NUMPY\x02\x00\xff\xff\xff\xff"),
	"header is damaged": []byte("\x93NUMPY\x01\x00\x02\x00{}"),
}

func TestRefusals(t *testing.T) {
	for want, content := range refused {
		if _, err := read(content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
}

func TestNpyioReadsWhatIsWritten(t *testing.T) {
	var file bytes.Buffer
	w := NewWriter(&file, "")
	Stream(w, "a", []int{2, 2}, func(put func([]int32) error) error {
		return errors.Join(put([]int32{1}), put([]int32{0, -3, 4}))
	})
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	r, err := npz.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()))
	if err != nil {
		t.Fatal(err)
	}
	var got []int32
	if err := r.Read("a.npy", &got); err != nil || !slices.Equal(got, []int32{1, 0, -3, 4}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestCloseReturnsTheFirstFailure(t *testing.T) {
	w := NewWriter(io.Discard, "")
	Write(w, "short", []int{2}, []int32{1})
	Write(w, "whole", []int{1}, []int32{1})
	if err := w.Close(); err == nil || !strings.Contains(err.Error(), `"short"`) {
		t.Errorf("got %v", err)
	}
}

// The archive is built around the input, since a fuzzer would never get past a zip file's checksums.
func FuzzArray(f *testing.F) {
	f.Add(npyFile(3, "'>f2'", "True", "(1, 2)", "1234"))
	for _, content := range refused {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		found, _ := read(content)
		for index, value := range found {
			if index < 0 || index >= int64(len(content)) || value == 0 {
				t.Fatalf("element %d of a file of %d bytes is %g", index, len(content), value)
			}
		}
	})
}
