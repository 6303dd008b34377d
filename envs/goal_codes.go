package envs

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Code names the weights in files and flags. For two objectives it joins their tenths, as in "73", "100" and "010", or is
// like "t0.25" if the first is no whole tenth. With more it lists them all, as in "t0.25_0.25_0.5".
func (g Goal) Code() string {
	weights := g.Weights.Array()
	listed := weights[:1]
	switch tenths := math.Round(10 * g.Weights.Time); {
	case g.Weights.Fourth != 0:
		listed = weights[:4]
	case g.Weights.Third != 0:
		listed = weights[:3]
	case tenths/10 == g.Weights.Time:
		return strconv.Itoa(int(tenths)) + strconv.Itoa(10-int(tenths))
	}
	var texts []string
	for _, weight := range listed {
		texts = append(texts, strconv.FormatFloat(weight, 'g', -1, 64))
	}
	return "t" + strings.Join(texts, "_")
}

// ParseCode is the inverse of [Goal.Code]. It also takes the "w" that file names put before a code, and
// proportions such as "2:1:1".
func ParseCode(code string) (Goal, error) {
	text := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(code)), "w")
	for _, goal := range Goals(2) {
		if goal.Code() == text {
			return goal, nil
		}
	}
	if goal := parseProportions(strings.Split(text, ":")); goal.Valid() {
		return goal, nil
	}
	if list, found := strings.CutPrefix(text, "t"); found {
		if goal := parseWeights(strings.Split(list, "_")); goal.Valid() {
			return goal, nil
		}
	}
	return Goal{}, fmt.Errorf(
		"%q is not a weight code: use 010 19 28 37 46 55 64 73 82 91 100, or t and a time weight, as in t0.25, "+
			"or proportions, as in 2:1:1", code)
}

// parseProportions returns a goal that is not valid for anything but two to four amounts.
func parseProportions(texts []string) Goal {
	amounts := parseWeights(texts).Weights
	if len(texts) < 2 || amounts.Sum() == 0 {
		return Goal{}
	}
	return Weighted(amounts)
}

// parseWeights returns a goal that is not valid for anything but a few weights.
func parseWeights(texts []string) (goal Goal) {
	const most = 1e100
	for i, text := range texts {
		weight, err := strconv.ParseFloat(text, 64)
		if err != nil || !(weight >= 0 && weight <= most) || i >= MaxObjectives {
			return Goal{}
		}
		goal.Weights.Set(i, math.Abs(weight)) // -0 is 0
	}
	if len(texts) == 1 {
		return TimeWeight(goal.Weights.Time)
	}
	return goal
}
