// Package setting treats a flag.FlagSet as the one description of a group of settings: the same names serve the
// command line, stored runs and error messages, and a value's String is its canonical text.
package setting

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ppotrain/ppotrain/internal/quantity"
)

// Binder is a group of settings that can declare a flag for each of its fields, with the field's present value
// as the default.
type Binder interface{ Flags(*flag.FlagSet) }

// Bind returns the flags of the given groups.
func Bind(groups ...Binder) *flag.FlagSet {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	for _, group := range groups {
		group.Flags(flags)
	}
	return flags
}

// Text returns every setting of the groups by name.
func Text(groups ...Binder) map[string]string {
	text := map[string]string{}
	Bind(groups...).VisitAll(func(f *flag.Flag) { text[f.Name] = f.Value.String() })
	return text
}

// Apply sets those of the groups' settings that text names, and ignores other names.
func Apply(text map[string]string, groups ...Binder) error {
	_, err := ApplyDoubting(text, groups...)
	return err
}

// ApplyDoubting is [Apply], and also warns of each number that could be meant otherwise than it was read.
func ApplyDoubting(text map[string]string, groups ...Binder) (warnings []string, _ error) {
	flags := Bind(groups...)
	for _, name := range slices.Sorted(maps.Keys(text)) {
		f := flags.Lookup(name)
		if f == nil {
			continue
		}
		if err := f.Value.Set(text[name]); err != nil {
			return nil, fmt.Errorf("--%s %q: %w", name, text[name], err)
		}
		if doubt, read := quantity.Doubt(text[name]), f.Value.String(); doubt != "" && read != text[name] {
			warnings = append(warnings, fmt.Sprintf("--%s %q %s; it was read as %s", name, text[name], doubt, read))
		}
	}
	return warnings, nil
}

// Number is a type that a numeric flag can have.
type Number interface {
	int | uint64 | float32 | float64
}

// parse reads one number. The flag package would take 010 as eight.
func parse[T Number](text string) (T, error) {
	if strings.Count(text, ",") > 1 { // more often a list than 1,000,000
		return 0, errors.New("expected one number, with no thousands separator")
	}
	zero := T(0)
	switch any(zero).(type) {
	case int:
		v, err := quantity.Whole[int](text)
		return T(v), expected(err, "a whole number")
	case uint64:
		v, err := quantity.Whole[uint64](text)
		return T(v), expected(err, "a whole number, not negative")
	}
	// Infinity may be a limit, and a setting's own check names its range.
	v, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil {
		v, err = quantity.Float(text)
	}
	return T(v), expected(err, "a number such as 0.5")
}

func expected(err error, what string) error {
	switch {
	case quantity.IsAmbiguous(err):
		return fmt.Errorf("it %w", err)
	case err != nil:
		return fmt.Errorf("expected %s", what)
	}
	return nil
}

type number[T Number] struct{ value *T }

// Value returns a flag for one number.
func Value[T Number](value *T) flag.Value { return number[T]{value} }

func (n number[T]) String() string {
	if n.value == nil {
		return ""
	}
	return fmt.Sprint(*n.value)
}

func (n number[T]) Set(text string) (err error) {
	*n.value, err = parse[T](text)
	return err
}

// Fields splits a typed list at commas, semicolons and spaces.
func Fields(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(",; \t", r) })
}

type list[T Number] struct{ values *[]T }

// List returns a flag for a list of numbers.
func List[T Number](values *[]T) flag.Value { return list[T]{values} }

func (l list[T]) String() string {
	if l.values == nil {
		return ""
	}
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(*l.values), "[]"), " ", ",")
}

// Set takes the commas of "1,5; 2,5" for decimal ones, if the list may hold such numbers.
func (l list[T]) Set(text string) error {
	values, err := parseEach[T](strings.Split(text, ";"))
	if len(values) < 2 {
		values, err = parseEach[T](Fields(text))
	}
	if err == nil {
		*l.values = values
	}
	return err
}

func parseEach[T Number](fields []string) (values []T, err error) {
	for _, field := range fields {
		v, err := parse[T](field)
		if err != nil || len(Fields(field)) > 1+strings.Count(field, ",") { // in a list, "1 200" is two numbers
			return nil, fmt.Errorf("at %q: %w", field, cmp.Or(err, errors.New("expected one number")))
		}
		values = append(values, v)
	}
	return values, nil
}

type words struct{ values *[]string }

// Words returns a flag for a list of names, which it keeps in lower case.
func Words(values *[]string) flag.Value { return words{values} }

func (w words) String() string {
	if w.values == nil {
		return ""
	}
	return strings.Join(*w.values, ",")
}

func (w words) Set(text string) error {
	*w.values = Fields(strings.ToLower(text))
	return nil
}

type names struct{ words }

// Names is [Words] for a list in which a name counts once, however often it is given.
func Names(values *[]string) flag.Value { return names{words{values}} }

func (n names) Set(text string) error {
	*n.values = nil
	for _, name := range Fields(strings.ToLower(text)) {
		if !slices.Contains(*n.values, name) {
			*n.values = append(*n.values, name)
		}
	}
	return nil
}
