package grid

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"github.com/ppotrain/ppotrain/internal/atomicfile"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/fence"
	"github.com/ppotrain/ppotrain/internal/parallel"
)

// Backlog is the repeats that a folder lacks, with all that another process needs to run them.
type Backlog struct {
	// Dir is the grid's folder, and SpecDir its file's. Both are absolute.
	Dir     string   `json:"dir"`
	SpecDir string   `json:"spec_dir"`
	Recipe  Recipe   `json:"recipe"`
	Metrics []Metric `json:"metrics"`
	Cells   []Cell   `json:"cells"`
	Units   []Unit   `json:"units"`
	Policy
}

// Unit is one repeat of one cell.
type Unit struct {
	Cell   int `json:"cell"`
	Repeat int `json:"repeat"` // counted from 1
}

// CheckFolder refuses a path that cannot be a grid's folder, or that is not yet one though it must be. It also
// refuses another command's folder, since a folder has only one term at a time.
func CheckFolder(dir string, begun bool) error {
	has := func(name ...string) bool {
		_, err := os.Stat(filepath.Join(append([]string{dir}, name...)...))
		return err == nil
	}
	info, err := os.Stat(dir)
	switch {
	case dir == "" || (err == nil && !info.IsDir()):
		return fault.Inputf("--dir %q must name a folder", dir)
	case has("logs", "settings.json"):
		return fault.Inputf("%s holds a training run; give the grid a --dir of its own", dir)
	case has("cells") || has(".locks", "grid"):
	case begun:
		return fault.Inputf("no grid has run in %s; name its folder with --dir", dir)
	case has("report.json") || has("report.csv") || has("report.png"):
		return fault.Inputf("%s has a report that no grid wrote; move it away, or choose another --dir", dir)
	}
	return nil
}

// Backlog lists the repeats that are not done. Every cell's first comes before any second, so that a grid that is cut
// short is whole, and a drift in the machine's speed falls on all cells alike.
func (s *Spec) Backlog(dir string) (*Backlog, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	p := &Backlog{Dir: dir, SpecDir: s.Dir, Recipe: s.Recipe, Metrics: s.Metrics, Cells: s.Cells, Policy: s.Policy}
	for repeat := 1; repeat <= s.Repeats; repeat++ {
		for i, cell := range s.Cells {
			r, err := lookUp(dir, cell, repeat)
			if err != nil {
				return nil, err
			}
			if r == nil || r.Failure != "" {
				p.Units = append(p.Units, Unit{i, repeat})
			}
		}
	}
	return p, nil
}

// Label names a unit, as in "jobs=3 threads=2, repeat 1".
func (p *Backlog) Label(unit int) string {
	return fmt.Sprintf("%s, repeat %d", p.Cells[p.Units[unit].Cell].Label(), p.Units[unit].Repeat)
}

// Record returns a unit's success, or else its last failure, or else nil.
func (p *Backlog) Record(unit int) (*Record, error) {
	return lookUp(p.Dir, p.Cells[p.Units[unit].Cell], p.Units[unit].Repeat)
}

// recipe fills a unit's placeholders, for a working folder.
func (p *Backlog) recipe(unit int, work string) Recipe {
	values := p.Cells[p.Units[unit].Cell].placeholders()
	values["repeat"] = strconv.Itoa(p.Units[unit].Repeat)
	values["dir"] = work
	values["grid"] = p.Dir
	values["spec"] = p.SpecDir
	return p.Recipe.filled(values)
}

// CommandLines shows a unit's steps.
func (p *Backlog) CommandLines(unit int) (lines []string) {
	recipe := p.recipe(unit, ".")
	for _, step := range recipe.steps() {
		lines = append(lines, commandLine(recipe.Env, step))
	}
	return lines
}

// Hold keeps other commands out of a grid's folder while it calls do, and shuts out the workers of an earlier one.
func (s *Spec) Hold(dir string, do func(*Backlog, fence.Term) error) error {
	if _, err := s.Backlog(dir); err != nil { // before anything is written or shut out
		return err
	}
	if err := atomicfile.MakeDir(filepath.Join(dir, ".locks")); err != nil {
		return fmt.Errorf("cannot write the grid's folder %s: %w", dir, err)
	}
	lock := atomicfile.NewLock(filepath.Join(dir, ".locks", "grid"))
	if locked, err := lock.TryLock(); err != nil {
		return fmt.Errorf("cannot lock %s: %w", dir, err)
	} else if !locked {
		return fmt.Errorf("the grid in %s is in use by another process; wait for it, or stop it", dir)
	}
	defer func() { _ = lock.Unlock() }() // the system releases it in any case
	term, err := fence.Begin(dir)
	if err != nil {
		return err
	}
	plan, err := s.Backlog(dir)
	if err != nil {
		return err
	}
	return do(plan, term)
}

// Run does every unit in this process, several at a time. It calls tried, never twice at once, after each try.
func (p *Backlog) Run(ctx context.Context, term fence.Term, atOnce int, tried func(unit int, r *Record)) error {
	var reporting sync.Mutex
	return parallel.Each(ctx, atOnce, len(p.Units), func(ctx context.Context, _, unit int) error {
		attempt, err := term.Claim(unit, 1)
		if err != nil {
			return err
		}
		defer attempt.Close()
		return p.Do(ctx, unit, attempt, func(r *Record) {
			reporting.Lock()
			defer reporting.Unlock()
			tried(unit, r)
		})
	})
}
