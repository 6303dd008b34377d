package grid

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/ppotrain/ppotrain/internal/fault"
)

// The files in the folder of a try.
const (
	recordFile = "record.json"
	logFile    = "log.txt"
	stdoutFile = "stdout.txt"
	stderrFile = "stderr.txt"
	workFolder = "work"
)

// Record is how one try at a repeat ended.
type Record struct {
	Version int               `json:"format_version"`
	Cell    map[string]string `json:"cell"`
	Repeat  int               `json:"repeat"`
	Started time.Time         `json:"started"`
	Host    string            `json:"host"`
	Command []string          `json:"command"`
	// Failure is empty after a success.
	Failure string `json:"failure,omitempty"`
	Warning string `json:"warning,omitempty"`
	// Metrics are by their source.
	Metrics map[string]float64 `json:"metrics,omitempty"`

	dir string
}

// Outcome tells how the try ended.
func (r *Record) Outcome() string {
	text := fmt.Sprintf("done in %.2f s", r.Metrics[wallMetric])
	log := "; see " + filepath.Join(r.dir, logFile)
	switch {
	case r.Failure != "":
		return "failed: " + r.Failure + log
	case r.Warning != "":
		return text + "; warning: " + r.Warning + log
	}
	return text
}

// A repeat is done once its folder is there. It arrives whole, by a rename, and is never changed.
func doneFolder(dir string, cell Cell, repeat int) string {
	return filepath.Join(dir, "cells", cell.Folder, strconv.Itoa(repeat))
}

// failedFolders returns the folder of a repeat's last failed try, if it has one, and that for its next.
func failedFolders(done string) (last, next string) {
	for n := 1; ; n++ {
		last, next = next, fmt.Sprintf("%s.failed-%d", done, n)
		if _, err := os.Stat(next); err != nil {
			return last, next
		}
	}
}

// lookUp returns the record of a repeat that is done, or else of its last failure, or else nil.
func lookUp(dir string, cell Cell, repeat int) (*Record, error) {
	folder := doneFolder(dir, cell, repeat)
	_, err := os.Stat(folder)
	failed := errors.Is(err, fs.ErrNotExist)
	if failed {
		folder, _ = failedFolders(folder)
		if folder == "" {
			return nil, nil
		}
	}
	path := filepath.Join(folder, recordFile)
	r := &Record{dir: folder}
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, r)
	}
	_, timed := r.Metrics[wallMetric]
	switch {
	case r.Version > formatVersion:
		return nil, fmt.Errorf("%s: %w", path, fault.TooNew(r.Version, formatVersion))
	case err == nil && (r.Version < 1 || r.Repeat != repeat || failed != (r.Failure != "") || failed == timed):
		err = errors.New("it is not the record of this repeat")
	}
	if err != nil {
		return nil, fault.Inputf("%s is damaged: %w; restore it, or move its folder away to run that repeat again", path, err)
	}
	return r, nil
}
