package parallel

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
)

// Stream names one use of randomness. The values are part of what a seed means, so they never change.
type Stream uint64

// The streams.
const (
	ParameterStream Stream = iota + 1
	TrainingStream
	ActionStream
	MinibatchStream
	ValidationStream
	DatasetStream
	EvaluationStream
	WeightStream
	NoiseStream
	ImitationStream
	BootstrapStream
)

// Rand returns the stream's generator for one pair of counters, such as an update and an environment.
func (s Stream) Rand(seed uint64, major, minor int) *rand.Rand {
	var key [32]byte
	for i, word := range []uint64{seed, uint64(s), uint64(major), uint64(minor)} {
		binary.LittleEndian.PutUint64(key[8*i:], word)
	}
	return rand.New(rand.NewChaCha8(key))
}

// Text names the generator that Rand returns, for another process.
func (s Stream) Text(seed uint64, major, minor int) string {
	return fmt.Sprintf("%d/%d/%d/%d", seed, s, major, minor)
}

// ParseStream returns the generator that a text names.
func ParseStream(text string) (*rand.Rand, error) {
	var seed uint64
	var s Stream
	var major, minor int
	if _, err := fmt.Sscanf(text, "%d/%d/%d/%d", &seed, &s, &major, &minor); err != nil {
		return nil, fmt.Errorf("%.40q names no random stream: %w", text, err)
	}
	return s.Rand(seed, major, minor), nil
}
