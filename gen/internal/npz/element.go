package npz

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// element is a real or boolean NumPy type.
type element struct {
	kind      byte // b, i, u or f
	size      int
	bigEndian bool
}

var elementSizes = map[byte][]int{'b': {1}, 'i': {1, 2, 4, 8}, 'u': {1, 2, 4, 8}, 'f': {2, 4, 8, 12, 16}}

func parseElement(descr string) (element, error) {
	name := strings.TrimLeft(descr, "<>|=")
	if strings.HasPrefix(name, "O") {
		return element{}, errors.New("it holds Python objects, which NumPy writes when the instances are ragged (of unequal size); save a rectangular array of numbers")
	}
	if len(name) > 1 {
		if size, err := strconv.Atoi(name[1:]); err == nil && slices.Contains(elementSizes[name[0]], size) {
			return element{kind: name[0], size: size, bigEndian: descr[0] == '>'}, nil
		}
	}
	return element{}, fmt.Errorf("its type %q is not a real or boolean number", descr)
}

func (e element) decode(raw []byte) float64 {
	var little [16]byte
	copy(little[:], raw)
	if e.bigEndian {
		slices.Reverse(little[:e.size])
	}
	low := binary.LittleEndian.Uint64(little[:])
	high := binary.LittleEndian.Uint64(little[8:])
	switch {
	case e.kind == 'i':
		unused := 64 - 8*e.size
		return float64(int64(low<<unused) >> unused)
	case e.kind != 'f':
		return float64(low)
	case e.size == 2:
		return binaryFloat(low>>15, low>>10&0x1f, 0x1f, low<<54)
	case e.size == 4:
		return float64(math.Float32frombits(uint32(low)))
	case e.size == 8:
		return math.Float64frombits(low)
	// The file does not say which long double it holds. As in NumPy, it is taken to be this processor's.
	case e.size == 12 || runtime.GOARCH == "amd64":
		return binaryFloat(high>>15&1, high&0x7fff, 0x7fff, low<<1)
	default:
		return binaryFloat(high>>63, high>>48&0x7fff, 0x7fff, high<<16|low>>48)
	}
}

// binaryFloat assembles an IEEE 754 number whose fraction bits start at the top of a word.
func binaryFloat(sign, exponent, maxExponent, fraction uint64) float64 {
	value := math.Ldexp(float64(fraction), -64)
	bias := int(maxExponent / 2)
	switch {
	case exponent == maxExponent && fraction != 0:
		return math.NaN()
	case exponent == maxExponent:
		value = math.Inf(1)
	case exponent == 0:
		value = math.Ldexp(value, 1-bias)
	default:
		value = math.Ldexp(1+value, int(exponent)-bias)
	}
	if sign != 0 {
		return -value
	}
	return value
}
