package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/document"
)

// maxLinkPairs bounds the pairs of devices that a platform's links stand for, repeats included.
const maxLinkPairs = 10 * gen.MaxDevices * gen.MaxDevices

var linkSchema = document.Schema{
	List:   "links",
	Beside: []string{"devices"},
	Keys:   [][]string{{"from", "source"}, {"to", "target"}, {"bandwidth_mb_s", "bandwidth"}, {"latency_s", "latency"}},
}

// linkTable holds the link that counts so far for each ordered pair of devices.
type linkTable struct {
	devices []gen.Device
	entries []rankedLink // [from, to]
	pairs   int
}

// rankedLink is a link with the rank of the entry that gave it, which is 0 for none. An entry for a device outranks
// one for its kind, and then an entry's own direction outranks its way back.
type rankedLink struct {
	gen.Link
	rank, line int
}

// parseLinks reads the list under "links", and expands it to pairs of devices.
func parseLinks(text []byte, devices []gen.Device) (links []gen.Link, warnings []string, err error) {
	if !document.Resembles(text) {
		return nil, nil, nil
	}
	if root, _ := document.Parse(text); root == nil || root.Get("links") == nil { // a table may begin like YAML
		return nil, nil, nil
	}
	table := linkTable{devices: devices, entries: make([]rankedLink, len(devices)*len(devices))}
	warnings, err = linkSchema.Each(text, table.add)
	if err != nil {
		return nil, nil, err
	}
	for _, entry := range table.entries {
		if entry.rank > 0 {
			links = append(links, entry.Link)
		}
	}
	return links, warnings, nil
}

func (t *linkTable) add(record document.Record) error {
	owner := fmt.Sprintf("the link from %.80q to %.80q", record.Value("from").Text, record.Value("to").Text)
	from, fromRank, fromErr := t.end(record.Value("from"))
	to, toRank, toErr := t.end(record.Value("to"))
	bandwidth, hasBandwidth, bandwidthErr := readQuantity(record, owner, unitField{"bandwidth_mb_s", bandwidthUnits})
	latency, hasLatency, latencyErr := readQuantity(record, owner, unitField{"latency_s", timeUnits})
	if err := cmp.Or(fromErr, toErr, bandwidthErr, latencyErr); err != nil {
		return err
	}
	if !hasBandwidth && !hasLatency {
		return fmt.Errorf("line %d: %s has neither bandwidth_mb_s nor latency_s", record.Line, owner)
	}
	t.pairs += len(from) * len(to)
	if t.pairs > maxLinkPairs {
		return fmt.Errorf("line %d: the links pass the limit of %d pairs of devices", record.Line, maxLinkPairs)
	}
	set := func(a, b int32, rank int) error {
		link := gen.Link{From: a, To: b, Bandwidth: bandwidth, Latency: latency}
		if !hasBandwidth {
			link.Bandwidth = min(t.devices[a].Bandwidth, t.devices[b].Bandwidth)
		}
		if !hasLatency {
			link.Latency = t.devices[b].Latency
		}
		return cmp.Or(gen.CheckLink(link), t.set(rankedLink{link, rank, record.Line}))
	}
	rank := 1 + 2*(fromRank+toRank)
	for _, a := range from {
		for _, b := range to {
			if err := cmp.Or(set(a, b, rank+1), set(b, a, rank)); err != nil {
				return fmt.Errorf("line %d: %s: %w", record.Line, owner, err)
			}
		}
	}
	return nil
}

func (t *linkTable) set(link rankedLink) error {
	held := &t.entries[int(link.From)*len(t.devices)+int(link.To)]
	switch {
	case link.From == link.To:
	case link.rank > held.rank:
		*held = link
	case link.rank == held.rank && link.Link != held.Link:
		return fmt.Errorf("line %d has other figures for %.80q and %.80q; keep one",
			held.line, t.devices[link.From].Name, t.devices[link.To].Name)
	}
	return nil
}

// end returns the devices that a name stands for, with the rank 1 if it is a device's and 0 if it is a kind's.
func (t *linkTable) end(name *document.Node) (devices []int32, rank int, err error) {
	var kinds []string
	for i, device := range t.devices {
		kinds = append(kinds, device.Kind())
		if strings.EqualFold(device.Kind(), name.Text) {
			devices = append(devices, int32(i))
		}
	}
	if devices != nil {
		return devices, 0, nil
	}
	named := func(d gen.Device) bool { return strings.EqualFold(d.Name, name.Text) }
	if i := slices.IndexFunc(t.devices, named); i >= 0 {
		return []int32{int32(i)}, 1, nil
	}
	return nil, 0, fmt.Errorf("line %d: a link goes from and to a kind or a device, but %.80q is neither; the kinds "+
		"are %s", name.Line, name.Text, gen.QuotedNames(slices.Compact(kinds), ", "))
}
