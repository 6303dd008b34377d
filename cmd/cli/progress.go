package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/kernel"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/ppo/sweep"
)

// progress shows a run on stderr: as bars on a terminal, and as a line for each validation elsewhere.
type progress struct {
	dir         string
	out         io.Writer
	task        sweep.Task
	done, total int // this command's updates
	start       time.Time

	bars          *mpb.Progress // nil without a terminal
	weight, whole *mpb.Bar
	barWidth      int
}

func newProgress(dir string) *progress { return &progress{dir: dir, out: os.Stderr} }

func (p *progress) hooks() sweep.Hooks {
	return sweep.Hooks{
		Planned: p.planned, Started: p.started, Updated: p.updated, Validated: p.validated,
		Noted: func(note string) { fmt.Fprintln(p.out, note) },
	}
}

func (p *progress) planned(plan []sweep.Task) {
	for _, task := range plan {
		p.total += max(task.Updates-task.Done, 0)
	}
	if p.start = time.Now(); p.total == 0 {
		return
	}
	what := count(len(plan), "weight")
	if plan[len(plan)-1].Code == envs.FrontWeight.Code() {
		what = strings.TrimPrefix(count(len(plan)-1, "weight")+" and the front policy", "0 weights and ")
	}
	notef("training %s in %s: %s, %s kernels", what, p.dir, count(p.total, "update"), kernel.Path())
	columns, _, err := term.GetSize(int(os.Stderr.Fd()))
	if err != nil || os.Getenv("TERM") == "dumb" {
		return
	}
	// A line that wraps cannot be redrawn, so the bars get only what their text leaves.
	const textWidth, shortest, longest = 44, 5, 40
	if p.barWidth = min(columns-textWidth, longest); p.barWidth < shortest {
		return
	}
	p.bars = mpb.New(mpb.WithOutput(os.Stderr))
	p.out = p.bars
	if len(plan) > 1 {
		p.whole = p.addBar("all", p.total, mpb.BarPriority(len(plan)+1))
	}
}

func (p *progress) addBar(name string, updates int, options ...mpb.BarOption) *mpb.Bar {
	left := decor.Meta(decor.AverageETA(decor.ET_STYLE_GO), func(eta string) string { return eta + " left" })
	return p.bars.AddBar(int64(updates), append(options, mpb.BarWidth(p.barWidth),
		mpb.PrependDecorators(decor.Name(name, decor.WCSyncSpaceR), decor.CountersNoUnit("%d/%d", decor.WCSyncWidth)),
		mpb.AppendDecorators(decor.OnAbort(decor.OnComplete(left, "done"), "stopped")))...)
}

func (p *progress) started(task sweep.Task) {
	p.task = task
	if task.Done >= task.Updates {
		return
	}
	if task.Done > 0 {
		fmt.Fprintf(p.out, "%s: continuing after update %d\n", logs.Title(task.Code), task.Done)
	}
	if p.bars != nil {
		p.weight = p.addBar(logs.Title(task.Code), task.Updates-task.Done)
	}
}

func (p *progress) updated(string, logs.Update) {
	p.done++
	for _, bar := range []*mpb.Bar{p.weight, p.whole} {
		if bar != nil {
			bar.Increment()
		}
	}
}

func (p *progress) validated(code string, v logs.Validation) {
	if p.bars != nil {
		return
	}
	line := fmt.Sprintf("weight %s: update %d/%d: time %s, cost %s, objective %s",
		code, v.Update, p.task.Updates, figure(v.Time), figure(v.Cost), figure(v.Objective))
	if code == envs.FrontWeight.Code() {
		line = fmt.Sprintf("%s: update %d/%d: hypervolume %s of the rule's", logs.Title(code), v.Update, p.task.Updates,
			decimals(-v.Objective, 4))
	}
	if v.BestUpdate == v.Update {
		line += " (best)"
	}
	if p.done > 0 && p.done < p.total {
		left := time.Since(p.start) / time.Duration(p.done) * time.Duration(p.total-p.done)
		line += fmt.Sprintf("; about %s left", left.Round(time.Second))
	}
	fmt.Fprintln(p.out, line)
}

func (p *progress) close() {
	if p.bars == nil {
		return
	}
	fmt.Fprint(os.Stderr, "\r\x1b[K") // erase the ^C that the terminal may have echoed
	for _, bar := range []*mpb.Bar{p.weight, p.whole} {
		if bar != nil {
			bar.Abort(false) // no effect on a bar that is complete
		}
	}
	p.bars.Wait()
}
