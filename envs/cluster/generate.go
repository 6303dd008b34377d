package cluster

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/cluster/sim"
)

// mix is the requests that workloads are drawn from.
type mix struct {
	requests []sim.Request
	upTo     []float64 // the running sum of their weights
	work     float64   // the weighted sum of their least GPU-seconds
}

func (m *mix) total() float64 {
	if len(m.upTo) == 0 {
		return 0
	}
	return m.upTo[len(m.upTo)-1]
}

func (m *mix) add(r sim.Request, weight, work float64) {
	m.requests = append(m.requests, r)
	m.upTo = append(m.upTo, m.total()+weight)
	m.work += weight * work
}

// inventMix lets each application ask for its efficient configurations that fit the cluster, or else for one GPU.
// As in real clusters, an application is the rarer the more GPU-hours it needs.
func (p *Problem) inventMix() {
	config := p.settings.Cluster
	for _, a := range p.set.Applications() {
		table := p.scalings.of(a)
		var requests []sim.Request
		for _, c := range a.Efficient(config.GPUsPerNode) {
			if r := (sim.Request{Application: a, GPUs: c.GPUs, Batch: c.Batch}); config.Check(r) == nil {
				requests = append(requests, r)
			}
		}
		if len(requests) == 0 {
			requests = []sim.Request{{Application: a, GPUs: 1, Batch: table.sizes[0].whole[0].batch}}
		}
		for _, r := range requests {
			p.mix.add(r, math.Pow(1+table.work/3600, -0.75)/float64(len(requests)), table.work)
		}
	}
}

// Generate implements [envs.Problem].
func (p *Problem) Generate(rng *rand.Rand) (envs.Instance, error) {
	instance, err := p.NewInstance(p.Workload(rng))
	if err != nil {
		return nil, err
	}
	return instance, nil
}

// Workload draws jobs from the mix, with exponential times between them.
func (p *Problem) Workload(rng *rand.Rand) []sim.Request {
	s, m := &p.settings, &p.mix
	workload := make([]sim.Request, slices.Min(s.Jobs)+rng.IntN(slices.Max(s.Jobs)-slices.Min(s.Jobs)+1))
	load := slices.Min(s.Load) * math.Pow(slices.Max(s.Load)/slices.Min(s.Load), rng.Float64())
	gap := m.work / m.total() / (load * float64(s.Cluster.GPUs()))
	now := 0.0
	for i := range workload {
		drawn, _ := slices.BinarySearch(m.upTo, rng.Float64()*m.total())
		now += gap * rng.ExpFloat64()
		workload[i] = named(m.requests[drawn], i)
		workload[i].Submitted = math.Round(now)
	}
	return workload
}

func named(r sim.Request, index int) sim.Request {
	r.Name = r.Application.Name + "-" + strconv.Itoa(index)
	return r
}
