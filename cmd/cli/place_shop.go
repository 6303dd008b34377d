package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/envs/shop"
	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/gen/importer"
	"github.com/ppotrain/ppotrain/internal/atomicfile"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/output"
	"github.com/ppotrain/ppotrain/internal/quantity"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/place"
)

// shopOptions are what place takes for a shop alone.
type shopOptions struct {
	importer.ShopOptions
	// timeLimits holds, by objective, the limits that have a unit or are dates. Only a shop can tell what they mean.
	timeLimits map[string]string
}

func (o *shopOptions) Flags(flags *flag.FlagSet) {
	const sibling = " (default: %s.csv beside operations.csv)"
	flags.StringVar(&o.Jobs, "jobs", "", "`FILE` of a shop's jobs, with their releases and due dates"+fmt.Sprintf(sibling, "jobs"))
	flags.StringVar(&o.Machines, "machines", "", "`FILE` of a shop's machines, with their power"+fmt.Sprintf(sibling, "machines"))
	flags.StringVar(&o.Setups, "setups", "", "`FILE` of a shop's set-ups"+fmt.Sprintf(sibling, "setups"))
	flags.StringVar(&o.Start, "start", "", "`DATE` at which a shop's plan begins, as in \"2027-03-15 06:00\" (default: the first release)")
	flags.StringVar(&o.TimeUnit, "time-unit", "", "`UNIT` of a shop's times that have none: s, min, h or d")
}

func (o *shopOptions) keepLimit(objective, text string) {
	if o.timeLimits == nil {
		o.timeLimits = map[string]string{}
	}
	o.timeLimits[objective] = text
}

// isDate also takes one that is ambiguous, which gets its own message later.
func isDate(text string) bool {
	_, err := quantity.ParseDate(text, quantity.UnknownOrder)
	return !errors.Is(err, quantity.ErrNoDate)
}

func isTimeOrDate(text string) bool {
	_, notNumber := quantity.Float(text)
	_, notTime := quantity.Seconds(text)
	return notNumber != nil && notTime == nil || isDate(text)
}

// deadlineFlag is --deadline, which for a shop may be a date.
type deadlineFlag struct {
	*setting.Seconds
	shop *shopOptions
}

func (d deadlineFlag) String() string {
	if d.Seconds == nil {
		return ""
	}
	return d.Seconds.String()
}

func (d deadlineFlag) Set(text string) error {
	if isDate(text) {
		d.shop.keepLimit("makespan", text)
		return nil
	}
	return d.Seconds.Set(text)
}

// checkUnused returns an error if the file has turned out to be no shop.
func (o *shopOptions) checkUnused(file string) error {
	if len(o.timeLimits) > 0 {
		name := slices.Min(slices.Collect(maps.Keys(o.timeLimits)))
		return fault.Inputf("the limit %.40q on %.40s must be a plain number, since %s is no shop", o.timeLimits[name], name, file)
	}
	if o.ShopOptions != (importer.ShopOptions{}) {
		return fault.Inputf("--jobs, --machines, --setups, --start and --time-unit apply only to a shop's tables, which %s is not", file)
	}
	return nil
}

// loadShop reads a file that must be a shop, or a dataset of shops.
func (o *placeOptions) loadShop(c *cli.Context) error {
	if o.platform != "" || o.dag != "" {
		return fault.Inputf("a shop brings its own machines and routes, so it takes neither --platform nor --dag")
	}
	if !o.holdsArchive() {
		if c.IsSet("instance") {
			return fault.Inputf("--instance applies only to an npz dataset")
		}
		input, err := importer.ReadShop(o.file, o.shop.ShopOptions)
		if err != nil {
			return fault.Input(err)
		}
		tellOf(input)
		return o.takeShop(input.Shop)
	}
	if err := o.shop.checkUnused(o.file); err != nil {
		return err
	}
	all, err := gen.ReadShops(o.file)
	if err != nil {
		return fault.Input(err)
	}
	if o.instance < 0 || o.instance >= len(all) {
		return fault.Inputf("--instance is %d, but %s has the instances 0 to %d", o.instance, o.file, len(all)-1)
	}
	return o.takeShop(all[o.instance])
}

func (o *placeOptions) takeShop(data *gen.Shop) error {
	if slices.ContainsFunc(o.exports, func(kind string) bool { return kind != "csv" }) {
		return fault.Inputf("%s is a shop, whose only export is csv", o.file)
	}
	if err := o.settleShopLimits(data); err != nil {
		return fault.Inputf("%s: %w", o.file, err)
	}
	o.shopData = data
	file := o.file
	o.loaded = func(ctx context.Context, options place.Options) (*place.Result, error) {
		result, err := place.Shop(ctx, data, options)
		if result == nil && fault.IsInput(err) {
			return nil, fault.Inputf("%s: %w", file, err)
		}
		if result != nil && options.Rules[place.ObjectivesRule] == "" && !data.IsClassic() {
			o.noteOnce(objectivesNote(result, options.Dir != ""))
		}
		return result, err
	}
	return nil
}

func objectivesNote(r *place.Result, ofRun bool) string {
	source := "which the file has data for"
	if ofRun {
		source = "as in the run or the file"
	}
	return fmt.Sprintf("the objectives are %s, %s; choose others with --objectives", strings.Join(r.Objectives.Names(), ", "), source)
}

