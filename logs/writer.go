package logs

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/atomicfile"
	"github.com/ppotrain/ppotrain/internal/table"
)

// Mark is how far a weight's logs had come at some moment. Saved with the training state, it lets the logs be put
// back in step with that state.
type Mark struct {
	// The last update in each log, or -1.
	Trained   int `json:"trained"`
	Validated int `json:"validated"`
	Placed    int `json:"placed"`
	// The last line of two of the logs, in case it is torn later.
	LastUpdate     string `json:"last_update"`
	LastValidation string `json:"last_validation"`
}

// Beginning returns the mark of empty logs.
func Beginning() Mark { return Mark{Trained: -1, Validated: -1, Placed: -1} }

// At reports whether a weight's logs are sound and end at a mark.
func (f Folder) At(code string, mark Mark) bool {
	torn := false
	found := Beginning()
	h, err := readHistory(f, code, func(string) { torn = true })
	if n := len(h.Updates); n > 0 {
		found.Trained = h.Updates[n-1].Update
	}
	if n := len(h.Validations); n > 0 {
		found.Validated = h.Validations[n-1].Update
	}
	return err == nil && !torn && found.Trained == mark.Trained && found.Validated == mark.Validated
}

// Writer appends to one weight's logs. The caller must be that weight's only writer.
type Writer struct {
	train, validation, placements, events *os.File
	mark                                  Mark
	objectives                            envs.ObjectiveList
}

// OpenWriter puts a weight's logs back to a mark, since what followed it is about to be done again, and opens them
// for appending. So each update appears once however the last process ended.
func OpenWriter(f Folder, code string, mark Mark, warn func(string)) (*Writer, error) {
	h, err := readHistory(f, code, warn)
	if err != nil {
		return nil, fmt.Errorf("%w\nmend or delete that log to continue; the checkpoints do not depend on it", err)
	}
	var errs [2]error
	objectives := f.Objectives()
	h.Updates, errs[0] = rewind(objectives, h.Updates, func(u Update) bool { return u.Update >= mark.Trained }, mark.LastUpdate)
	lastOrLater := func(v Validation) bool { return v.Update >= mark.Validated }
	h.Validations, errs[1] = rewind(objectives, h.Validations, lastOrLater, mark.LastValidation)
	h.Placements = slices.DeleteFunc(h.Placements, func(p Placement) bool { return p.Update > mark.Placed })
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	log := func(kind string) string { return f.weightLog(code, kind) }
	train := log("train.csv")
	validation := log("validation.csv")
	placements := log("placements.csv")
	if len(h.Updates) < mark.Trained {
		warn(fmt.Sprintf("%s: only %d of the %d saved updates have a row", train, len(h.Updates), mark.Trained))
	}
	for _, path := range []string{train, validation, placements, log("baselines.csv"), log("progress.json")} {
		atomicfile.RemoveLeftovers(path)
	}
	if err := writeRows(objectives, train, h.Updates); err != nil {
		return nil, err
	}
	if err := errors.Join(writeRows(objectives, validation, h.Validations), writeRows(objectives, placements, h.Placements)); err != nil {
		return nil, err
	}
	events, err := rewriteEvents(f, &h)
	if err != nil {
		return nil, err
	}

	w := &Writer{mark: mark, objectives: objectives}
	files := map[string]**os.File{train: &w.train, validation: &w.validation, placements: &w.placements, events: &w.events}
	for path, file := range files {
		*file, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return nil, errors.Join(err, w.Close())
		}
	}
	return w, nil
}

// rewind replaces a mark's last row, and those after it, with the row on the mark's own line.
func rewind[T record, P row[T]](objectives envs.ObjectiveList, rows []T, lastOrLater func(T) bool, line string) ([]T, error) {
	names := table.Encode([][]string{header[T, P](objectives)})
	last, err := parseRows[T, P](objectives, "the saved state", append(names, line...))
	return append(slices.DeleteFunc(rows, lastOrLater), last...), err
}

// Mark returns how far the logs have come.
func (w *Writer) Mark() Mark { return w.mark }

// Update logs an update.
func (w *Writer) Update(u Update) (err error) {
	w.mark.LastUpdate, err = appendRows(w.objectives, w.train, u)
	if err != nil {
		return err
	}
	w.mark.Trained = u.Update
	return appendBytes(w.events, scalars(nil, time.Now(), "train", named(u.cells(), w.objectives)))
}

// Validation logs a validation.
func (w *Writer) Validation(v Validation) (err error) {
	w.mark.LastValidation, err = appendRows(w.objectives, w.validation, v)
	if err != nil {
		return err
	}
	w.mark.Validated = v.Update
	return appendBytes(w.events, scalars(nil, time.Now(), "validation", named(v.cells(), w.objectives)))
}

// Placements logs a placement, which has a row for each task.
func (w *Writer) Placements(rows []Placement) error {
	if _, err := appendRows(w.objectives, w.placements, rows...); err != nil || len(rows) == 0 {
		return err
	}
	w.mark.Placed = rows[0].Update
	return nil
}

// Sync makes the rows durable. Call it before saving a mark.
func (w *Writer) Sync() error { return w.each((*os.File).Sync) }

// Close closes the files.
func (w *Writer) Close() error { return w.each((*os.File).Close) }

func (w *Writer) each(do func(*os.File) error) (err error) {
	for _, file := range []*os.File{w.train, w.validation, w.placements, w.events} {
		if file != nil {
			err = errors.Join(err, do(file))
		}
	}
	return err
}

// WriteBaselines records the baselines' scores at a weight.
func (f Folder) WriteBaselines(code string, rows []Baseline) error {
	return writeRows(f.Objectives(), f.weightLog(code, "baselines.csv"), rows)
}

// WriteGraph records the edges of the instance whose placements are logged.
func (f Folder) WriteGraph(edges []Edge) error {
	return writeRows(f.Objectives(), f.log("graph.csv"), edges)
}
