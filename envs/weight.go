package envs

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Objectives are the two totals that a schedule is judged by. Lower is better.
type Objectives struct {
	Time float64 `json:"time"`
	Cost float64 `json:"cost"`
}

// Over returns o in units of scale.
func (o Objectives) Over(scale Objectives) Objectives {
	return Objectives{Time: o.Time / scale.Time, Cost: o.Cost / scale.Cost}
}

// Plus returns the sum of o and other.
func (o Objectives) Plus(other Objectives) Objectives {
	return Objectives{Time: o.Time + other.Time, Cost: o.Cost + other.Cost}
}

// Divided returns o divided by n, which makes a sum a mean.
func (o Objectives) Divided(n float64) Objectives { return o.Over(Objectives{Time: n, Cost: n}) }

// Weight is the weight of time in the objective, from 0 to 1. Cost has the rest.
type Weight float64

// AnyWeight stands for all weights, as that of a policy which takes the weight as an input. Its code is "any". It
// is not valid, and no episode has it.
const AnyWeight Weight = -1

// FrontWeight stands for the front policy, which is told a limit on the cost in place of a weight. Its code is "front".
// It is not valid, and no episode has it.
const FrontWeight Weight = -2

// Time returns the weight of time.
func (w Weight) Time() float64 { return float64(w) }

// Cost returns the weight of cost. It is rounded to twelve decimals, so that 0.7 leaves 0.3.
func (w Weight) Cost() float64 { return math.Round((1-float64(w))*1e12) / 1e12 }

// Valid reports whether w lies between 0 and 1.
func (w Weight) Valid() bool { return w >= 0 && w <= 1 }

// Objective returns the weighted sum of time and cost.
func (w Weight) Objective(o Objectives) float64 { return w.Time()*o.Time + w.Cost()*o.Cost }

// Prefers reports whether a is strictly better than b. Where one objective has no weight, it breaks ties.
func (w Weight) Prefers(a, b Objectives) bool {
	const rounding = 1e-12
	x, y := w.Objective(a), w.Objective(b)
	switch tied := math.Abs(x-y) <= rounding*math.Abs(y); {
	case !tied:
		return x < y
	case w == 1:
		return a.Cost < b.Cost
	case w == 0:
		return a.Time < b.Time
	}
	return false
}

// Code names the weight in files and flags: the tenths of time and of cost joined, as in "73", "100" and "010",
// or "t0.25" for a weight that is no whole tenth.
func (w Weight) Code() string {
	switch w {
	case AnyWeight:
		return "any"
	case FrontWeight:
		return "front"
	}
	if tenths := int(math.Round(10 * float64(w))); Weight(tenths)/10 == w {
		return strconv.Itoa(tenths) + strconv.Itoa(10-tenths)
	}
	return "t" + strconv.FormatFloat(float64(w), 'g', -1, 64)
}

// ParseCode is the inverse of [Weight.Code] for a valid weight. It also takes the "w" that file names put before a code.
func ParseCode(code string) (Weight, error) {
	text := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(code)), "w")
	for tenths := range 11 {
		if w := Weight(tenths) / 10; w.Code() == text {
			return w, nil
		}
	}
	if number, found := strings.CutPrefix(text, "t"); found {
		if v, err := strconv.ParseFloat(number, 64); err == nil && Weight(v).Valid() {
			return Weight(math.Abs(v)), nil
		}
	}
	return 0, fmt.Errorf("%q is not a weight code: use 010 19 28 37 46 55 64 73 82 91 100, or t and a time weight, as in t0.25", code)
}

// Weights returns the eleven weights of a whole sweep, in the order of training.
func Weights() []Weight { return []Weight{0.5, 0.6, 0.7, 0.8, 0.9, 1, 0.4, 0.3, 0.2, 0.1, 0} }
