package simulator

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// Limits on a spec.
const (
	maxKnobs  = 64
	maxValues = 4096 // of one knob
)

// Knob is one thing to choose.
type Knob struct {
	Name   string
	Values []string // as they are written into files and arguments
}

// Ordered reports whether the values are numbers that rise or fall, so that neighbours are likely to act alike.
func (k Knob) Ordered() bool {
	var numbers []float64
	for _, value := range k.Values {
		v, err := strconv.ParseFloat(value, 64)
		if err != nil {
			return false
		}
		numbers = append(numbers, v)
	}
	rising := slices.IsSorted(numbers)
	slices.Reverse(numbers)
	return rising || slices.IsSorted(numbers)
}

// Space is all the knobs.
type Space []Knob

// Point is a configuration: the index of a value for each knob.
type Point []int32

// Key is equal for equal points.
func (p Point) Key() string {
	var key strings.Builder
	for _, index := range p {
		key.WriteString(strconv.Itoa(int(index)) + " ")
	}
	return key.String()
}

// Size returns the number of points.
func (s Space) Size() float64 {
	size := 1.0
	for _, k := range s {
		size *= float64(len(k.Values))
	}
	return size
}

// Draw returns a uniformly random point.
func (s Space) Draw(rng *rand.Rand) Point {
	p := make(Point, len(s))
	for i, k := range s {
		p[i] = rng.Int32N(int32(len(k.Values)))
	}
	return p
}

// Values returns each knob's value at a point.
func (s Space) Values(p Point) (values []string) {
	for i, k := range s {
		values = append(values, k.Values[p[i]])
	}
	return values
}
