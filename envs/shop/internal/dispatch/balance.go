package dispatch

import (
	"slices"

	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
)

// balance prices the largest load. It expects a mode for every operation, so that a rule knows early which machines
// will be full. The 16-norm of the loads stands for the largest.
type balance struct {
	price    float64       // of a unit of the largest load
	expected []*floor.Mode // by operation
	load     []float64     // by machine, of the expected modes
	// scale is one over the largest load, and sum is that of the scaled loads' 16th powers.
	scale, sum float64
}

// newBalance starts from the cheapest modes, and lets each operation in turn choose again, a few times over.
func newBalance(shop *floor.Shop, prices *floor.Prices, price float64) *balance {
	b := &balance{price: price, load: make([]float64, len(shop.Machines))}
	for _, o := range shop.Operations {
		mode := cheapest(o.Modes, func(m *floor.Mode) float64 {
			return prices.Mode(m) + price*m.Duration/float64(len(b.load))
		})
		b.expected = append(b.expected, mode)
		b.load[mode.Machine] += mode.Duration
	}
	b.rescale()
	const passes = 3
	for range passes {
		for op, o := range shop.Operations {
			b.expect(int32(op), cheapest(o.Modes, func(m *floor.Mode) float64 {
				return prices.Mode(m) + b.charge(int32(op), m)
			}))
		}
	}
	return b
}

func cheapest(modes []floor.Mode, price func(*floor.Mode) float64) *floor.Mode {
	best := &modes[0]
	least := price(&modes[0])
	for i := 1; i < len(modes); i++ {
		if p := price(&modes[i]); p < least {
			best = &modes[i]
			least = p
		}
	}
	return best
}

// charge returns the price of the load that an operation would have in a mode.
func (b *balance) charge(op int32, mode *floor.Mode) float64 {
	midway := b.load[mode.Machine] + mode.Duration/2
	if mode == b.expected[op] {
		midway -= mode.Duration
	}
	return b.price * mode.Duration * min(power16(midway*b.scale)/b.sum, 1)
}

func (b *balance) expect(op int32, mode *floor.Mode) {
	if was := b.expected[op]; mode != was {
		b.load[was.Machine] -= was.Duration
		b.load[mode.Machine] += mode.Duration
		b.expected[op] = mode
		b.rescale()
	}
}

func (b *balance) rescale() {
	b.scale = 1
	if most := slices.Max(b.load); most > 0 {
		b.scale = 1 / most
	}
	b.sum = 0
	for _, load := range b.load {
		b.sum += power16(load * b.scale)
	}
	b.sum = max(b.sum, 1)
}

func power16(x float64) float64 {
	x *= x
	x *= x
	x *= x
	return x * x
}
