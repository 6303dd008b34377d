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
		StreamJobs: 50, Loads: []float64{0.75, 1},
	}
}

var shopKinds = map[string]drawFunc{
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
	g.Furnish(shop, rng)
	return shop, nil
}

// Classic draws a shop that has only routes and durations.
func (g *ShopGenerator) Classic(rng *rand.Rand) (*Shop, error) {
	draw := shopKinds[g.Kinds[rng.IntN(len(g.Kinds))]]
	operations := between(rng, slices.Min(g.Operations), slices.Max(g.Operations))
	machines := between(rng, slices.Min(g.Machines), slices.Max(g.Machines))
	return ShopOf(draw(nil, rng, operations, machines))
}

// Furnish gives a classic shop due dates, weights, costs and power, and by chance releases and set-ups.
func (g *ShopGenerator) Furnish(shop *Shop, rng *rand.Rand) {
	f := newFurnishing(shop, rng)
	if rng.Float64() < g.Setups {
		f.drawSetups()
	}
	if rng.Float64() < g.Releases {
		f.drawReleases()
	}
	f.drawDueTimes()
	f.drawPower()
	f.drawCosts()
}

// furnishing is a shop that is being given more than its routes. An operation's work is its mean duration.
type furnishing struct {
	*Shop
	rng      *rand.Rand
	jobWork  []float64
	meanWork float64
	span     float64   // the work of a mean machine
	speeds   []float64 // how much faster than the others each machine runs its operations
}

func newFurnishing(shop *Shop, rng *rand.Rand) *furnishing {
	f := &furnishing{Shop: shop, rng: rng, jobWork: make([]float64, len(shop.Jobs))}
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
			f.jobWork[j] += work
			total += work
		}
	}
	for m := range expected {
		f.speeds = append(f.speeds, expected[m]/taken[m])
	}
	f.meanWork = total / float64(shop.Operations())
	f.span = total / float64(len(shop.Machines))
	return f
}

// drawSetups divides the jobs into families. In one shop of five, the machines are set up for one of them at first.
func (f *furnishing) drawSetups() {
	count := between(f.rng, 2, 8)
	longest := f.meanWork * logUniform(f.rng, 0.3, 1.2)
	name := func(family int) string { return "f" + strconv.Itoa(family) }
	count = min(count, len(f.Jobs))
	for i, j := range f.rng.Perm(len(f.Jobs)) {
		f.Jobs[j].Family = name(f.rng.IntN(count))
		if i < count { // so that every family has a job
			f.Jobs[j].Family = name(i)
		}
	}
	for from := range count {
		for to := range count {
			if from != to {
				duration := math.Ceil(longest * uniform(f.rng, 0.05, 1))
				f.Setups = append(f.Setups, Setup{From: name(from), To: name(to), Duration: duration})
			}
		}
	}
	if count > 1 && f.rng.IntN(5) == 0 {
		for m := range f.Machines {
			f.Machines[m].Family = name(f.rng.IntN(count))
		}
	}
}

// drawReleases spreads the jobs over a part of the span. In one shop of five, the machines are busy at first.
func (f *furnishing) drawReleases() {
	latest := f.span * uniform(f.rng, 0.15, 0.9)
	for j := range f.Jobs {
		f.Jobs[j].Release = math.Floor(latest * f.rng.Float64())
	}
	if f.rng.IntN(5) == 0 {
		for m := range f.Machines {
			f.Machines[m].Available = math.Floor(3 * f.meanWork * f.rng.Float64())
		}
	}
}

// drawDueTimes allows each job a multiple of its work and, in half the shops, a share of the span.
func (f *furnishing) drawDueTimes() {
	least := uniform(f.rng, 1, 1.6)
	most := least + uniform(f.rng, 0.4, 1.6)
	queue := f.span * uniform(f.rng, 0, 0.6) * float64(f.rng.IntN(2))
	weights := [][]float64{{1}, {1, 2, 2, 4}, {1, 2, 4}, {1, 2, 3, 4, 5, 6, 7, 8}}[f.rng.IntN(4)]
	for j := range f.Jobs {
		job := &f.Jobs[j]
		job.Due = new(math.Round(job.Release + f.jobWork[j]*uniform(f.rng, least, most) + queue*f.rng.Float64()))
		job.Weight = weights[f.rng.IntN(len(weights))]
	}
}

// drawPower mostly lets a faster machine use more energy for the same work.
func (f *furnishing) drawPower() {
	exponent, noise := uniform(f.rng, 1.5, 3.5), uniform(f.rng, 0.05, 0.5)
	idle := logUniform(f.rng, 0.05, 1)
	for m := range f.Machines {
		power := 5 * math.Pow(f.speeds[m], exponent) * logNormal(f.rng, noise)
		f.Machines[m].Power = max(math.Round(10*power)/10, 0.1)
		f.Machines[m].IdlePower = min(math.Round(100*idle*uniform(f.rng, 0.7, 1.3))/100, f.Machines[m].Power)
	}
}

// drawCosts lets a cost fall as the duration grows, or follow a machine's rate, or be arbitrary.
func (f *furnishing) drawCosts() {
	kind := f.rng.IntN(4)
	rates := make([]float64, len(f.Machines))
	for m := range rates {
		rates[m] = f.speeds[m] * f.speeds[m] * logNormal(f.rng, 0.3)
	}
	for _, job := range f.Jobs {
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
					mode.Cost = math.Round(2 * f.meanWork * f.rng.Float64())
				default:
					mode.Cost = math.Round(f.meanWork) + longest - mode.Duration
				}
			}
		}
	}
}
