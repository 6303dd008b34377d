package setting

import (
	"fmt"
	"slices"
	"strings"
)

// Within returns an error that names the flag unless low <= value <= high.
func Within[T Number](name string, value, low, high T) error {
	if value >= low && value <= high {
		return nil
	}
	return fmt.Errorf("--%s is %v; it must be between %v and %v", name, value, low, high)
}

// EachWithin is Within for a list, which must not be empty.
func EachWithin[T Number](name string, values []T, low, high T) error {
	if len(values) == 0 {
		return fmt.Errorf("--%s needs at least one value", name)
	}
	for _, v := range values {
		if Within(name, v, low, high) != nil {
			return fmt.Errorf("--%s has %v; each value must be between %v and %v", name, v, low, high)
		}
	}
	return nil
}

// Range is EachWithin for a list that holds one value, or the lowest and the highest.
func Range[T Number](name string, ends []T, low, high T) error {
	if len(ends) > 2 || !slices.IsSorted(ends) {
		return fmt.Errorf("--%s must be one value, or the lowest and then the highest", name)
	}
	return EachWithin(name, ends, low, high)
}

// Among returns an error that names the flag unless it has at least one name, and only known ones.
func Among(name string, values, known []string) error {
	if len(values) == 0 {
		return fmt.Errorf("--%s needs at least one of %s", name, strings.Join(known, ", "))
	}
	for _, v := range values {
		if !slices.Contains(known, v) {
			return fmt.Errorf("--%s has %q; choose from %s", name, v, strings.Join(known, ", "))
		}
	}
	return nil
}
