package gen

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/ppotrain/ppotrain/internal/setting"
)

// ShopGenerator draws shops. Each range holds its lowest and its highest value, or one value.
type ShopGenerator struct {
	Kinds      []string // of routes to draw from; one that is listed twice is twice as likely
	Operations []int
	Machines   []int
	// Setups and Releases are the chances that a shop has those.
	Setups, Releases float64
	// A stream has about StreamJobs jobs, whatever Operations says. Loads is the range of the share of time that they need.
	StreamJobs int
	Loads      []float64
}

// DefaultShopGenerator returns small factories with releases and set-ups.
func DefaultShopGenerator() ShopGenerator {
	return ShopGenerator{
		Kinds: []string{"factory"}, Operations: []int{60, 120}, Machines: []int{4, 8}, Setups: 1, Releases: 1,
		StreamJobs: 200, Loads: []float64{0.75, 1},
	}
}

var shopKinds = map[string]routesFunc{
	"jobshop": drawJobShop, "flexible-jobshop": drawFlexibleShop, "staged-shop": drawStagedShop,
	"bottleneck-shop": drawBottleneckShop, "parallel-shop": drawParallelShop,
	"factory": drawFactory, "versatile-shop": drawVersatileShop,
}

func shopKindNames() []string { return slices.Sorted(maps.Keys(shopKinds)) }

// Flags declares a flag for each field.
func (g *ShopGenerator) Flags(flags *flag.FlagSet) {
	flags.Var(setting.Words(&g.Kinds), "graphs", "`KINDS` of shop to draw: "+strings.Join(shopKindNames(), ", "))
	flags.Var(setting.List(&g.Operations), "tasks", "a shop has `LOW,HIGH` operations")
	flags.Var(setting.List(&g.Machines), "devices", "a shop has `LOW,HIGH` machines")
	flags.Var(setting.Value(&g.Setups), "setup-probability", "chance `P` that a shop has set-ups")
	flags.Var(setting.Value(&g.Releases), "release-probability", "chance `P` that a shop's jobs are released over time")
	flags.Var(setting.Value(&g.StreamJobs), "stream-jobs", "under --online, a shop has about `N` jobs, in place of --tasks")
	flags.Var(setting.List(&g.Loads), "utilisation", "under --online, the jobs need `LOW,HIGH` of the machines' time, as shares")
}

// Validate names each field that is out of range by its flag.
func (g *ShopGenerator) Validate() error {
	err := errors.Join(
		setting.Among("graphs", g.Kinds, shopKindNames()),
		setting.Range("tasks", g.Operations, 1, MaxTasks), setting.Range("devices", g.Machines, 1, MaxDevices),
		setting.Within("setup-probability", g.Setups, 0, 1), setting.Within("release-probability", g.Releases, 0, 1),
		setting.Within("stream-jobs", g.StreamJobs, 1, MaxOperations/operationsForAJob), setting.Range("utilisation", g.Loads, 0.01, 10))
	if err == nil && max(slices.Max(g.Operations), operationsForAJob*g.StreamJobs)*slices.Max(g.Machines) > MaxPairs {
		return fmt.Errorf("--tasks times --devices passes the limit of %d", MaxPairs)
	}
	return err
}

// Generate draws a shop with the data for every objective. The generator must be valid.
func (g *ShopGenerator) Generate(rng *rand.Rand) (*Shop, error) {
	shop, err := g.Classic(rng)
	if err != nil {
		return nil, err
	}
	g.AddAttributes(shop, rng)
	return shop, nil
}

// Classic draws a shop that has only routes and durations.
func (g *ShopGenerator) Classic(rng *rand.Rand) (*Shop, error) {
	draw := shopKinds[g.Kinds[rng.IntN(len(g.Kinds))]]
	operations := between(rng, slices.Min(g.Operations), slices.Max(g.Operations))
	machines := between(rng, slices.Min(g.Machines), slices.Max(g.Machines))
	return ShopOf(draw(rng, operations, machines))
}

// AddAttributes gives a classic shop due dates, weights, costs and power, and by chance releases and set-ups.
func (g *ShopGenerator) AddAttributes(shop *Shop, rng *rand.Rand) {
	s := newShopSampler(shop, rng)
	if rng.Float64() < g.Setups {
		s.drawSetups()
	}
	if rng.Float64() < g.Releases {
		s.drawReleases()
	}
	s.drawDueTimes()
	s.drawPower()
	s.drawCosts()
}

// shopSampler draws all that a shop has besides its routes. An operation's work is its mean duration.
type shopSampler struct {
	*Shop
	rng      *rand.Rand
	jobWork  []float64
	meanWork float64
	span     float64   // the work of a mean machine
	speeds   []float64 // how much faster than the others each machine runs its operations
}

