package grid

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/internal/document"
	"github.com/ppotrain/ppotrain/internal/quantity"
)

// An axis cannot share its name with a built-in placeholder, or with one of the report's own columns.
var (
	builtIn    = []string{"repeat", "dir", "grid", "spec"}
	ownColumns = []string{"done", "failed", "missing", "folder"}
)

// workerNames are the axes that are taken to count workers, unless the file says which does.
var workerNames = []string{"workers", "threads", "processes", "cores", "gpus", "observers"}

func (s *Spec) parseAxes(node *document.Node) error {
	axes, err := fields(node, "axes", "{size: [10, 20]}")
	if err != nil {
		return err
	}
	if len(axes) == 0 || len(axes) > maxAxes {
		return fmt.Errorf("line %d: expected from 1 to %d axes, as in axes: {size: [10, 20]}", node.Line, maxAxes)
	}
	cells := 1
	for _, field := range axes {
		if err := checkName(field, "an axis", slices.Concat(s.axisNames(), builtIn, ownColumns)); err != nil {
			return err
		}
		nodes := field.Value.AsList()
		cells *= len(nodes)
		if cells == 0 {
			return fmt.Errorf("line %d: the axis %s has no values", field.Line, field.Key)
		} else if cells > maxCells {
			return fmt.Errorf("line %d: with %s, the grid passes the limit of %d cells", field.Line, field.Key, maxCells)
		}
		if v := field.Value; v.Kind == document.Scalar && !v.Quoted && strings.ContainsAny(v.Text, ",; ") {
			return fmt.Errorf("line %d: %.40q may be one value or several; write a list, as in [1, 2], or put it in quotes",
				field.Line, v.Text)
		}
		axis := Axis{Name: field.Key}
		seen := map[string]bool{}
		for _, item := range nodes {
			text, err := value(item, field.Key)
			if err != nil {
				return err
			}
			if seen[text] {
				return fmt.Errorf("line %d: the axis %s has %.80q twice", item.Line, field.Key, text)
			}
			axis.Values = append(axis.Values, text)
			seen[text] = true
		}
		s.Axes = append(s.Axes, axis)
	}
	return nil
}

func (s *Spec) axisNames() (names []string) {
	for _, axis := range s.Axes {
		names = append(names, axis.Name)
	}
	return names
}

// Axis returns the index of the axis that has a name, in any letter case.
func (s *Spec) Axis(name string) (int, error) {
	i := slices.IndexFunc(s.Axes, func(a Axis) bool { return strings.EqualFold(a.Name, name) })
	if i < 0 {
		return i, fmt.Errorf("there is no axis %.80q; the axes are %s", name, strings.Join(s.axisNames(), ", "))
	}
	return i, nil
}

// numbers returns the values as numbers, or nil unless all of them are, and differ.
func (a Axis) numbers() map[string]float64 {
	numbers := map[string]float64{}
	seen := map[float64]bool{}
	for _, text := range a.Values {
		v, err := quantity.Float(text)
		if err != nil || !(math.Abs(v) <= maxMagnitude) || seen[v] {
			return nil
		}
		numbers[text] = v
		seen[v] = true
	}
	return numbers
}

func (a Axis) counts() bool {
	numbers := a.numbers()
	return !slices.ContainsFunc(a.Values, func(text string) bool { return numbers[text] < 1 })
}

func (a Axis) namesWorkers() bool {
	return slices.Contains(workerNames, strings.ToLower(a.Name)) && a.counts()
}

// parseRoles finds the axis that counts workers, and the one to plot against.
func (s *Spec) parseRoles(record document.Record) (err error) {
	s.Workers = slices.IndexFunc(s.Axes, Axis.namesWorkers)
	if node := record.Value("workers"); node.Kind != document.Null {
		s.Workers, err = s.Axis(node.Text)
		if err != nil {
			return fmt.Errorf("line %d: workers: %w", node.Line, err)
		}
		if !s.Axes[s.Workers].counts() {
			return fmt.Errorf("line %d: the axis %s cannot count workers; its values must be distinct numbers of at least 1",
				node.Line, node.Text)
		}
	}
	s.Against = s.Workers
	if s.Against < 0 {
		s.Against = len(s.Axes) - 1
	}
	if node := record.Value("against"); node.Kind != document.Null {
		s.Against, err = s.Axis(node.Text)
		if err != nil {
			return fmt.Errorf("line %d: against: %w", node.Line, err)
		}
	}
	return nil
}

// exclusion holds, for each axis that it names, the values that it matches.
type exclusion map[int]map[string]bool

func (e exclusion) matches(values []string) bool {
	for axis, matched := range e {
		if !matched[values[axis]] {
			return false
		}
	}
	return true
}

func (s *Spec) parseExclusions(node *document.Node) (all []exclusion, err error) {
	if len(node.Items) > maxExclusions {
		return nil, fmt.Errorf("line %d: exclude passes the limit of %d entries", node.Line, maxExclusions)
	}
	for _, item := range node.AsList() {
		named, err := fields(item, "each entry of exclude", "{size: 20, method: [ga, nsga2]}")
		if err != nil {
			return nil, err
		}
		e := exclusion{}
		for _, field := range named {
			axis, err := s.Axis(field.Key)
			if err != nil {
				return nil, fmt.Errorf("line %d: exclude: %w", field.Line, err)
			}
			if e[axis] != nil {
				return nil, fmt.Errorf("line %d: this exclusion names %s twice; give it a list of values", field.Line, field.Key)
			}
			e[axis] = map[string]bool{}
			for _, v := range field.Value.AsList() {
				text, err := value(v, field.Key)
				if err != nil {
					return nil, err
				}
				if !e[axis][text] && !slices.Contains(s.Axes[axis].Values, text) {
					return nil, fmt.Errorf("line %d: exclude: the axis %s has no value %.80q", v.Line, field.Key, text)
				}
				e[axis][text] = true
			}
		}
		if len(e) > 0 {
			all = append(all, e)
		}
	}
	return all, nil
}

// parseCells takes the product of the axes, with the last varying fastest.
func (s *Spec) parseCells(template Recipe, exclude *document.Node) error {
	exclusions, err := s.parseExclusions(exclude)
	if err != nil {
		return err
	}
	product := [][]string{nil}
	for _, axis := range s.Axes {
		var longer [][]string
		for _, values := range product {
			for _, v := range axis.Values {
				longer = append(longer, append(slices.Clip(values), v))
			}
		}
		product = longer
	}
	total := 0
	for _, values := range product {
		if slices.ContainsFunc(exclusions, func(e exclusion) bool { return e.matches(values) }) {
			continue
		}
		cell := Cell{Names: s.axisNames(), Values: values}
		size := template.size(cell.placeholders())
		total += size
		if size > maxRecipeBytes || total > maxPlanBytes {
			return fmt.Errorf("at the cell %.200s, the commands pass the limit of %d KiB a cell or %d MiB in all",
				cell.Label(), maxRecipeBytes>>10, maxPlanBytes>>20)
		}
		cell.Folder = cell.folderName(template)
		s.Cells = append(s.Cells, cell)
	}
	s.Recipe = template
	if len(s.Cells) == 0 {
		return fmt.Errorf("line %d: exclude leaves no cell", exclude.Line)
	}
	return nil
}
