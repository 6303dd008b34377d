package astra

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/internal/document"
)

// Network is what matters of a network file, by dimension.
type Network struct{ Units, Bandwidths []float64 }

type networkFile map[string]json.RawMessage

// ParseNetwork checks a network file.
func ParseNetwork(text []byte) (*Network, error) {
	var file networkFile
	stream, err := document.NewStream(text)
	if err == nil {
		err = document.Decode(stream, &file)
	}
	if err != nil {
		return nil, err
	}
	var name string
	var count int
	if err := cmp.Or(field(file, "topology-name", &name, "text"),
		field(file, "dimensions-count", &count, "a whole number")); err != nil {
		return nil, err
	}
	if name == "Hierarchical" {
		err = cmp.Or(file.words("topologies-per-dim", count, "Ring", "FullyConnected", "Switch"),
			file.words("dimension-type", count, "T", "N", "P", "PP"))
	}
	n, positive := new(Network), math.SmallestNonzeroFloat64
	for _, list := range []struct {
		key   string
		least float64 // 1 also asks for whole numbers
		into  *[]float64
	}{
		{"units-count", 1, &n.Units}, {"links-count", 1, nil}, {"link-bandwidth", positive, &n.Bandwidths},
		{"link-latency", 0, nil}, {"nic-latency", 0, nil}, {"router-latency", 0, nil},
		{"hbm-latency", 0, nil}, {"hbm-bandwidth", 0, nil}, {"hbm-scale", 0, nil},
	} {
		if list.key != "links-count" || name == "Hierarchical" {
			err = cmp.Or(err, file.numbers(list.key, count, list.least, cmp.Or(list.into, new([]float64))))
		}
	}
	return n, err
}

func field[T string | int | []string | []float64](file networkFile, key string, into *T, kind string) error {
	if raw, found := file[key]; !found || string(raw) == "null" {
		return fmt.Errorf("%s is missing", key)
	} else if json.Unmarshal(raw, into) != nil {
		return fmt.Errorf("%s is %.40s; expected %s", key, raw, kind)
	}
	return nil
}

func checkLength(key string, length, dimensions int) error {
	if length != dimensions || length == 0 {
		return fmt.Errorf("%s has %d entries, but dimensions-count is %d", key, length, dimensions)
	}
	return nil
}

func (f networkFile) words(key string, dimensions int, allowed ...string) error {
	var words []string
	if err := field(f, key, &words, "a list of names"); err != nil {
		return err
	}
	for _, word := range words {
		if !slices.Contains(allowed, word) {
			return fmt.Errorf("%s has %.40q; choose from %s", key, word, strings.Join(allowed, ", "))
		}
	}
	return checkLength(key, len(words), dimensions)
}

func (f networkFile) numbers(key string, dimensions int, least float64, into *[]float64) error {
	if err := field(f, key, into, "a list of numbers"); err != nil {
		return err
	}
	for _, v := range *into {
		if v < least || (least == 1 && (v != math.Trunc(v) || v > math.MaxInt32)) {
			return fmt.Errorf("%s has %v; each must be %s", key, v, cmp.Or(map[float64]string{0: "0 or more", 1: "a whole number from 1"}[least], "positive"))
		}
	}
	return checkLength(key, len(*into), dimensions)
}