func newShopSampler(shop *Shop, rng *rand.Rand) *shopSampler {
	s := &shopSampler{Shop: shop, rng: rng, jobWork: make([]float64, len(shop.Jobs))}
	expected := slices.Repeat([]float64{1}, len(shop.Machines))
	taken := slices.Clone(expected)
	total := 0.0
	for j, job := range shop.Jobs {
		for _, operation := range job.Operations {
			work := 0.0
			for _, mode := range operation.Modes {
				work += mode.Duration / float64(len(operation.Modes))
			}
			for _, mode := range operation.Modes {
				expected[mode.Machine] += work
				taken[mode.Machine] += mode.Duration
			}
			s.jobWork[j] += work
			total += work
		}
	}
	for m := range expected {
		s.speeds = append(s.speeds, expected[m]/taken[m])
	}
	s.meanWork = total / float64(shop.Operations())
	s.span = total / float64(len(shop.Machines))
	return s
}

// drawSetups divides the jobs into families. In one shop of five, the machines are set up for one of them at first.
func (s *shopSampler) drawSetups() {
	count := between(s.rng, 2, 8)
	longest := s.meanWork * logUniform(s.rng, 0.3, 1.2)
	name := func(family int) string { return "f" + strconv.Itoa(family) }
	count = min(count, len(s.Jobs))
	for i, j := range s.rng.Perm(len(s.Jobs)) {
		s.Jobs[j].Family = name(s.rng.IntN(count))
		if i < count { // so that every family has a job
			s.Jobs[j].Family = name(i)
		}
	}
	for from := range count {
		for to := range count {
			if from != to {
				duration := math.Ceil(longest * uniform(s.rng, 0.05, 1))
				s.Setups = append(s.Setups, Setup{From: name(from), To: name(to), Duration: duration})
			}
		}
	}
	if count > 1 && s.rng.IntN(5) == 0 {
		for m := range s.Machines {
			s.Machines[m].Family = name(s.rng.IntN(count))
		}
	}
}

// drawReleases spreads the jobs over a part of the span. In one shop of five, the machines are busy at first.
func (s *shopSampler) drawReleases() {
	latest := s.span * uniform(s.rng, 0.15, 0.9)
	for j := range s.Jobs {
		s.Jobs[j].Release = math.Floor(latest * s.rng.Float64())
	}
	if s.rng.IntN(5) == 0 {
		for m := range s.Machines {
			s.Machines[m].Available = math.Floor(3 * s.meanWork * s.rng.Float64())
		}
	}
}

// drawDueTimes allows each job a multiple of its work and, in half the shops, a share of the span.
func (s *shopSampler) drawDueTimes() {
	least := uniform(s.rng, 1, 1.6)
	most := least + uniform(s.rng, 0.4, 1.6)
	queue := s.span * uniform(s.rng, 0, 0.6) * float64(s.rng.IntN(2))
	weights := [][]float64{{1}, {1, 2, 2, 4}, {1, 2, 4}, {1, 2, 3, 4, 5, 6, 7, 8}}[s.rng.IntN(4)]
	for j := range s.Jobs {
		job := &s.Jobs[j]
		job.Due = new(math.Round(job.Release + s.jobWork[j]*uniform(s.rng, least, most) + queue*s.rng.Float64()))
		job.Weight = weights[s.rng.IntN(len(weights))]
	}
}

// drawPower mostly lets a faster machine use more energy for the same work.
func (s *shopSampler) drawPower() {
	exponent, noise := uniform(s.rng, 1.5, 3.5), uniform(s.rng, 0.05, 0.5)
	idle := logUniform(s.rng, 0.05, 1)
	for m := range s.Machines {
		power := 5 * math.Pow(s.speeds[m], exponent) * logNormal(s.rng, noise)
		s.Machines[m].Power = max(math.Round(10*power)/10, 0.1)
		s.Machines[m].IdlePower = min(math.Round(100*idle*uniform(s.rng, 0.7, 1.3))/100, s.Machines[m].Power)
	}
}

// drawCosts lets a cost fall as the duration grows, or follow a machine's rate, or be arbitrary.
func (s *shopSampler) drawCosts() {
	kind := s.rng.IntN(4)
	rates := make([]float64, len(s.Machines))
	for m := range rates {
		rates[m] = s.speeds[m] * s.speeds[m] * logNormal(s.rng, 0.3)
	}
	for _, job := range s.Jobs {
		for _, operation := range job.Operations {
			longest := 0.0
			for _, mode := range operation.Modes {
				longest = max(longest, mode.Duration)
			}
			for i := range operation.Modes {
				mode := &operation.Modes[i]
				switch kind {
				case 0:
					mode.Cost = math.Round(mode.Duration * rates[mode.Machine])
				case 1:
					mode.Cost = math.Round(2 * s.meanWork * s.rng.Float64())
				default:
					mode.Cost = math.Round(s.meanWork) + longest - mode.Duration
				}
			}
		}
	}
}
