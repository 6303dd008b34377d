package importer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/quantity"
	"github.com/ppotrain/ppotrain/internal/table"
)

const (
	maxPriceListBytes = 64 << 20
	// maxTypes bounds one region's types, of which the large clouds have one or two thousand.
	maxTypes = 20_000
	// A price list gives none of these. The seconds are typical of the large clouds.
	rentedBoot, rentedMinimum, rentedIncrement = 60, 60, 1
	gibibyte                                   = (1 << 30) / 1e9 // in GB
)

// Selection says which part of a price list may be rented.
type Selection struct {
	// Region is needed if the list has several. It may also be one of the list's zones.
	Region string
	// Families, unless it is empty, keeps only the types that it names: by family, as in n2 or m6i, or by a pattern
	// with * and ?. Those may have ARM cores, shared cores or an accelerator, which are otherwise left out.
	Families []string
	// Spot takes the column SpotPrice in place of Price.
	Spot bool
	// Kubernetes sets aside the part of each machine that a node keeps for itself.
	Kubernetes bool
	// WholeMemory lets tasks have all of a machine's memory, as they did in a saved plan that has no rules.
	WholeMemory bool
}

var priceColumns = []string{"InstanceType", "vCPUs", "MemoryGiB", "Price"}

// findPriceList returns the table of a price list with SkyPilot's columns, or nil.
func findPriceList(text []byte) *table.Table {
	list, _ := table.FindColumns(text, priceColumns) // without them, it is another kind of file
	return list
}

// priceList is a list while it is being read.
type priceList struct {
	Selection
	regions    map[string]string // by their names in lower case
	regionless int               // the first line of a type that has no region
	types      map[string]listedType
	unsized    map[string]bool
}

// listedType is a type at its least price in the region.
type listedType struct {
	gen.Device
	flaw flaw
}

// parsePriceList returns a platform that offers the selected types.
func (s Selection) parsePriceList(rows *table.Table) (platform *gen.Platform, warnings []string, err error) {
	list := priceList{
		Selection: s, regions: map[string]string{}, types: map[string]listedType{}, unsized: map[string]bool{},
	}
	rows.Spill = azureGeneration
	if err := rows.Each(list.add); err != nil {
		return nil, nil, err
	}
	if err := list.checkRegion(); err != nil {
		return nil, nil, err
	}
	platform, warnings, err = list.platform()
	if len(list.unsized) > 0 {
		names := gen.QuotedNames(slices.Sorted(maps.Keys(list.unsized)), ", ")
		warnings = append(warnings, "left out the rows that lack vCPUs or MemoryGiB: "+names)
	}
	return platform, warnings, err
}

func (l *priceList) add(row *table.Row) error {
	if !row.Has("InstanceType") {
		return nil // an accelerator on its own
	}
	name := row.Text("InstanceType")
	column := "Price"
	if l.Spot {
		column = "SpotPrice"
	}
	if !l.inRegion(row) || !row.Has(column) {
		return nil
	}
	if !row.Has("vCPUs") || !row.Has("MemoryGiB") {
		l.unsized[name] = true
		return nil
	}
	offer := gen.Device{
		Name: name, Speed: 1, Bandwidth: defaultBandwidth, Price: table.Cell(row, column, readPrice),
		Cores: usableCores(name, row.Float("vCPUs")), Memory: row.Float("MemoryGiB") * gibibyte,
		Boot: rentedBoot, Minimum: rentedMinimum, Increment: rentedIncrement,
	}
	if err := gen.CheckDevice(offer); err != nil || offer.Price == 0 || offer.Cores == 0 || offer.Memory == 0 {
		return err // a price of 0 stands for a type that is not for rent there
	}
	if other, listed := l.types[name]; !listed || offer.Price < other.Price {
		l.types[name] = listedType{l.forTasks(offer), flawOf(name, row)}
	}
	if len(l.types) > maxTypes {
		return fmt.Errorf("the list passes the limit of %d types", maxTypes)
	}
	return nil
}

func readPrice(text string) (float64, error) {
	return quantity.Float(strings.Trim(text, priceUnits.signs))
}

// inRegion notes a row's region, and reports whether that is the selected one.
func (l *priceList) inRegion(row *table.Row) bool {
	region := row.Text("Region")
	if region != "" {
		l.regions[strings.ToLower(region)] = region
	} else if row.Has("Price") {
		l.regionless = cmp.Or(l.regionless, row.Line)
	}
	return l.Region == "" || strings.EqualFold(region, l.Region) ||
		strings.EqualFold(row.Text("AvailabilityZone"), l.Region)
}

