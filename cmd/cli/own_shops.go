package cli

import (
	"os"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/envs/owndata"
	"github.com/ppotrain/ppotrain/envs/shop"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/gen/importer"
	"github.com/ppotrain/ppotrain/place"
)

// firstShop returns the first instance in some paths if it is a shop, or nil. Reading them all reports any fault.
func firstShop(paths string) *gen.Shop {
	files, err := owndata.Files(paths, "")
	if err != nil {
		return nil
	}
	info, err := os.Stat(files[0])
	if err != nil || !info.Mode().IsRegular() && !importer.IsShopFolder(files[0]) { // a pipe can be read only once
		return nil
	}
	if owndata.IsArchive(files[0]) {
		all, err := gen.ReadShops(files[0])
		if err != nil || len(all) == 0 {
			return nil
		}
		return all[0]
	}
	input, err := importer.Load(files[0], importer.Options{Shop: new(importer.ShopOptions)})
	if err != nil {
		return nil
	}
	return input.Shop
}

// needsShop reports whether a shop, which may be nil, has fields or is given objectives that a workflow lacks.
func needsShop(c *cli.Context, data *gen.Shop) bool {
	if data == nil {
		return false
	}
	_, notOwn := shop.Objectives(nil).Choose(c.String(place.ObjectivesRule))
	return !data.IsClassic() || c.Bool(shop.OnlineFlag) || c.IsSet(place.ObjectivesRule) && notOwn == nil
}

// objectivesOfData returns those that the first of some shops has data for, and says so. It returns nothing if
// --objectives is given, or if the environment's usual ones suit the shop.
func objectivesOfData(c *cli.Context, paths string) string {
	if c.IsSet(place.ObjectivesRule) {
		return ""
	}
	data := firstShop(paths)
	if data == nil {
		return ""
	}
	if _, err := shop.NewInstance(data, shop.DefaultSettings().Objectives); err == nil {
		return ""
	}
	instance, err := shop.NewInstance(data, "")
	if err != nil {
		return ""
	}
	objectives := instance.Describe().Objectives.String()
	notef("the objectives are %s, which the first shop has data for; choose others with --objectives", objectives)
	return objectives
}
