package cli

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/gen/importer"
	"github.com/ppotrain/ppotrain/internal/fault"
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
			return errNoDataset
		}
		input, err := importer.ReadShop(o.file, o.shop.ShopOptions)
		if err != nil {
			return fault.Input(err)
		}
		tellOf(input)
		return o.takeShop(c, input.Shop)
	}
	if err := o.shop.checkUnused(o.file); err != nil {
		return err
	}
	all, err := gen.ReadShops(o.file)
	if err != nil {
		return fault.Input(err)
	}
	if err := o.checkInstance(len(all)); err != nil {
		return err
	}
	return o.takeShop(c, all[o.instance])
}

func (o *placeOptions) takeShop(c *cli.Context, data *gen.Shop) error {
	if _, err := o.wantsEngine(c, &importer.Input{Shop: data}); err != nil {
		return fault.Input(err)
	}
	if slices.ContainsFunc(o.exports, func(kind string) bool { return kind != "csv" }) {
		return fault.Inputf("%s is a shop, whose only export is csv", o.file)
	}
	if err := o.settleShopLimits(data); err != nil {
		return fault.Inputf("%s: %w", o.file, err)
	}
	o.shopData = data
	file := o.file
	o.solveFile = func(ctx context.Context, options place.Options) (*place.Result, error) {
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
