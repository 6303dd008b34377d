package logs

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/ppotrain/ppotrain/internal/atomicfile"
)

// Writer appends to one weight's logs. The caller must be that weight's only writer.
type Writer struct {
	train, validation, placements, events *os.File
}

// Saved says how much of a weight's training its saved state includes. Each is an update, or -1 for none.
type Saved struct{ Trained, Validated, Placed int }

// OpenWriter cuts a weight's logs back to what was saved, since the rest is about to be done again, and opens
// them for appending. So each update appears once however the last process ended.
func OpenWriter(f Folder, code string, saved Saved, warn func(string)) (*Writer, error) {
	h, err := readHistory(f, code, warn)
	if err != nil {
		return nil, fmt.Errorf("%w\nmend or delete that log to continue; the checkpoints do not depend on it", err)
	}
	h.Updates = slices.DeleteFunc(h.Updates, func(u Update) bool { return u.Update > saved.Trained })
	h.Validations = slices.DeleteFunc(h.Validations, func(v Validation) bool { return v.Update > saved.Validated })
	h.Placements = slices.DeleteFunc(h.Placements, func(p Placement) bool { return p.Update > saved.Placed })
	train, validation, placements := f.weightLog(code, "train.csv"), f.weightLog(code, "validation.csv"), f.weightLog(code, "placements.csv")
	if len(h.Updates) < saved.Trained {
		warn(fmt.Sprintf("%s: only %d of the %d saved updates have a row", train, len(h.Updates), saved.Trained))
	}
	for _, path := range []string{train, validation, placements, f.weightLog(code, "baselines.csv"), f.weightLog(code, "progress.json")} {
		atomicfile.RemoveLeftovers(path)
	}
	if err := writeRows(train, h.Updates); err != nil {
		return nil, err
	}
	if err := errors.Join(writeRows(validation, h.Validations), writeRows(placements, h.Placements)); err != nil {
		return nil, err
	}
	events, err := rewriteEvents(f, &h)
	if err != nil {
		return nil, err
	}

	w := new(Writer)
	for path, file := range map[string]**os.File{train: &w.train, validation: &w.validation, placements: &w.placements, events: &w.events} {
		if *file, err = openForAppend(path); err != nil {
			return nil, errors.Join(err, w.Close())
		}
	}
	return w, nil
}

// Update logs an update.
func (w *Writer) Update(u Update) error {
	if err := appendRows(w.train, u); err != nil {
		return err
	}
	return appendEvent(w.events, "train", u.cells())
}

// Validation logs a validation.
func (w *Writer) Validation(v Validation) error {
	if err := appendRows(w.validation, v); err != nil {
		return err
	}
	return appendEvent(w.events, "validation", v.cells())
}

// Placements logs a placement, which has a row for each task.
func (w *Writer) Placements(rows []Placement) error { return appendRows(w.placements, rows...) }

// Sync makes the rows durable. Call it before saving a state that includes them.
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
	return writeRows(f.weightLog(code, "baselines.csv"), rows)
}

// WriteGraph records the edges of the instance whose placements are logged.
func (f Folder) WriteGraph(edges []Edge) error { return writeRows(f.log("graph.csv"), edges) }
