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

// domain is the numbers that a list may hold.
type domain struct {
	name string
	has  func(float64) bool
}

var (
	counts      = domain{"a whole number from 1", func(v float64) bool { return v >= 1 && v <= math.MaxInt32 && v == math.Trunc(v) }}
	positive    = domain{"positive", func(v float64) bool { return v > 0 }}
	notNegative = domain{"0 or more", func(v float64) bool { return v >= 0 }}
)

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
	n := new(Network)
	err = cmp.Or(err, file.numbers("units-count", count, counts, &n.Units))
	if name == "Hierarchical" {
		err = cmp.Or(err, file.numbers("links-count", count, counts, new([]float64)))
	}
	err = cmp.Or(err, file.numbers("link-bandwidth", count, positive, &n.Bandwidths))
	for _, key := range []string{"link-latency", "nic-latency", "router-latency", "hbm-latency", "hbm-bandwidth", "hbm-scale"} {
		err = cmp.Or(err, file.numbers(key, count, notNegative, new([]float64)))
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

func (f networkFile) numbers(key string, dimensions int, allowed domain, into *[]float64) error {
	if err := field(f, key, into, "a list of numbers"); err != nil {
		return err
	}
	for _, v := range *into {
		if !allowed.has(v) {
			return fmt.Errorf("%s has %v; each must be %s", key, v, allowed.name)
		}
	}
	return checkLength(key, len(*into), dimensions)
}
