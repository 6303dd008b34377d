package distributed

import (
	"fmt"

	"github.com/ppotrain/ppotrain/internal/fence"
	"github.com/ppotrain/ppotrain/logs"
)

// watch reports what the workers publish in the folder.
type watch struct {
	plan     *plan
	folder   logs.Folder
	note     func(string)
	last     map[int]string // what was last said of each unit
	finished map[int]bool
}

func (s *session) newWatch(term fence.Term) *watch {
	p, err := readPlan(term)
	if err != nil { // the workflow has just ended, or will tell
		p = new(plan)
	}
	w := &watch{plan: p, folder: logs.Folder(term.Dir), note: func(string) {}, last: map[int]string{}, finished: map[int]bool{}}
	w.look() // what is there already is no news
	w.note = s.Noted
	return w
}

func (w *watch) look() {
	for unit := range w.plan.count() {
		if w.finished[unit] {
			continue
		}
		state, finished := w.state(unit)
		if finished {
			w.finished[unit] = true
		}
		if state != "" && state != w.last[unit] {
			w.last[unit] = state
			w.note(fmt.Sprintf("[%d/%d] %s: %s", len(w.finished), w.plan.count(), w.plan.label(unit), state))
		}
	}
}

// state is empty while there is nothing to tell. Files that cannot be read are left to the final report.
func (w *watch) state(unit int) (state string, finished bool) {
	if w.plan.Grid != nil {
		r, _ := w.plan.Grid.Record(unit)
		if r == nil {
			return "", false
		}
		return r.Outcome(), r.Failure == ""
	}
	step := w.plan.Sweep.Steps[unit]
	progress, err := w.folder.ReadProgress(step.Code)
	if err != nil {
		return "", false
	}
	return fmt.Sprintf("update %d/%d", progress.Update, step.Updates), progress.Done && progress.Update >= step.Updates
}
