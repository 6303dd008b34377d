package raw

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
)

// scales are what random episodes have shown of a problem. Their text is the name of a view, so a checkpoint holds
// them, and its network is always shown an instance as it was in training.
type scales struct {
	Version    int      `json:"version"`
	Objectives []string `json:"objectives"`
	// Units has the amount of each objective that counts as one under a weight.
	Units []float64 `json:"units"`
	// Growths has the mean by which each total grows in an episode, and Spreads about its range on one instance.
	Growths []float64 `json:"growths"`
	Spreads []float64 `json:"spreads"`
	Steps   float64   `json:"steps"`
	// MostOffered has the most candidates that a step had, and the most options that a candidate had.
	MostOffered [2]int `json:"most_offered"`

	Node      []column `json:"node,omitempty"`
	Candidate []column `json:"candidate,omitempty"`
	Option    []column `json:"option,omitempty"`
	// Preview, unless it is empty, is of the least and the greatest value of each feature among a candidate's options.
	// Those then count as features of the candidate.
	Preview []column `json:"preview,omitempty"`
}

// scalesVersion rises when the same scales would give other features.
const scalesVersion = 1

// column describes one raw feature.
type column struct {
	Mean      float32 `json:"m"`
	Deviation float32 `json:"d"`
	// Within is the deviation among the offers of one step.
	Within float32 `json:"w"`
	// Small is a small size of the feature, and Large a large one.
	Small float32 `json:"s"`
	Large float32 `json:"l"`
}

func (s *scales) String() string {
	text, _ := json.Marshal(s) // every number is finite
	return string(text)
}

func parseScales(text string) (*scales, error) {
	s := new(scales)
	if err := json.Unmarshal([]byte(text), s); err != nil {
		return nil, errors.New("expected the scales that a run of this problem has stored")
	}
	count := len(s.Objectives)
	unusable := func(c column) bool { return min(c.Deviation, c.Within, c.Small) <= 0 || c.Large < c.Small }
	switch {
	case s.Version != scalesVersion:
		return nil, fmt.Errorf("the scales have version %d, and this program reads version %d", s.Version, scalesVersion)
	case count < 1 || count > envs.MaxObjectives || len(s.Units) != count || len(s.Growths) != count || len(s.Spreads) != count,
		slices.Min(s.Units) <= 0 || slices.Min(s.Spreads) <= 0 || s.Steps < 1,
		len(s.Preview) != 0 && len(s.Preview) != 2*len(s.Option),
		slices.ContainsFunc(slices.Concat(s.Node, s.Candidate, s.Option, s.Preview), unusable):
		return nil, errors.New("the stored scales are damaged")
	}
	return s, nil
}

// normalizer turns one raw feature into numbers of the order of one.
type normalizer struct{ mean, perDeviation, perWithin, perSmall, perOctaves float32 }

func normalizers(columns ...[]column) (all []normalizer) {
	for _, c := range slices.Concat(columns...) {
		all = append(all, normalizer{c.Mean, 1 / c.Deviation, 1 / c.Within, 1 / c.Small, 4 / octaves(c.Large/c.Small)})
	}
	return all
}

// standard is the value in deviations from the mean.
func (n *normalizer) standard(v float32) float32 { return damped((v - n.mean) * n.perDeviation) }

// above is how far the value lies above the least of its step, in the usual deviations there.
func (n *normalizer) above(v, least float32) float32 { return damped((v - least) * n.perWithin) }

// magnitude is logarithmic, so that small values can be told apart beside huge ones, and ratios become differences.
func (n *normalizer) magnitude(v float32) float32 {
	if v < 0 {
		return -octaves(-v*n.perSmall)*n.perOctaves - 2
	}
	return octaves(v*n.perSmall)*n.perOctaves - 2
}

// bound keeps a value that is far from all that was measured from overflowing.
const bound = 1e6

// damped leaves values of the order of one nearly as they are, and makes larger ones grow as their root.
func damped(v float32) float32 {
	const knee = 8
	v = min(max(v, -bound), bound)
	return v / float32(math.Sqrt(float64(1+max(v, -v)/knee)))
}

// octaves is log2(1 + v) at the powers of two, and straight between them. It reads that off the number's bits.
func octaves(v float32) float32 {
	const fractionBits, bias = 23, 127
	return float32(int32(math.Float32bits(1+min(v, 1e30)))-bias<<fractionBits) / (1 << fractionBits)
}
