package importer

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/ppotrain/ppotrain/internal/quantity"
)

// nameIndex finds a name as it is written, or else under [foldName].
type nameIndex struct {
	names         []string
	exact, folded map[string]int
}

// foldName drops what tells two typings of one name apart: letter case, the width of letters and a full stop.
func foldName(name string) string {
	return strings.ToLower(strings.TrimSuffix(norm.NFKC.String(name), "."))
}

// add returns the name from which a new one differs only in its typing, or "".
func (n *nameIndex) add(name string) (twin string) {
	if n.exact == nil {
		n.exact = map[string]int{}
		n.folded = map[string]int{}
	}
	if _, known := n.exact[name]; known {
		return ""
	}
	if first, found := n.folded[foldName(name)]; found {
		twin = n.names[first]
	} else {
		n.folded[foldName(name)] = len(n.names)
	}
	n.exact[name] = len(n.names)
	n.names = append(n.names, name)
	return twin
}

func (n *nameIndex) find(name string) (index int, found bool) {
	if index, found := n.exact[name]; found {
		return index, true
	}
	index, found = n.folded[foldName(name)]
	return index, found
}

// spelling returns the name as it was added, or as it is given if it is unknown.
func (n *nameIndex) spelling(name string) string {
	if index, found := n.find(name); found {
		return n.names[index]
	}
	return name
}

// indexNames indexes the names that the operations give to jobs or to machines. Single letters may well go from a to Z.
func indexNames(field string, rows []shopRecord) (*nameIndex, error) {
	index := new(nameIndex)
	for _, row := range rows {
		if twin := index.add(row.name(field)); utf8.RuneCountInString(twin) > 1 {
			return nil, row.errorf("the %ss %.80q and %.80q differ only in letter case or the like; write one %s in "+
				"one way, or give two different names", field, row.name(field), twin, field)
		}
	}
	return index, nil
}

// countsUp reports whether some distinct names are numbered from 0 or 1.
func countsUp(names []string) bool {
	numbers := numbersIn(names)
	return numbers != nil && !slices.ContainsFunc(names, func(name string) bool {
		return numbers[name] > float64(len(names))
	})
}

// groupInOrder groups rows by a name, which it asks for once for each row in turn. Names such as 10 and 20, or M1 and
// M2, go by their numbers, and others by their first rows.
func groupInOrder(rows []shopRecord, nameOf func(shopRecord) string) [][]shopRecord {
	var names []string
	byName := map[string][]shopRecord{}
	for _, row := range rows {
		name := norm.NFC.String(nameOf(row)) // editors differ in how they store an accent
		if byName[name] == nil {
			names = append(names, name)
		}
		byName[name] = append(byName[name], row)
	}
	if numbers := numbersIn(names); numbers != nil {
		slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(numbers[a], numbers[b]) })
	}
	groups := make([][]shopRecord, len(names))
	for i, name := range names {
		groups[i] = byName[name]
	}
	return groups
}

// numbersIn returns the number that ends each name, or nil unless all are one prefix and a number.
func numbersIn(names []string) map[string]float64 {
	numbers := map[string]float64{}
	prefixes := map[string]bool{}
	for _, name := range names {
		digits := strings.TrimLeftFunc(name, func(r rune) bool { return r < '0' || r > '9' })
		number, err := quantity.Float(digits)
		prefixes[strings.TrimSuffix(name, digits)] = true
		if err != nil || len(prefixes) > 1 {
			return nil
		}
		numbers[name] = number
	}
	return numbers
}
