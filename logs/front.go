package logs

import (
	"fmt"

	"github.com/ppotrain/ppotrain/envs"
)

// Point is the best checkpoint's score at one weight, beside the baselines'.
type Point struct {
	Code string
	Validation
	Progress  Progress // of the policy's training
	Baselines Baselines
	// Unchanged is [History.Unchanged].
	Unchanged bool
}

// Baselines are the baselines' scores at one weight.
type Baselines []Baseline

// Find returns a baseline's score, if it was logged.
func (all Baselines) Find(method string) (Score, bool) {
	for _, b := range all {
		if b.Method == method {
			return b.Score, true
		}
	}
	return Score{}, false
}

// Weighted is a row of wany.front.csv: the score of a conditioned policy's best checkpoint at one weight.
type Weighted struct {
	Code string `json:"code"`
	Score
}

func (w *Weighted) cells() []cell { return append([]cell{text("code", &w.Code)}, w.Score.cells()...) }

func (f Folder) frontLog() string { return f.weightLog(envs.Conditioned.Code(), "front.csv") }

// WriteFront records a conditioned policy's front.
func (f Folder) WriteFront(rows []Weighted) error {
	return writeRows(f.Objectives(), f.frontLog(), rows)
}

// readFront returns the points that a policy contributes: one, or one for each weight if it is conditioned.
func (f Folder) readFront(h *History, warn func(string)) (points []Point, err error) {
	best, found := h.Best()
	if !found {
		return nil, nil
	}
	if h.Scope != envs.Conditioned {
		return []Point{{h.Code, best, h.Progress, h.Baselines, h.Unchanged()}}, nil
	}
	rows, err := readRows[Weighted](f.Objectives(), f.frontLog(), warn)
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		weight, err := envs.ParseCode(row.Code)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.frontLog(), err)
		}
		p := Point{Code: weight.Code(), Validation: Validation{best.Update, row.Score, best.Update}, Progress: h.Progress}
		p.Baselines, err = readRows[Baseline](f.Objectives(), f.weightLog(p.Code, "baselines.csv"), warn)
		if err != nil {
			return nil, err
		}
		points = append(points, p)
	}
	return points, nil
}

// Points returns the totals of each point of the front.
func (r *Run) Points() (points []envs.Objectives) {
	for _, p := range r.Front {
		points = append(points, p.Objectives)
	}
	return points
}