func (l *priceList) checkRegion() error {
	const named = 80
	regions := slices.Sorted(maps.Values(l.regions))
	var quoted []string
	for _, region := range regions[:min(len(regions), named)] {
		quoted = append(quoted, fmt.Sprintf("%.60q", region))
	}
	choice := strings.Join(quoted, ", ")
	_, known := l.regions[strings.ToLower(l.Region)]
	switch {
	case len(regions) > 1 && l.regionless > 0:
		return fmt.Errorf("line %d: the type has no Region, and the list has several; fill it in", l.regionless)
	case len(regions) > 1 && l.Region == "":
		return fmt.Errorf("the list has the prices of %d regions; choose one with --region, or keep only its rows: %s",
			len(regions), choice)
	case len(regions) == 0 && l.Region != "" && len(l.types) == 0:
		return fmt.Errorf("--region is %.80q, but the list names no regions", l.Region)
	case l.Region != "" && !known && len(l.types) == 0:
		return fmt.Errorf("--region is %.80q, but the list has only %s", l.Region, choice)
	}
	return nil
}

// forTasks returns what tasks can have of a machine. The rest is its system's and its agents'.
func (s Selection) forTasks(machine gen.Device) gen.Device {
	const share, least = 0.05, 0.25 * gibibyte
	const nodeShare, nodeBase, nodeCores = 0.12, 1 * gibibyte, 0.5
	if s.WholeMemory {
		return machine
	}
	kept := max(share*machine.Memory, least)
	if s.Kubernetes {
		kept = nodeShare*machine.Memory + nodeBase
		machine.Cores = max(machine.Cores-nodeCores, machine.Cores/2)
	}
	machine.Memory = max(machine.Memory-kept, machine.Memory/4)
	return machine
}

func (l *priceList) platform() (platform *gen.Platform, warnings []string, err error) {
	types := slices.SortedFunc(maps.Values(l.types), func(a, b listedType) int {
		return cmp.Or(cmp.Compare(a.Price, b.Price), compareSize(b.Device, a.Device), cmp.Compare(a.Name, b.Name))
	})
	if len(types) == 0 && l.Spot {
		return nil, nil, errors.New("--spot needs the column SpotPrice, and no type has a price in it")
	}
	if len(types) == 0 {
		return nil, nil, errors.New("the price list has no type with cores, memory and a price")
	}
	if err := l.checkFamilies(types); err != nil {
		return nil, nil, err
	}
	// The flaws that a user may accept are accepted by naming the families, or by a list that has nothing else.
	lenient := len(l.Families) > 0 || !slices.ContainsFunc(types, func(t listedType) bool { return t.flaw == flawless })
	platform = new(gen.Platform)
	for _, t := range types {
		reason := string(t.flaw)
		switch {
		case !l.allows(t.Name):
			reason = "is not among --families"
		case t.flaw == flawless || lenient && t.flaw.acceptable():
			platform.Offers = append(platform.Offers, t.Device)
			if t.flaw != flawless && warnings == nil {
				warnings = append(warnings, fmt.Sprintf("%.80q %s, but its tasks are taken to run as on any other type",
					t.Name, t.flaw))
			}
			continue
		case t.flaw.acceptable():
			reason += " (name it in --families to allow it)"
		}
		platform.LeftOut = append(platform.LeftOut, gen.LeftOut{Device: t.Device, Reason: reason})
	}
	if len(platform.Offers) == 0 {
		i := slices.IndexFunc(types, func(t listedType) bool { return l.allows(t.Name) })
		return nil, nil, fmt.Errorf("no type can be rented at its listed price: %.80q %s", types[i].Name, types[i].flaw)
	}
	// With no workflow at hand, the devices suit many tasks of the clouds' three usual shapes.
	usual := []gen.Task{{Work: 1, Cores: 2, Memory: 3}, {Work: 1, Cores: 2, Memory: 7}, {Work: 1, Cores: 2, Memory: 14}}
	platform.Devices = worthRenting(platform.Offers, &gen.Workflow{Tasks: slices.Repeat(usual, 32)})
	return platform, warnings, nil
}

func (l *priceList) allows(name string) bool {
	return len(l.Families) == 0 || slices.ContainsFunc(l.Families, func(f string) bool { return isOfFamily(name, f) })
}

func (l *priceList) checkFamilies(types []listedType) error {
	for _, family := range l.Families {
		if slices.ContainsFunc(types, func(t listedType) bool { return isOfFamily(t.Name, family) }) {
			continue
		}
		known := map[string]bool{}
		for _, t := range types {
			known[familyOf(t.Name)] = true
		}
		return fmt.Errorf("--families: no type with a price there is of the family %.80q; the list has %s", family,
			gen.QuotedNames(slices.Sorted(maps.Keys(known)), ", "))
	}
	return nil
}
