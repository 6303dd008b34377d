package tune

import (
	"context"
	"math"
	"math/big"
	"slices"

	"github.com/ppotrain/ppotrain/envs/simulator"
)

// grid numbers the points and goes through them in long strides, which reach each one once. In plain order, a budget
// below the grid's size would never move the first knobs, and the first runs could all fail in one bad corner.
func (s *search) grid(ctx context.Context) error {
	one, size := big.NewInt(1), big.NewInt(1)
	for _, k := range s.space {
		size.Mul(size, big.NewInt(int64(len(k.Values))))
	}
	stride, _ := new(big.Float).Quo(new(big.Float).SetInt(size), big.NewFloat(math.Phi)).Int(nil)
	for new(big.Int).GCD(nil, nil, stride, size).Cmp(one) != 0 {
		stride.Add(stride, one)
	}
	points := make([]simulator.Point, s.Budget)
	for i := range points {
		number := new(big.Int).Mul(stride, big.NewInt(int64(i)))
		digit := new(big.Int)
		points[i] = make(simulator.Point, len(s.space))
		for k, knob := range slices.Backward(s.space) {
			number.DivMod(number, big.NewInt(int64(len(knob.Values))), digit)
			points[i][k] = int32(digit.Int64())
		}
	}
	return s.try(ctx, points)
}

// random draws points without repeats.
func (s *search) random(ctx context.Context) error {
	return s.try(ctx, s.fresh(s.Budget, func() simulator.Point { return s.space.Draw(s.rng) }))
}

// fresh returns points that are new, as many as the budget has room for. Where propose keeps repeating itself, it
// draws at random.
func (s *search) fresh(count int, propose func() simulator.Point) (points []simulator.Point) {
	const patience = 50
	taken := map[string]bool{}
	for repeats := 0; len(points) < min(count, s.Budget-len(s.trials)); repeats++ {
		p := propose()
		if repeats > patience {
			p = s.space.Draw(s.rng)
		}
		if !s.known(p) && !taken[p.Key()] {
			points = append(points, p)
			taken[p.Key()] = true
			repeats = 0
		}
	}
	return points
}

// population is how many of the best trials breed.
const population = 8

// ga is a steady-state genetic algorithm, with uniform crossover and a mutation of about one knob.
func (s *search) ga(ctx context.Context) error {
	err := s.try(ctx, s.fresh(population, func() simulator.Point { return s.space.Draw(s.rng) }))
	for err == nil && !s.done() {
		order := make([]int, len(s.trials))
		for i := range order {
			order[i] = i
		}
		s.rng.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		slices.SortStableFunc(order, func(i, j int) int { return s.beaten[i] - s.beaten[j] })
		parent := func() simulator.Point {
			return s.trials[order[min(s.rng.IntN(population), s.rng.IntN(population))]].Point
		}
		err = s.try(ctx, s.fresh(s.Batch, func() simulator.Point { return s.breed(parent(), parent()) }))
	}
	return err
}

func (s *search) breed(mother, father simulator.Point) simulator.Point {
	child := slices.Clone(mother)
	for k, knob := range s.space {
		if s.rng.IntN(2) == 0 {
			child[k] = father[k]
		}
		if s.rng.IntN(len(s.space)) != 0 {
			continue
		}
		count := int32(len(knob.Values))
		if knob.Ordered() && s.rng.IntN(2) == 0 {
			distance := 1 + s.rng.Int32N(1+count/10)
			direction := 2*s.rng.Int32N(2) - 1
			child[k] = min(max(child[k]+direction*distance, 0), count-1)
		} else {
			child[k] = s.rng.Int32N(count)
		}
	}
	return child
}
