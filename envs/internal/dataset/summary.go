package dataset

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/ppotrain/ppotrain/envs"
)

// Count states a whole number.
func Count(key, label string, n int) envs.Fact {
	return envs.Fact{Label: label, Text: strconv.Itoa(n), Key: key, Value: []byte(strconv.Itoa(n))}
}

// Spread is the range and the mean of some finite values.
type Spread struct {
	Min   float64 `json:"min"`
	Mean  float64 `json:"mean"`
	Max   float64 `json:"max"`
	count float64
}

// Add counts a value.
func (s *Spread) Add(v float64) {
	s.count++
	if s.count == 1 {
		s.Min, s.Max = v, v
	}
	s.Min = min(s.Min, v)
	s.Mean += (v - s.Mean) / s.count
	s.Max = max(s.Max, v)
}

// Fact states the spread. Its key is the label in snake case.
func (s *Spread) Fact(label string) envs.Fact {
	value, _ := json.Marshal(s) // the values are finite
	text := fmt.Sprintf("%.6g to %.6g, mean %.6g", s.Min, s.Max, s.Mean)
	return envs.Fact{Label: label, Text: text, Key: strings.ReplaceAll(strings.ToLower(label), " ", "_"), Value: value}
}
