package grid

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/ppotrain/ppotrain/internal/atomicfile"
	"github.com/ppotrain/ppotrain/internal/fence"
	"github.com/ppotrain/ppotrain/internal/process"
)

// lastCleanup is the most time that each clean-up step gets after an interrupt.
const lastCleanup = 30 * time.Second

// Do runs a unit, with its retries, unless it is done. A command's failure is recorded, and is no error.
func (p *Backlog) Do(ctx context.Context, unit int, attempt *fence.Attempt, tried func(*Record)) error {
	if r, err := p.Record(unit); err != nil || (r != nil && r.Failure == "") {
		return err
	}
	for n := range p.Retries + 1 {
		r, err := p.try(ctx, unit, filepath.Join(attempt.Work, strconv.Itoa(n)))
		if err != nil {
			return err
		}
		folder := doneFolder(p.Dir, p.Cells[p.Units[unit].Cell], r.Repeat)
		if r.Failure != "" {
			_, folder = failedFolders(folder)
		}
		if err := attempt.Publish(r.dir, folder); err != nil {
			return err
		}
		r.dir = folder
		tried(r)
		if r.Failure == "" {
			break
		}
	}
	return nil
}

// try fills a new folder with a log and a record.
func (p *Backlog) try(ctx context.Context, unit int, dir string) (*Record, error) {
	t := &trial{plan: p, dir: dir, work: filepath.Join(dir, workFolder)}
	t.recipe = p.recipe(unit, t.work)
	for _, step := range t.recipe.steps() {
		if err := t.command(step).Permitted(); err != nil {
			return nil, err
		}
	}
	host, _ := os.Hostname()
	r := &Record{
		Version: formatVersion, Cell: p.Cells[p.Units[unit].Cell].placeholders(), Repeat: p.Units[unit].Repeat,
		Started: time.Now().Truncate(time.Second), Host: host, Command: t.recipe.Command, dir: dir,
	}
	if err := t.open(); err != nil {
		return nil, errors.Join(err, t.close())
	}
	fmt.Fprintf(t.log, "# date: %s\n# command: %s\n# cell: %s\n# host: %s\n",
		r.Started.Format(time.RFC3339), commandLine(t.recipe.Env, t.recipe.Command), p.Label(unit), host)
	t.run(ctx, r)
	fmt.Fprintf(t.log, "# result: %s\n", cmp.Or(r.Failure, "done"))
	if err := t.close(); err != nil {
		return nil, err
	}
	if r.Failure != "" && ctx.Err() != nil { // an interrupt is no failure of the command
		return nil, ctx.Err()
	}
	_ = os.Remove(t.work) // it stays if the command left anything there
	return r, atomicfile.WriteJSON(filepath.Join(dir, recordFile), r)
}

// trial is a try in progress.
type trial struct {
	plan                *Backlog
	recipe              Recipe
	dir, work           string
	log, stdout, stderr *output
}

func (t *trial) open() error {
	if err := os.MkdirAll(t.work, 0o777); err != nil {
		return err
	}
	var errs [3]error
	t.log, errs[0] = newOutput(filepath.Join(t.dir, logFile))
	t.stdout, errs[1] = newOutput(filepath.Join(t.dir, stdoutFile))
	t.stderr, errs[2] = newOutput(filepath.Join(t.dir, stderrFile))
	return errors.Join(errs[:]...)
}

func (t *trial) close() error { return errors.Join(t.log.close(), t.stdout.close(), t.stderr.close()) }

func (t *trial) run(ctx context.Context, r *Record) {
	for _, step := range t.recipe.Setup {
		if r.Failure == "" {
			r.Failure = t.step(ctx, "set-up", step, t.command(step))
		}
	}
	if r.Failure == "" {
		c := t.command(t.recipe.Command)
		c.Stdout = io.MultiWriter(t.log, t.stdout)
		c.Stderr = io.MultiWriter(t.log, t.stderr)
		start := time.Now()
		r.Failure = t.step(ctx, "command", t.recipe.Command, c)
		if r.Failure == "" {
			t.measure(r, time.Since(start))
		}
	}
	for _, step := range t.recipe.Cleanup {
		c := t.command(step)
		if ctx.Err() != nil {
			c.Limit = min(c.Limit, lastCleanup)
		}
		r.Warning = cmp.Or(r.Warning, t.step(context.WithoutCancel(ctx), "clean-up", step, c))
	}
}

func (t *trial) measure(r *Record, wall time.Duration) {
	values := map[string]float64{wallMetric: wall.Seconds()}
	for _, m := range t.plan.Metrics {
		if _, known := values[m.source()]; !known {
			v, err := m.measure(t.dir)
			if err != nil {
				r.Failure = err.Error()
				return
			}
			values[m.source()] = v
		}
	}
	r.Metrics = values
}

// command takes ppotrain to be this very program, and a relative path to be from the grid file's folder.
func (t *trial) command(step []string) process.Invocation {
	c := process.Invocation{Dir: t.work, Limit: t.plan.Limit, Program: step[0], Args: step[1:], Env: t.recipe.Env}
	c.Stdout, c.Stderr = t.log, t.log
	switch {
	case c.Program == "ppotrain":
		c.Program = ""
	case c.Program == "" || (strings.ContainsAny(c.Program, `/\`) && !filepath.IsAbs(c.Program)):
		c.Program = filepath.Join(t.plan.SpecDir, c.Program)
	}
	return c
}

// step returns why a step failed, or "".
func (t *trial) step(ctx context.Context, role string, step []string, c process.Invocation) string {
	fmt.Fprintf(t.log, "# running the %s: %s\n", role, commandLine(nil, step))
	outcome, err := c.Run(ctx)
	t.log.endLine()
	if err != nil {
		outcome.Ending = err.Error()
	}
	if outcome.Ending == "" {
		return ""
	}
	return role + ": " + outcome.Ending
}
