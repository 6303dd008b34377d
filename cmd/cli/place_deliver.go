package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/pictures"
	"github.com/ppotrain/ppotrain/internal/atomicfile"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/place"
)

// deliver writes, draws and prints a result. Printing is last, since a reader that closes its pipe ends the program.
func (o *placeOptions) deliver(c *cli.Context, result *place.Result, filesWritten func()) error {
	d, err := o.store(c.Context, result)
	if err != nil {
		return err
	}
	filesWritten()
	if o.interrupted {
		notef("stopped early; these are the best schedules so far")
	}
	if c.Bool("json") {
		err = d.saved.WriteJSON(os.Stdout)
	} else {
		err = o.print(os.Stdout, result, d.choice)
	}
	if d.unwritten == nil {
		notef("wrote %s to %s", count(len(d.saved.Front), "schedule"), o.out)
	}
	for _, note := range d.notes {
		noteLine(note)
	}
	if d.missed != nil && o.interrupted { // the exit status is the interrupt's
		notef("%v", d.missed)
		d.missed = nil
	}
	return errors.Join(err, d.unwritten, d.undrawn, d.missed)
}

// delivery is a choice, and how its files fared.
type delivery struct {
	choice
	saved              place.Saved
	notes              []string
	unwritten, undrawn error // of --out, and of the other files
}

// store chooses a schedule and writes all the files, even after an interrupt.
func (o *placeOptions) store(ctx context.Context, result *place.Result) (d delivery, err error) {
	ctx = context.WithoutCancel(ctx)
	if result.Workflow != nil && result.Fleet == nil {
		o.bounds = result.Workflow.Bounds()
		o.setRules(result.Workflow.Rules())
	}
	if result.Workflow != nil && (!result.Workflow.Workflow().IsShop() || result.Workflow.Rules().Overhead > 0) {
		d.saved.Rules = &o.rules
	}
	d.choice, err = o.choose(ctx, result)
	if err != nil {
		return d, err
	}
	d.saved.Front = result.Front
	if d.limited && d.missed == nil {
		d.saved.Front = place.Front{d.Schedule}
		d.saved.Answer = d.ofShop
		if d.answer != nil {
			d.saved.Answer = &d.answer.Answer
		}
	}
	if result.Shop != nil {
		d.saved.Start = place.NewClock(result.Shop).Start()
	}
	if result.Fleet != nil && !d.limited {
		d.saved.Answer = &d.answer.Answer
		d.saved.Answer.Chosen = slices.Index(result.Fleet.Front, d.Point)
	}
	d.unwritten = atomicfile.Write(o.out, d.saved.WriteJSON)
	d.notes, d.undrawn = o.writeExtras(ctx, result, d.choice)
	if d.unwritten == nil {
		d.notes = append(d.notes, o.removeStale(d.missed == nil)...)
	}
	return d, nil
}

// writeExtras writes the picture, the page and the exports that are wanted, and returns what to tell of them.
func (o *placeOptions) writeExtras(ctx context.Context, result *place.Result, choice choice) (notes []string, err error) {
	picture := &pictures.Schedules{
		Title: filepath.Base(o.file), Result: result, Shown: choice.Schedule, Bounds: o.bounds,
		Limits: result.Goal.Prices(result.Scale).Limits,
	}
	if result.Front[0].Tasks == nil && (o.html != "" || o.plot.wanted) {
		return nil, fault.Inputf("--plot and --html draw a timeline, and this environment gives none")
	}
	var unexported, unwritten error
	switch {
	case len(o.exports) == 0:
	case choice.missed != nil:
		notes = []string{"nothing was exported, since no schedule meets the limits"}
	case result.Shop != nil:
		notes, unexported = o.exportShop(result, choice.Schedule)
	default:
		notes, unexported = o.export(choice.answer.plan)
	}
	if o.pick > 0 {
		v, _ := o.verdict(ctx, result, choice.Schedule, choice.plan()) // the answer has had the same trial
		if v.Misses {
			notes = append(notes, "warning: --pick has overruled the limits. "+v.Text)
		}
	}
	if o.html != "" {
		page := pictures.Page{Schedules: picture, Describe: func(s place.Schedule, plan *place.Plan) ([]pictures.Block, error) {
			return o.describe(ctx, result, choice, s, plan)
		}}
		o.completePage(ctx, &page, choice)
		unwritten = page.Write(o.html)
		if unwritten == nil {
			notes = append(notes, "wrote the page "+o.html)
		}
	}
	return notes, errors.Join(unexported, unwritten, o.plot.draw(picture.Write))
}

// The rows of the answer's tables that the terminal and the page show, unless --rows is 0.
const terminalRows, pageRows = 100, 200

// shortened cuts the middle out of long tables. Their last row may be a total.
func (o *placeOptions) shortened(blocks []pictures.Block, most int) []pictures.Block {
	for i, b := range blocks {
		if left := len(b.Rows) - most - 1; left > 1 && o.rows != 0 {
			gap := make([]string, len(b.Rows[0]))
			gap[0] = fmt.Sprintf("%d more", left)
			gap[len(gap)-1] = "(--rows 0 lists all)"
			blocks[i].Rows = slices.Concat(b.Rows[:most], [][]string{gap, b.Rows[len(b.Rows)-1]})
		}
	}
	return blocks
}
