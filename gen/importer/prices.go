package importer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/quantity"
	"github.com/ppotrain/ppotrain/internal/table"
)

const (
	maxPriceListBytes = 64 << 20
	// A price list gives none of these. The seconds are typical of the large clouds.
	rentedBoot, rentedMinimum, rentedIncrement = 60, 60, 1
	// maxRented is how many machines of one type a plan may use.
	maxRented = 8
)

var (
	priceColumns = []string{"InstanceType", "vCPUs", "MemoryGiB", "Price"}
	// sharedCores matches the burstable types of AWS, Azure and Google, which cannot keep all their cores busy.
	sharedCores = regexp.MustCompile(`(?i)^(t\d[a-z]*\.|(standard_b|basic_)|(f1|g1|e2)-(micro|small|medium))`)
	// armCores matches their types that are not x86.
	armCores = regexp.MustCompile(`(?i)^(a1\.|mac\d|[a-z]+\d+g[a-z]*\.|standard_[a-z]+\d+p|(t2a|c4a|n4a)-)`)
)

// findPriceList returns the table of a price list with SkyPilot's columns, or nil.
func findPriceList(text []byte) *table.Table {
	return table.Find(text, func(header []string) bool {
		return !slices.ContainsFunc(priceColumns, func(column string) bool {
			return !slices.ContainsFunc(header, func(cell string) bool { return table.Key(cell) == table.Key(column) })
		})
	})
}

// parsePriceList returns a platform that offers the plain types of one region: that which has the most.
func parsePriceList(list *table.Table) (platform *gen.Platform, warnings []string, err error) {
	plain, special, unsized := offers{}, offers{}, map[string]bool{}
	err = list.Each(func(row *table.Row) error {
		if !row.Has("InstanceType") || !row.Has("Price") {
			return nil // a GPU on its own, or a type that is not for rent there
		}
		if !row.Has("vCPUs") || !row.Has("MemoryGiB") {
			unsized[row.Text("InstanceType")] = true
			return nil
		}
		price := table.Cell(row, "Price", func(text string) (float64, error) {
			return quantity.Float(strings.Trim(text, priceUnits.signs))
		})
		offer := gen.Device{
			Name: row.Text("InstanceType"), Speed: 1, Bandwidth: defaultBandwidth, Price: price,
			Cores: row.Float("vCPUs"), Memory: row.Float("MemoryGiB") * (1 << 30) / 1e9,
			Boot: rentedBoot, Minimum: rentedMinimum, Increment: rentedIncrement,
		}
		switch {
		case offer.Price == 0 || offer.Cores == 0 || offer.Memory == 0:
		case row.Has("AcceleratorName") || strings.Contains(strings.ToLower(row.Text("Arch")), "arm") ||
			sharedCores.MatchString(offer.Name) || armCores.MatchString(offer.Name):
			special.add(row.Text("Region"), offer)
		default:
			plain.add(row.Text("Region"), offer)
		}
		return gen.CheckDevice(offer)
	})
	switch {
	case err != nil:
		return nil, nil, err
	case len(plain) == 0 && len(special) == 0:
		return nil, nil, errors.New("the price list has no type with cores, memory and a price")
	case len(plain) == 0:
		plain = special
	}
	region := slices.MaxFunc(slices.Sorted(maps.Keys(plain)),
		func(a, b string) int { return len(plain[a]) - len(plain[b]) })
	if len(plain) > 1 {
		warnings = []string{fmt.Sprintf("of %d regions, the prices are those of %.80q, which has the most types; "+
			"for another, keep only its rows", len(plain), region)}
	}
	if len(unsized) > 0 {
		names := gen.QuotedNames(slices.Sorted(maps.Keys(unsized)), ", ")
		warnings = append(warnings, "left out the rows that lack vCPUs or MemoryGiB: "+names)
	}
	platform = &gen.Platform{Offers: slices.SortedFunc(maps.Values(plain[region]), func(a, b gen.Device) int {
		return cmp.Or(cmp.Compare(a.Price, b.Price), cmp.Compare(b.Cores, a.Cores), cmp.Compare(b.Memory, a.Memory),
			cmp.Compare(a.Name, b.Name))
	})}
	// With no workflow at hand, the devices suit many tasks of the clouds' three usual shapes.
	usual := []gen.Task{{Work: 1, Cores: 2, Memory: 4}, {Work: 1, Cores: 2, Memory: 8}, {Work: 1, Cores: 2, Memory: 16}}
	platform.Devices = worthRenting(platform.Offers, slices.Repeat(usual, 32))
	return platform, warnings, nil
}

