package workflow

import (
	"cmp"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/gen"
)

// device is a [gen.Device] in seconds and bytes.
type device struct {
	tariff
	third                     rates // of the second kind of cost, if there is one
	speed, bandwidth, latency float64
	inbound                   []route // from each device
	shared                    bool    // it has cores, and so runs several tasks at once
	room                      request // what those may hold together

	// When it is full of the instance's tasks, it does throughput seconds of work in a second, at a price.
	throughput, price float64
	shortest          float64 // of the tasks' durations on it
	nextIdentical     int32   // the next device that nothing can tell from this one, or -1
	duplicate         bool    // an earlier device is identical
}

// route is the way from one device to another.
type route struct{ latency, bandwidth float64 }

func (r route) time(bytes float64) float64 { return r.latency + bytes/r.bandwidth }

const megabyte = 1e6

func (in *Instance) newDevice(d gen.Device) device {
	const rounding = 1 + 1e-13 // so that ten tasks of 0.1 cores fit in one
	var third rates
	if in.meters.hasThird() {
		third = in.rules.tariff(d, in.meters.costs[1]).rates
	}
	return device{
		tariff: in.rules.tariff(d, in.meters.costs[0]), third: third,
		speed: d.Speed, bandwidth: d.Bandwidth * megabyte, latency: d.Latency,
		shared: d.Cores > 0, room: request{d.Cores * rounding, cmp.Or(d.Memory, math.Inf(1)) * rounding},
		shortest: math.Inf(1), nextIdentical: -1,
	}
}

// connect fills in the routes. Without links, devices that receive alike share theirs.
func (in *Instance) connect() {
	known := map[route][]route{}
	for i := range in.devices {
		to := &in.devices[i]
		own := route{to.latency, to.bandwidth}
		to.inbound = known[own]
		if to.inbound != nil && len(in.data.Links) == 0 {
			continue
		}
		to.inbound = make([]route, len(in.devices))
		for j := range in.devices {
			to.inbound[j] = route{to.latency, min(in.devices[j].bandwidth, to.bandwidth)}
		}
		known[own] = to.inbound
	}
	in.selfLinks = slices.ContainsFunc(in.data.Links, func(l gen.Link) bool { return l.From == l.To })
	if in.selfLinks {
		for i := range in.devices {
			in.devices[i].inbound[i] = route{bandwidth: math.Inf(1)}
		}
	}
	for _, l := range in.data.Links {
		in.devices[l.To].inbound[l.From] = route{l.Latency, l.Bandwidth * megabyte}
	}
	pairs := float64(len(in.devices) * (len(in.devices) - 1))
	for from := range in.devices {
		for to := range in.devices {
			if r := in.devices[to].inbound[from]; from != to {
				in.link.latency += r.latency / pairs
				in.link.perByte += 1 / r.bandwidth / pairs
			}
		}
	}
}

// transfer returns the seconds that some bytes take from one device to another.
func (in *Instance) transfer(from, to int32, bytes float64) float64 {
	return in.devices[to].inbound[from].time(bytes)
}

func (in *Instance) findIdentical() {
	for a := range int32(len(in.devices)) {
		for b := a + 1; int(b) < len(in.devices); b++ {
			if !in.devices[b].duplicate && in.identical(a, b) {
				in.devices[a].nextIdentical, in.devices[b].duplicate = b, true
				break
			}
		}
	}
}

// identical reports whether two devices could trade their names.
func (in *Instance) identical(a, b int32) bool {
	x, y := in.data.Devices[a], in.data.Devices[b]
	x.Name = y.Name
	toA, toB := in.devices[a].inbound, in.devices[b].inbound
	same := x == y && toA[b] == toB[a] && toA[a] == toB[b]
	for t := int32(0); same && in.data.Durations != nil && int(t) < in.Tasks(); t++ {
		same = in.Duration(t, a) == in.Duration(t, b)
	}
	for c := int32(0); same && in.data.Links != nil && int(c) < len(in.devices); c++ {
		same = c == a || c == b || toA[c] == toB[c] && in.devices[c].inbound[a] == in.devices[c].inbound[b]
	}
	return same
}

// coreShare is the part of a device's cores that a task holds.
func (in *Instance) coreShare(task, device int32) float64 {
	if !in.devices[device].shared {
		return 1
	}
	return in.requests[task].cores / in.data.Devices[device].Cores
}

// footprint is the part of a device that a task keeps from others like it: a half, if two fit at once and three do not.
func (in *Instance) footprint(task, device int32) float64 {
	const most = 1e6
	spec, own := &in.devices[device], in.requests[task]
	if !spec.shared {
		return 1
	}
	return 1 / max(math.Floor(min(spec.room.cores/own.cores, spec.room.memory/own.memory, most)), 1)
}

// rate is what a second of a task costs on a device that is full of others like it.
func (in *Instance) rate(task, device int32) float64 {
	spec := &in.devices[device]
	if !spec.shared {
		return spec.price
	}
	return spec.perLease*in.footprint(task, device) + spec.perBusy*in.coreShare(task, device)
}

// rateDevices finds how much of the tasks' work each device can do in a second, and orders them by what that costs.
func (in *Instance) rateDevices() {
	in.byRate = nil
	for d := range int32(len(in.devices)) {
		spec := &in.devices[d]
		spec.throughput = spec.speed
		spec.price = spec.perLease + spec.perBusy
		var alone, packed, cost float64 // the seconds of the tasks that it can run
		for t := int32(0); spec.shared && int(t) < in.Tasks(); t++ {
			if seconds := in.Duration(t, d); !math.IsInf(seconds, 1) {
				alone += seconds
				packed += seconds * in.footprint(t, d)
				cost += seconds * in.rate(t, d)
			}
		}
		if packed == positive(packed) {
			spec.throughput, spec.price = spec.speed*alone/packed, cost/packed
		}
		in.byRate = append(in.byRate, d)
	}
	slices.SortStableFunc(in.byRate, func(i, j int32) int {
		a, b := &in.devices[i], &in.devices[j]
		return cmp.Or(cmp.Compare(a.price/a.throughput, b.price/b.throughput), cmp.Compare(b.speed, a.speed))
	})
}
