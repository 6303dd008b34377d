package cli

import (
	"fmt"
	"io"
	"math"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/kernel"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/ppo/sweep"
)

// progress shows runs on stderr: as bars on a terminal, and as a line for each validation elsewhere.
type progress struct {
	mutex       sync.Mutex
	out         io.Writer
	done, total int // the runs' updates
	start       time.Time

	bars     *mpb.Progress // nil without a terminal
	whole    *mpb.Bar
	added    []*mpb.Bar
	barWidth int
}

func newProgress() *progress { return &progress{out: os.Stderr, start: time.Now()} }

// runProgress is one run's part.
type runProgress struct {
	*progress
	dir        string
	objectives envs.ObjectiveList
	prefix     string // tells the run from those beside it
	// By code:
	updates map[string]int
	weights map[string]*mpb.Bar
}

func (p *progress) hooks(dir, prefix string, objectives envs.ObjectiveList) sweep.Hooks {
	r := &runProgress{
		progress: p, dir: dir, prefix: prefix, objectives: objectives, updates: map[string]int{}, weights: map[string]*mpb.Bar{},
	}
	return sweep.Hooks{Planned: r.planned, Started: r.started, Updated: r.updated, Validated: r.validated, Noted: r.noted}
}

func (p *runProgress) noted(note string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	fmt.Fprintln(p.out, p.prefix+note)
}

func (p *runProgress) planned(plan []sweep.Task) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	updates := 0
	for _, task := range plan {
		updates += max(task.Updates-task.Done, 0)
	}
	if updates == 0 {
		return
	}
	what := count(len(plan), "weight")
	if plan[len(plan)-1].Code == envs.Front.Code() {
		what = strings.TrimPrefix(count(len(plan)-1, "weight")+" and the front policy", "0 weights and ")
	}
	fmt.Fprintf(p.out, "training %s in %s: %s, %s kernels\n", what, p.dir, count(updates, "update"), kernel.Path())
	if p.total == 0 {
		p.start = time.Now()
		p.openBars(len(p.prefix))
	}
	p.total += updates
	if p.bars == nil || (len(plan) == 1 && p.prefix == "") {
		return
	}
	if p.whole == nil {
		const last = 1 << 30
		p.whole = p.addBar("all", 0, mpb.BarPriority(last)) // with no total yet, since other runs may add to it
	}
	p.whole.SetTotal(int64(p.total), false)
}

func (p *progress) openBars(prefixWidth int) {
	columns, _, err := term.GetSize(int(os.Stderr.Fd()))
	if err != nil || os.Getenv("TERM") == "dumb" {
		return
	}
	// A line that wraps cannot be redrawn, so the bars get only what their text leaves.
	const textWidth, shortest, longest = 44, 5, 40
	p.barWidth = min(columns-textWidth-prefixWidth, longest)
	if p.barWidth >= shortest {
		p.bars = mpb.New(mpb.WithOutput(os.Stderr))
		p.out = p.bars
	}
}

func (p *progress) addBar(name string, updates int, options ...mpb.BarOption) *mpb.Bar {
	left := decor.Meta(decor.AverageETA(decor.ET_STYLE_GO), func(eta string) string { return eta + " left" })
	bar := p.bars.AddBar(int64(updates), append(options, mpb.BarWidth(p.barWidth),
		mpb.PrependDecorators(decor.Name(name, decor.WCSyncSpaceR), decor.CountersNoUnit("%d/%d", decor.WCSyncWidth)),
		mpb.AppendDecorators(decor.OnAbort(decor.OnComplete(left, "done"), "stopped")))...)
	p.added = append(p.added, bar)
	return bar
}

func (p *runProgress) started(task sweep.Task) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.updates[task.Code] = task.Updates
	if task.Done >= task.Updates {
		return
	}
	name := p.prefix + logs.Title(p.objectives.Label(task.Code))
	if task.Done > 0 {
		fmt.Fprintf(p.out, "%s: continuing after update %d\n", name, task.Done)
	}
	if p.bars != nil {
		// The finished bars of several runs would not fit the screen.
		remove := mpb.BarOptional(mpb.BarRemoveOnComplete(), p.prefix != "")
		p.weights[task.Code] = p.addBar(name, task.Updates-task.Done, remove)
	}
}

func (p *runProgress) updated(code string, _ logs.Update) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.done++
	for _, bar := range []*mpb.Bar{p.weights[code], p.whole} {
		if bar != nil {
			bar.Increment()
		}
	}
}

func (p *runProgress) validated(code string, v logs.Validation) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.bars != nil {
		return
	}
	line := fmt.Sprintf("weight %s: update %d/%d: %s, objective %s",
		p.objectives.Label(code), v.Update, p.updates[code], p.objectives.Format(v.Objectives, figure), figure(v.Objective))
	if code == envs.Front.Code() {
		line = fmt.Sprintf("%s: update %d/%d: hypervolume %s of the rule's", logs.Title(code), v.Update, p.updates[code],
			decimals(math.Abs(v.Objective), 4))
	}
	if v.BestUpdate == v.Update {
		line += " (best)"
	}
	if p.done > 0 && p.done < p.total {
		left := time.Since(p.start) / time.Duration(p.done) * time.Duration(p.total-p.done)
		line += fmt.Sprintf("; about %s left", left.Round(time.Second))
	}
	fmt.Fprintln(p.out, p.prefix+line)
}

// close follows the end of every run.
func (p *progress) close() {
	if p.bars == nil {
		return
	}
	fmt.Fprint(os.Stderr, "\r\x1b[K") // erase the ^C that the terminal may have echoed
	if p.whole != nil {
		p.whole.SetTotal(int64(p.total), p.done == p.total)
	}
	for _, bar := range p.added {
		bar.Abort(false) // no effect on a bar that is complete
	}
	p.bars.Wait()
}