// offers holds the cheapest offer of each type, by region and name.
type offers map[string]map[string]gen.Device

func (o offers) add(region string, offer gen.Device) {
	if o[region] == nil {
		o[region] = map[string]gen.Device{}
	}
	if other, listed := o[region][offer.Name]; !listed || offer.Price < other.Price {
		o[region][offer.Name] = offer
	}
}

// worthRenting returns some machines of each of the few types that suit the tasks: the cheapest that holds 1, 4 and
// 16 of the mean request, and the cheapest for each of the three requests that take the most core time. Then each task
// that fits none of those adds the cheapest that it fits, the largest task first. The offers are in order of price.
func worthRenting(offers []gen.Device, tasks []gen.Task) (devices []gen.Device) {
	var mean, total gen.Task
	load := map[gen.Task]float64{}
	for _, task := range tasks {
		weight := task.Work + 1 // so that tasks with no work count too
		mean.Work += weight
		mean.Cores, mean.Memory = mean.Cores+weight*task.CoresHeld(), mean.Memory+weight*task.Memory
		total.Cores, total.Memory = total.Cores+task.CoresHeld(), total.Memory+task.Memory
		load[gen.Task{Cores: task.CoresHeld(), Memory: task.Memory}] += weight * task.CoresHeld()
	}
	var kept []gen.Device
	keep := func(request gen.Task) bool {
		i := slices.IndexFunc(offers, func(offer gen.Device) bool { return offer.Fits(request) })
		if i >= 0 && !slices.Contains(kept, offers[i]) {
			kept = append(kept, offers[i])
		}
		return i >= 0
	}
	for scale := 1.0; scale <= min(16, float64(len(tasks))); scale *= 4 {
		keep(gen.Task{Cores: scale * mean.Cores / mean.Work, Memory: scale * mean.Memory / mean.Work})
	}
	requests := slices.SortedFunc(maps.Keys(load), func(a, b gen.Task) int {
		return cmp.Or(cmp.Compare(b.Cores, a.Cores), cmp.Compare(b.Memory, a.Memory))
	})
	heaviest := slices.SortedStableFunc(slices.Values(requests),
		func(a, b gen.Task) int { return cmp.Compare(load[b], load[a]) })
	for _, request := range heaviest[:min(len(heaviest), 3)] {
		keep(request)
	}
	for _, request := range requests {
		if !slices.ContainsFunc(kept, func(d gen.Device) bool { return d.Fits(request) }) && !keep(request) {
			kept = []gen.Device{slices.MaxFunc(offers, compareSize)} // for the error to name
			break
		}
	}
	slices.SortFunc(kept, func(a, b gen.Device) int { return cmp.Or(cmp.Compare(a.Price, b.Price), compareSize(a, b)) })
	for _, kind := range kept {
		enough := math.Ceil(max(total.Cores/kind.Cores, total.Memory/kind.Memory))
		devices = gen.AppendDevices(devices, kind, int(min(enough, maxRented)))
	}
	return devices
}

func compareSize(a, b gen.Device) int {
	return cmp.Or(cmp.Compare(a.Cores, b.Cores), cmp.Compare(a.Memory, b.Memory))
}

// rent replaces the devices by those of a price list that are worth renting for the tasks.
func (d *draft) rent(offers []gen.Device) {
	d.Devices = worthRenting(offers, d.Tasks)
	var kinds []string
	for _, device := range d.Devices {
		kinds = append(kinds, device.Kind())
	}
	d.notef("of the price list's %s, kept %s; each is taken to have speed 1, to boot in %d s and to be billed by the "+
		"second, for at least %d s", counted(len(offers), "type"), strings.Join(slices.Compact(kinds), ", "),
		rentedBoot, rentedMinimum)
}
