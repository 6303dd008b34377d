// Package graphhash hashes a labelled graph so that the numbering of its nodes and the order of its edges do not count.
//
// It is the Weisfeiler-Leman hash: round by round, each node's colour takes in those of its neighbours. Runs store these
// hashes, so the arithmetic must not change.
package graphhash

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
)

// Label stands for the numbers of a node or of an edge.
type Label uint64

// LabelOf returns the label of some numbers in their order. It rounds them to about 11 digits, since the last ones of a
// sum depend on the order of its terms.
func LabelOf(values ...float64) (label Label) {
	const dropped = 16 // bits
	for _, v := range values {
		if v == 0 {
			v = 0 // and not -0
		}
		label = mix(label + Label((math.Float64bits(v)+1<<(dropped-1))>>dropped))
	}
	return label
}

// mix is one step of SplitMix64.
func mix(x Label) Label {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Edges visits each directed edge of a graph. It is called once a round, so that a dense graph is never stored.
type Edges func(visit func(from, to int, label Label))

// Rounds end once they tell no more nodes apart. After the fewest, they also end when they have made the most visits
// to nodes and edges, which only a long chain of equal nodes needs.
const fewestRounds, mostVisits = 4, 2_000_000

// Sum returns a SHA-256 in hexadecimal.
func Sum(nodes []Label, edges Edges) string {
	colours := slices.Clone(nodes)
	next := make([]Label, len(nodes))
	var sorted []Label
	for round, visits, classes := 1, 0, 0; ; round++ {
		for node, colour := range colours {
			next[node] = mix(colour)
		}
		visits += len(nodes)
		edges(func(from, to int, label Label) {
			next[to] += mix(colours[from] + mix(label))
			next[from] += mix(colours[to] + mix(^label))
			visits++
		})
		colours, next = next, colours
		sorted = append(sorted[:0], colours...)
		slices.Sort(sorted)
		before := classes
		classes = countDistinct(sorted)
		if classes == before || (round >= fewestRounds && visits > mostVisits) {
			break
		}
	}
	hash := sha256.New()
	_ = binary.Write(hash, binary.LittleEndian, sorted) // a hash takes everything
	return fmt.Sprintf("%x", hash.Sum(nil))
}

func countDistinct(sorted []Label) (count int) {
	for i, label := range sorted {
		if i == 0 || label != sorted[i-1] {
			count++
		}
	}
	return count
}
