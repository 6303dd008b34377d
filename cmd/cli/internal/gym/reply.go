package gym

import (
	"bufio"
	"encoding/json"
	"unsafe"

	"github.com/ppotrain/ppotrain/envs"
)

// array is one of a reply's arrays. Each holds the environments' values one after another, with no padding.
type array int

const (
	rewardArray array = iota
	timeArray
	costArray
	objectiveArray
	terminatedArray
	truncatedArray
	stateArray
	candidateCounts
	candidateNodes
	candidateFeatures
	optionCounts
	optionIDs
	optionFeatures
	nodeCounts
	nodeFeatures
	edgeCounts
	edgeArray
	budgetArray
	objectivesArray
	datasetArray
	arrays
)

// heading describes an array. Its type is as NumPy writes it, in this machine's byte order.
type heading struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

var headings = [arrays]heading{
	rewardArray: {"reward", "f8"}, timeArray: {"time", "f8"}, costArray: {"cost", "f8"},
	objectiveArray: {"objective", "f8"}, terminatedArray: {"terminated", "b1"}, truncatedArray: {"truncated", "b1"},
	stateArray:      {"state", "f4"},
	candidateCounts: {"candidate_counts", "i4"}, candidateNodes: {"candidate_nodes", "i4"},
	candidateFeatures: {"candidate_features", "f4"},
	optionCounts:      {"option_counts", "i4"}, optionIDs: {"option_ids", "i4"},
	optionFeatures: {"option_features", "f4"},
	nodeCounts:     {"node_counts", "i4"}, nodeFeatures: {"node_features", "f4"},
	edgeCounts: {"edge_counts", "i4"}, edgeArray: {"edges", "i4"},
	budgetArray: {"budget", "f8"}, objectivesArray: {"objectives", "f8"}, datasetArray: {"dataset", "u1"},
}

// part is one environment's share of each array.
type part [arrays][]byte

func (p *part) reset() {
	for a := range p {
		p[a] = p[a][:0]
	}
}

func (p *part) size() (bytes int64) {
	for _, data := range p {
		bytes += int64(len(data))
	}
	return bytes
}

// put copies the values' memory, since encoding them one by one would take a quarter of a step's time.
func put[T bool | int32 | float32 | float64](p *part, a array, values ...T) {
	size := len(values) * int(unsafe.Sizeof(*new(T)))
	p[a] = append(p[a], unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), size)...)
}

func (p *part) putGraph(g envs.Graph) {
	put(p, nodeCounts, int32(g.Nodes))
	put(p, nodeFeatures, g.Features...)
	put(p, edgeCounts, int32(len(g.Edges)))
	for _, e := range g.Edges {
		put(p, edgeArray, e.From, e.To)
	}
}

func writeReply(out *bufio.Writer, slots []slot) error {
	var header struct {
		Bytes [arrays]int `json:"bytes"`
	}
	for i := range slots {
		for a, data := range &slots[i].shown {
			header.Bytes[a] += len(data)
		}
	}
	if err := json.NewEncoder(out).Encode(header); err != nil {
		return err
	}
	for a := range arrays {
		for i := range slots {
			_, _ = out.Write(slots[i].shown[a]) // the buffer keeps its first error for Flush
		}
	}
	return out.Flush()
}
