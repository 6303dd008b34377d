// Package astra knows the files of ASTRA-sim 1.0 with its analytical back end: it checks the inputs for the mistakes
// that the simulator takes in silence or dies on, and reads the results.
//
// Errors name the line, and leave the file to the caller.
package astra

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// System is a system file's values by key.
type System map[string]string

var systemWords = map[string][]string{
	"scheduling-policy":          {"LIFO", "FIFO"},
	"collective-optimization":    {"baseline", "localBWAware"},
	"intra-dimension-scheduling": {"FIFO", "SCF", "smallestFirst", "RG", "lessRemainingPhaseFirst"},
	"inter-dimension-scheduling": {"baseline", "ascending", "themis", "offlineGreedy", "themisFlex", "offlineGreedyFlex", "roundRobin"},
}

// systemNumbers gives the least value of each numeric key.
var systemNumbers = map[string]float64{
	"preferred-dataset-splits": 1, "active-chunks-per-dimension": 1, "endpoint-delay": 0, "local-reduction-delay": 0,
	"L": 0, "o": 0, "g": 0, "G": 0, "model-shared-bus": 0, "boost-mode": 0, "seprate-log": 0,
}

var (
	collectives = []string{"all-reduce-implementation", "all-gather-implementation",
		"reduce-scatter-implementation", "all-to-all-implementation"}
	algorithm   = regexp.MustCompile(`^(ring|oneRing|doubleBinaryTree|(direct|oneDirect)\d{0,5}|halvingDoubling|oneHalvingDoubling)$`)
	plainNumber = regexp.MustCompile(`^\d+(\.\d*)?$`)
)

// SystemKeys lists the keys that a system file may have.
func SystemKeys() []string {
	return slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Keys(systemWords)),
		slices.Collect(maps.Keys(systemNumbers)), collectives)))
}

// ParseSystem checks a system file on its own.
func ParseSystem(text []byte) (s System, warnings []string, err error) {
	s = System{}
	for i, line := range strings.Split(string(text), "\n") {
		words := strings.Fields(line)
		if len(words) == 0 {
			continue
		}
		key, colon := strings.CutSuffix(words[0], ":")
		if _, twice := s[key]; twice {
			err = fmt.Errorf("%s is there twice; keep one", key)
		} else if !colon || len(words) != 2 {
			err = fmt.Errorf(`found %.60q; ASTRA-sim needs "key: value", with the space, and takes no comments`, line)
		} else {
			s[key] = words[1]
			err = checkSystemValue(key, words[1])
		}
		if err != nil {
			return nil, nil, fmt.Errorf("line %d: %w", i+1, err)
		}
		if whole, fraction, _ := strings.Cut(s[key], "."); systemNumbers[key] == 1 && strings.Trim(fraction, "0") != "" {
			warnings = append(warnings, fmt.Sprintf("line %d: ASTRA-sim reads the %s %s as %s", i+1, key, s[key], whole))
		}
	}
	for _, key := range append([]string{"scheduling-policy", "collective-optimization", "preferred-dataset-splits"}, collectives...) {
		if s[key] == "" {
			return nil, nil, fmt.Errorf("%s is missing", key)
		}
	}
	return s, warnings, nil
}

func checkSystemValue(key, value string) error {
	if least, numeric := systemNumbers[key]; numeric {
		if v, _ := strconv.ParseFloat(value, 64); !plainNumber.MatchString(value) || v < least || v > math.MaxInt32 {
			return fmt.Errorf("%s is %.40q; it must be a plain number from %v to %d", key, value, least, math.MaxInt32)
		}
		return nil
	}
	if words, found := systemWords[key]; found {
		if !slices.Contains(words, value) {
			return fmt.Errorf("%s is %.40q; choose from %s", key, value, strings.Join(words, ", "))
		}
		return nil
	}
	if !slices.Contains(collectives, key) {
		return fmt.Errorf("unknown key %.40q; the keys are %s", key, strings.Join(SystemKeys(), ", "))
	}
	for name := range strings.SplitSeq(value, "_") {
		if !algorithm.MatchString(name) {
			return fmt.Errorf("%s has %.40q; join ring, direct, halvingDoubling or doubleBinaryTree with _, one for each dimension", key, name)
		}
	}
	return nil
}

// Fits checks a system against a network. With too few algorithms, ASTRA-sim would skip dimensions and report a time
// that is far too good.
func (s System) Fits(n *Network) error {
	for _, key := range collectives {
		names := strings.Split(s[key], "_")
		if len(names) == 1 && strings.HasPrefix(names[0], "one") { // it spans every dimension
			continue
		}
		if len(names) != len(n.Units) {
			return fmt.Errorf("%s names %d of the algorithms for the network's %d dimensions; it needs one for each", key, len(names), len(n.Units))
		}
		for d, name := range names {
			if units := int(n.Units[d]); name == "halvingDoubling" && units&(units-1) != 0 {
				return fmt.Errorf("%s has halvingDoubling on dimension %d, whose %d units are no power of two", key, d, units)
			}
		}
	}
	return nil
}
