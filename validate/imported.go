package validate

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/internal/table"
	"github.com/ppotrain/ppotrain/internal/textfile"
)

// Import is a table of the points that another program has found for an evaluation's instances.
//
// It has a column for each objective, and a column instance unless there is only one. That holds an index from 0, or the
// name of the instance's file. A column seed divides the rows into runs, and a column seconds gives the time that a run
// took on the instance. Where a column method names several, only the rows of the import's own name count.
type Import struct {
	Name, Path string
	// InstanceNames has each instance's file, or is nil.
	InstanceNames []string
}

// importedRun holds the points and the seconds for each instance.
type importedRun struct {
	solutions [][]envs.Solution
	seconds   []float64
}

// ReadImport returns the answers of each of a table's runs. Its errors name the file.
func (e Evaluation) ReadImport(im Import) (runs [][]Answer, warnings []string, _ error) {
	text, err := textfile.Read(im.Path, maxTableBytes)
	if err != nil {
		return nil, nil, err
	}
	objectives := e.Objectives()
	own := objectives.Columns(resultColumns, "").Names()
	input := table.Input{Required: []string{"instance"}}
	if len(e.Instances) == 1 {
		input.Required = objectives.Names()[:1]
	}
	input.Optional = slices.Concat(own, resultColumns, objectives.Columns(resultColumns, "w_").Names(), []string{"seed", stepsColumn})
	methods := map[string]map[string]*importedRun{} // by method and seed
	warnings, err = input.Each(im.Path, text, func(row *table.Row) error {
		index, err := im.instanceOf(row.Text("instance"), len(e.Instances))
		if err != nil {
			return err
		}
		point, err := readPoint(row, objectives)
		if err != nil {
			return err
		}
		method, seed := strings.ToLower(row.Text("method")), row.Text("seed")
		if methods[method] == nil {
			methods[method] = map[string]*importedRun{}
		}
		if methods[method][seed] == nil {
			count := len(e.Instances)
			methods[method][seed] = &importedRun{make([][]envs.Solution, count), make([]float64, count)}
		}
		run := methods[method][seed]
		run.solutions[index] = append(run.solutions[index], envs.Solution{Objectives: point})
		if row.Has("seconds") {
			run.seconds[index] = max(run.seconds[index], row.Seconds("seconds"))
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	runs, err = e.importedAnswers(im, methods)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", im.Path, err)
	}
	return runs, warnings, nil
}

func (e Evaluation) importedAnswers(im Import, methods map[string]map[string]*importedRun) (runs [][]Answer, _ error) {
	names := slices.Sorted(maps.Keys(methods))
	seeds := methods[strings.ToLower(im.Name)]
	switch {
	case len(names) == 0:
		return nil, errors.New("there is no point under the header")
	case len(names) == 1:
		seeds = methods[names[0]]
	case seeds == nil:
		return nil, fmt.Errorf("the column method has %.200s; give one of them as the NAME", strings.Join(names, ", "))
	}
	for _, seed := range slices.Sorted(maps.Keys(seeds)) {
		var answers []Answer
		for i, solutions := range seeds[seed].solutions {
			if solutions == nil {
				return nil, im.lacking(i, seed)
			}
			front := [][]envs.Solution{pareto.Solutions(solutions)}
			answers = append(answers, e.answer(e.Instances[i].Scale(), front, seeds[seed].seconds[i:i+1]))
		}
		runs = append(runs, answers)
	}
	return runs, nil
}

func (im Import) lacking(instance int, seed string) error {
	text := "instance " + strconv.Itoa(instance)
	if im.InstanceNames != nil {
		text += " (" + im.InstanceNames[instance] + ")"
	}
	if seed != "" {
		text += fmt.Sprintf(" with the seed %.40q", seed)
	}
	return fmt.Errorf("there is no point for %s; every instance needs one, and they count from 0", text)
}

// instanceOf takes a cell for a name before it takes it for an index, since files may be named by numbers.
func (im Import) instanceOf(cell string, instances int) (int, error) {
	if cell == "" && instances == 1 {
		return 0, nil
	}
	var named []int
	for i, path := range im.InstanceNames {
		file := filepath.Base(path)
		spellings := []string{path, file}
		if !strings.Contains(file, "#") { // the file holds no other instance
			spellings = append(spellings, strings.TrimSuffix(file, filepath.Ext(file)))
		}
		if slices.ContainsFunc(spellings, func(s string) bool { return strings.EqualFold(s, cell) }) {
			named = append(named, i)
		}
	}
	number, err := strconv.ParseFloat(cell, 64) // pandas may write 3.0
	index := int(number)
	switch {
	case len(named) == 1:
		return named[0], nil
	case len(named) > 1:
		return 0, fmt.Errorf("the instance %.80q may be %s or %s; give its whole path",
			cell, im.InstanceNames[named[0]], im.InstanceNames[named[1]])
	case err != nil || float64(index) != number || index < 0 || index >= instances:
		return 0, fmt.Errorf("the instance %.80q is neither the name of one of the files nor an index from 0 to %d",
			cell, instances-1)
	}
	return index, nil
}
