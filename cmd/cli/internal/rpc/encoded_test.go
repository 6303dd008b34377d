package rpc

import (
	"runtime"
	"slices"
	"strconv"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/wire"
)

func heapBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// A field that is added to the schema must not make a message outgrow its estimate.
func TestADecodedMessageFitsItsEstimate(t *testing.T) {
	const many = 20_000
	tasks := func(count int, task *wire.Task) *wire.Workflow {
		return &wire.Workflow{Tasks: slices.Repeat([]*wire.Task{task}, count)}
	}
	durations := map[string]float64{}
	for i := range many {
		durations[strconv.Itoa(i)] = 0
	}
	for name, message := range map[string]proto.Message{
		"options":    &wire.StepRequest{Options: slices.Repeat([]*wire.Options{{}}, many)},
		"edges":      &wire.StepRequest{Graph: &wire.Graph{Edges: make([]int32, 10*many)}},
		"work":       &wire.Placement{Work: make([]float64, 10*many)},
		"tasks":      tasks(many, &wire.Task{}),
		"parents":    tasks(1, &wire.Task{Parents: slices.Repeat([]string{"ab"}, many)}),
		"small maps": tasks(many, &wire.Task{Durations: map[string]float64{"": 0}, InputBytes: map[string]float64{"": 0}}),
		"one map":    tasks(1, &wire.Task{Durations: durations}),
		"devices":    &wire.Workflow{Devices: slices.Repeat([]*wire.Device{{}}, many)},
		"jobs":       &wire.Workload{Jobs: slices.Repeat([]*wire.Job{{}}, many)},
	} {
		for json, marshal := range map[bool]func(any) ([]byte, error){false: binary{}.Marshal, true: strictJSON("").Marshal} {
			data, err := marshal(message)
			if err != nil {
				t.Fatal(err)
			}
			encoded, decoded, before := Encoded{data, json}, message.ProtoReflect().New(), heapBytes()
			if err := encoded.Decode(decoded.Interface()); err != nil {
				t.Fatal(err)
			}
			held, estimate := heapBytes()-before, encoded.DecodedBytes(decoded.Descriptor())
			const slack = 64 << 10 // for the library's tables, and the rounding to pages
			if held > estimate+slack || !proto.Equal(decoded.Interface(), message) {
				t.Errorf("%s, JSON %t: %d bytes were estimated at %d, or decoded wrongly", name, json, held, estimate)
			}
		}
	}
}
