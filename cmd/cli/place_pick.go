package cli

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/pictures"
	"github.com/ppotrain/ppotrain/gen/importer"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/place"
)

// picked is the choice of --pick, which stands whatever the limits say.
func (o *placeOptions) picked(r *place.Result) (choice, error) {
	all := r.Numbered()
	if o.pick > len(all) {
		return choice{}, fault.Inputf("--pick is %d, but the search found %s", o.pick, count(len(all), "schedule"))
	}
	return choice{Schedule: all[o.pick-1], limited: true}, nil
}

// plan returns nil unless the choice has an answer.
func (c choice) plan() *place.Plan {
	if c.answer == nil {
		return nil
	}
	return c.answer.plan
}

// completePage lets a page judge, save and export each of its schedules.
func (o *placeOptions) completePage(ctx context.Context, page *pictures.Page, c choice) {
	page.Judge = func(s place.Schedule, plan *place.Plan) (pictures.Verdict, error) {
		return o.verdict(ctx, page.Result, s, plan)
	}
	page.Command = o.exportCommand
	if page.Workflow == nil && page.Shop == nil {
		page.Command = func(int) string { return "" }
	}
	if page.Workflow != nil && !page.Workflow.Workflow().IsShop() {
		page.Rules = &o.rules
	}
	if c.missed != nil {
		text := strings.ReplaceAll(c.missed.Error(), "\n", "; ")
		page.Missed = strings.ToUpper(text[:1]) + text[1:] + "."
	}
}

// verdict says whether a schedule meets the limits and the confidence. Its plan may be nil.
func (o *placeOptions) verdict(ctx context.Context, r *place.Result, s place.Schedule, plan *place.Plan) (v pictures.Verdict, err error) {
	if !r.Goal.Limited() {
		return v, nil
	}
	var sentences []string
	for i, name := range r.Objectives.Names() {
		limit := r.Goal.Limits.At(i)
		if limit > 0 && !reaches(s.At(i), limit) {
			what := cmp.Or(map[string]string{"time": "deadline", "cost": "budget"}[name], "limit on "+name)
			sentences = append(sentences, fmt.Sprintf("It misses the %s with %s, %s.", what, roundedUp(s.At(i)), excess(s.At(i), limit)))
		}
	}
	v.Misses = sentences != nil
	spread, err := o.spreadOf(ctx, r, s, plan)
	if spread != nil && spread.OnTime != nil {
		text := fmt.Sprintf("It is on time in %s of %s", onTime(*spread.OnTime), count(spread.Replays, "replay"))
		switch wanted := o.rules.Confidence; {
		case *spread.OnTime < wanted && (r.Safest == nil || !r.Safest.Met || s.Objectives != r.Safest.Objectives):
			v.Misses = true
			text += ", which misses the confidence of " + percent(wanted)
		case s.Point != nil && s.Point.Late:
			v.Misses = true
			text += ", which is too near to the confidence of " + percent(wanted) + " to rely on"
		}
		sentences = append(sentences, text+".")
	}
	if !v.Misses {
		sentences = slices.Insert(sentences, 0, "It meets the limits.")
	}
	v.Text = strings.Join(sentences, " ")
	return v, err
}

// spreadOf returns nil if every run of a schedule is the same.
func (o *placeOptions) spreadOf(ctx context.Context, r *place.Result, s place.Schedule, plan *place.Plan) (*place.Spread, error) {
	const fewReplays = 200 // a page has many schedules
	switch {
	case s.Point != nil && !o.rules.Certain():
		return s.Point.Spread, nil
	case s.Point != nil || plan == nil || o.Noise == 0 || o.Deadline == 0:
		return nil, nil
	}
	trial := place.Trial{Noise: o.Noise, Deadline: o.Deadline, Seed: o.Seed, Threads: o.Threads}
	if r.Safest == nil || s.Objectives != r.Safest.Objectives {
		trial.Replays = fewReplays
	}
	return plan.Spread(ctx, trial)
}

// repeatable returns the words of the command, without its file and the flags that say what to show.
func repeatable(c *cli.Context) (words []string) {
	shown := []string{"html", "plot", "pick", "export", "json", "details", "rows", "config", "help"}
	for _, f := range c.Command.Flags {
		name := f.Names()[0]
		if !c.IsSet(name) || slices.Contains(shown, name) {
			continue
		}
		switch f.(type) {
		case *cli.BoolFlag:
			words = append(words, "--"+name+map[bool]string{false: "=false"}[c.Bool(name)])
		case *cli.StringSliceFlag:
			for _, value := range c.StringSlice(name) {
				words = append(words, "--"+name, shellWord(value))
			}
		default:
			words = append(words, "--"+name, shellWord(c.String(name)))
		}
	}
	return words
}

// exportCommand returns the command that exports the schedule with a number, or the chosen one for zero. It is empty if
// the search would not find the same again.
func (o *placeOptions) exportCommand(number int) string {
	if o.job == nil && o.Search.Seconds > 0 || o.interrupted && number > 0 {
		return ""
	}
	file := o.file
	if strings.HasPrefix(file, "-") {
		file = "./" + file
	}
	words := slices.Concat([]string{"ppotrain", "place", shellWord(file)}, o.words)
	if number > 0 {
		words = append(words, "--pick", strconv.Itoa(number))
	}
	kinds := strings.Join(o.exports, ",")
	if o.job != nil {
		kinds = cmp.Or(kinds, o.job.Engine, importer.Nextflow)
	}
	return strings.Join(append(words, "--export", cmp.Or(kinds, "csv")), " ")
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// shellWord quotes a word for a POSIX shell, unless it needs no quotes.
func shellWord(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
