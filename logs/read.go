package logs

import (
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
)

// Run is everything that a run has logged so far.
type Run struct {
	Folder   Folder
	Settings Settings
	// Weights holds those that have begun, from the highest time weight to the lowest. A conditioned run has only
	// [envs.Conditioned], whose scores are means over the weights of [envs.Goals].
	Weights []History
	// Front holds the weights that have been validated, in the same order.
	Front []Point
	// FrontPolicy is nil unless the front policy's training has begun. The objective of its validations is minus its
	// hypervolume over that of its rule; their time and cost are means over the fronts' points.
	FrontPolicy *History
	// Comparison is empty until a policy for the whole front is trained.
	Comparison Comparison
	Graph      []Edge
	// Warnings name what was left out in reading.
	Warnings []string
}

// History is what one weight has logged.
type History struct {
	Code        string
	Scope       envs.Scope
	Progress    Progress
	Updates     []Update
	Validations []Validation
	Baselines   Baselines
	Placements  []Placement
}

// Read loads the logs of a run, which may be running or interrupted.
func Read(f Folder) (*Run, error) {
	settings, err := f.ReadSettings()
	if err != nil {
		return nil, err
	}
	run := &Run{Folder: f, Settings: settings}
	warn := func(warning string) { run.Warnings = append(run.Warnings, warning) }
	run.Graph, err = readRows[Edge](f.Objectives(), f.log("graph.csv"), warn)
	if err != nil {
		return nil, err
	}
	for _, scope := range scopesIn(f.log(""), ".train.csv") {
		h, err := f.readWeight(scope, warn)
		if err != nil {
			return nil, err
		}
		points, err := f.readFront(&h, warn)
		if err != nil {
			return nil, err
		}
		run.Weights = append(run.Weights, h)
		run.Front = append(run.Front, points...)
	}
	if _, err := os.Stat(f.weightLog(envs.Front.Code(), "train.csv")); err == nil {
		h, err := f.readWeight(envs.Front, warn)
		if err != nil {
			return nil, err
		}
		run.FrontPolicy = &h
	}
	for _, h := range run.Histories() {
		if _, single := h.Scope.Goal(); !single && h.Progress.Done {
			run.Comparison, err = f.readComparison(h.Code, warn)
		}
	}
	if err != nil {
		return nil, err
	}
	return run, nil
}

func (f Folder) readWeight(scope envs.Scope, warn func(string)) (History, error) {
	h, err := readHistory(f, scope.Code(), warn)
	if err != nil {
		return h, err
	}
	h.Scope = scope
	h.Progress, err = f.ReadProgress(h.Code)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		warn(err.Error())
	}
	if _, found := h.Best(); !found && len(h.Validations) > 0 {
		warn(f.weightLog(h.Code, "validation.csv") + ": the best checkpoint's row is missing")
	}
	return h, nil
}

func readHistory(f Folder, code string, warn func(string)) (History, error) {
	h := History{Code: code}
	var errs [4]error
	objectives := f.Objectives()
	h.Updates, errs[0] = readRows[Update](objectives, f.weightLog(code, "train.csv"), warn)
	h.Validations, errs[1] = readRows[Validation](objectives, f.weightLog(code, "validation.csv"), warn)
	h.Placements, errs[2] = readRows[Placement](objectives, f.weightLog(code, "placements.csv"), warn)
	h.Baselines, errs[3] = readRows[Baseline](objectives, f.weightLog(code, "baselines.csv"), warn)
	return h, errors.Join(errs[:]...)
}

// Histories returns the weights', and then the front policy's.
func (r *Run) Histories() []History {
	if r.FrontPolicy == nil {
		return r.Weights
	}
	return append(slices.Clone(r.Weights), *r.FrontPolicy)
}

// Seconds returns the time spent on all the weights and the front policy.
func (r *Run) Seconds() (total float64) {
	for _, h := range r.Histories() {
		total += h.Progress.Seconds
	}
	return total
}

// Best returns the validation of the best checkpoint.
func (h *History) Best() (Validation, bool) {
	for _, v := range h.Validations {
		if v.Update == h.Validations[len(h.Validations)-1].BestUpdate {
			return v, true
		}
	}
	return Validation{}, false
}

// Unchanged reports whether there were updates, and the best checkpoint scores no better than the one before them.
func (h *History) Unchanged() bool {
	best, found := h.Best()
	return found && len(h.Validations) > 1 && h.Validations[0].Update == 0 && best.Score == h.Validations[0].Score
}