// settleShopLimits turns the limits that have units or are dates into a shop's own numbers.
func (o *placeOptions) settleShopLimits(data *gen.Shop) error {
	objectives := shop.Objectives(data)
	inSeconds := func(name string) bool {
		index := objectives.Index(name)
		return index >= 0 && objectives[index].Unit == "s"
	}
	o.Limits = maps.Clone(o.Limits) // each of several files has its own
	for _, name := range slices.Sorted(maps.Keys(o.Limits)) {
		if o.Limits[name] > 0 && inSeconds(name) {
			o.noteOnce(fmt.Sprintf("the limit on %s has no unit, and so is %s", name, hoursAndMinutes(o.Limits[name])))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(o.shop.timeLimits)) {
		text := o.shop.timeLimits[name]
		if _, repeated := o.Limits[name]; repeated {
			return fmt.Errorf("%s is given two limits", name)
		}
		if objectives.Index(name) >= 0 && !inSeconds(name) {
			return fmt.Errorf("the limit %.40q must be a plain number, since the shop's %s is not in a known unit of time; "+
				"see --time-unit", text, name)
		}
		seconds, err := secondsOfLimit(data, name, text)
		if err != nil {
			return fmt.Errorf("the limit %.40q on %.40s %w", text, name, err)
		}
		o.Limits[name] = seconds
	}
	return nil
}

// secondsOfLimit reads a date as a due date is read: a day lasts until its end, and with no zone it is in the shop's.
func secondsOfLimit(data *gen.Shop, objective, text string) (float64, error) {
	seconds, err := quantity.Seconds(text)
	if err == nil {
		return seconds, nil
	}
	date, err := quantity.ParseDate(text, quantity.UnknownOrder)
	switch {
	case err != nil:
		return 0, err
	case objective != "makespan":
		return 0, errors.New("is a date; give a length of time, such as 1h30m")
	case data.Origin.IsZero():
		return 0, errors.New("is a date, but the shop has none; give --start")
	case date.Zoned && data.Origin.Location() == time.UTC:
		return 0, errors.New("has a time zone, but the shop's dates have none")
	}
	if date.DayOnly {
		date.Time = date.Time.AddDate(0, 0, 1)
	}
	seconds = date.Time.Sub(data.Origin).Seconds()
	if !date.Zoned {
		_, offset := data.Origin.Zone()
		seconds -= float64(offset)
	}
	if seconds < 0 {
		return 0, fmt.Errorf("is before the plan begins, at %s", place.NewClock(data).Date(0))
	}
	return seconds, nil
}

// answerForShop adds what bounds and replays say to the choice of a shop that has them.
func (o *placeOptions) answerForShop(ctx context.Context, r *place.Result, c choice) (choice, error) {
	if r.Workflow == nil {
		return c, nil
	}
	limit := r.Goal.Limits.Time
	if c.missed != nil && math.IsInf(o.bounds.CostWithin(limit), 1) {
		c.missed = errors.Join(c.missed, errors.New("the lower bounds prove that no schedule can"))
	}
	plan, err := place.NewPlan(r.Workflow, c.Schedule)
	if err != nil {
		return c, err
	}
	c.ofShop = &place.Answer{
		Billing: plan.Rules.Billing.String(), CostKind: plan.Rules.Cost.String(), Overhead: plan.Rules.Overhead, Deadline: limit,
		Proven: reaches(c.Time, o.bounds.Time), Rentals: plan.Rentals(), Routes: plan.Routes(), CriticalPath: plan.CriticalPath(),
	}
	c.ofShop.Bound.Time = min(o.bounds.Time, c.Time)
	if o.Noise > 0 {
		c.ofShop.Spread, err = plan.Spread(ctx, place.Trial{Noise: o.Noise, Deadline: limit, Seed: o.Seed, Threads: o.Threads})
	}
	return c, err
}

// shopFiles returns those of --export csv. A shop that has only durations is also a workflow, and gets its files too.
func (o *placeOptions) shopFiles() []output.File {
	return []output.File{shopJobsFile.At(besidePath(o.out, ".jobs.csv")), operationsFile.At(besidePath(o.out, ".operations.csv"))}
}

// exportShop writes the files of --export csv, and returns what to tell of them.
func (o *placeOptions) exportShop(r *place.Result, s place.Schedule) (notes []string, err error) {
	plan := place.ShopPlan{Shop: r.Shop, Tasks: s.Tasks}
	contents := [][]byte{plan.JobsCSV(), plan.OperationsCSV()}
	if r.Shop.IsClassic() {
		routes, err := asWorkflowPlan(r, s)
		if err != nil {
			return nil, err
		}
		contents = append(contents, routes.MachinesCSV(), routes.TasksCSV())
	}
	for i, f := range o.exportFiles("csv") {
		unwritten := atomicfile.WriteBytes(f.Path, contents[i])
		if unwritten == nil {
			notes = append(notes, "exported "+f.Path)
		}
		err = errors.Join(err, unwritten)
	}
	return notes, err
}

func asWorkflowPlan(r *place.Result, s place.Schedule) (*place.Plan, error) {
	if r.Workflow != nil {
		return place.NewPlan(r.Workflow, s)
	}
	routes, err := workflow.Rules{}.NewInstance(r.Shop.Workflow())
	if err != nil {
		return nil, err
	}
	return place.NewPlan(routes, s)
}
