package gen

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
)

// drawMachines returns a few kinds of machine, priced as clouds do: by their cores, their memory and their speed.
func drawMachines(rng *rand.Rand, count int) (devices []Device, kinds []int) {
	// Tasks always take some tens of seconds, so it is a lease's own times that are long or short beside them.
	minute := logUniform(rng, 1, 240)
	boot := oneOf(rng, 0, 1, 1, 1)
	minimum := oneOf(rng, 0, 1, 1, 1)
	steps := oneOf(rng, 0, 1, 1)
	cores := oneOf(rng, 2, 4, 4, 8)
	spread := 0.35 * rng.Float64()
	for kind, n := range drawCounts(rng, count) {
		d := Device{
			Name: "kind" + strconv.Itoa(kind), Speed: logNormal(rng, spread), Cores: cores,
			Memory: cores * oneOf(rng, 2, 4, 4, 8), Bandwidth: logUniform(rng, 50, 500), Latency: oneOf(rng, 0, 0.01),
			Boot: boot * minute * logUniform(rng, 0.5, 2), Minimum: minimum * minute * oneOf(rng, 1, 1, 1, 10),
			Increment: steps * minute * oneOf(rng, 1.0/60, 1.0/60, 1.0/60, 1, 1, 5),
		}
		d.Price = (0.03*d.Cores*math.Pow(d.Speed, 1.2) + 0.004*d.Memory) * logNormal(rng, 0.15)
		d.Power = (20 + 10*d.Cores*d.Speed + 0.3*d.Memory) * logNormal(rng, 0.15)
		d.Idle = d.Power * (0.2 + 0.3*rng.Float64())
		devices = AppendDevices(devices, d, n)
		kinds = append(kinds, slices.Repeat([]int{kind}, n)...)
		cores = math.Ceil(cores * oneOf(rng, 1, 1.5, 2, 2, 4))
	}
	return devices, kinds
}

// drawLinks sometimes puts the first few kinds at a site of their own, with a slow way to the others.
func drawLinks(rng *rand.Rand, devices []Device, kinds []int) (links []Link) {
	const chance = 0.15
	if rng.Float64() >= chance {
		return nil
	}
	near := rng.IntN(max(slices.Max(kinds), 1))
	bandwidth := logUniform(rng, 5, 50)
	latency := logUniform(rng, 0.02, 0.5)
	for from := range int32(len(devices)) {
		for to := range int32(len(devices)) {
			if (kinds[from] <= near) != (kinds[to] <= near) {
				links = append(links, Link{From: from, To: to, Bandwidth: bandwidth, Latency: latency})
			}
		}
	}
	return links
}

// drawRequests gives each stage one of a few sizes, as a pipeline labels its processes. Each fits some machine.
func (s *graphBuilder) drawRequests() {
	sizes := make([]Task, between(s.rng, 1, 5))
	for i := range sizes {
		host := s.w.Devices[s.rng.IntN(len(s.w.Devices))]
		part := logUniform(s.rng, 0.08, 1)
		sizes[i].Cores = math.Ceil(part * host.Cores)
		sizes[i].Memory = host.Memory * min(part*logNormal(s.rng, 0.7), 1)
	}
	for _, stage := range s.stages {
		size := sizes[min(s.rng.IntN(len(sizes)), s.rng.IntN(len(sizes)+1))]
		for _, task := range stage {
			s.w.Tasks[task].Cores, s.w.Tasks[task].Memory = size.Cores, size.Memory
		}
	}
}

// DrawPower gives each kind of a workflow's devices a power, unless it has one or the workflow is a job shop. A faster
// kind may take more or less energy for the same work, whatever its price.
func DrawPower(rng *rand.Rand, w *Workflow) {
	if w.IsShop() || w.Devices[0].Power > 0 {
		return
	}
	exponent := 0.6 + 0.9*rng.Float64()
	for i := range w.Devices {
		d := &w.Devices[i]
		if i > 0 && d.Kind() == w.Devices[i-1].Kind() {
			d.Power, d.Idle = w.Devices[i-1].Power, w.Devices[i-1].Idle
			continue
		}
		d.Power = 60 * math.Pow(d.Speed, exponent) * logNormal(rng, 0.3)
		d.Idle = d.Power * (0.2 + 0.3*rng.Float64())
	}
}
