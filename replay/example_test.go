package replay_test

import (
	"fmt"
	"log"

	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/replay"
)

// Three tasks of four cores take two turns on a machine of eight.
func ExampleEngine_Predict() {
	w := &gen.Workflow{Devices: []gen.Device{{Name: "node-0", Speed: 1, Bandwidth: 125, Cores: 8}}}
	for i := range 3 {
		w.Tasks = append(w.Tasks, gen.Task{ID: fmt.Sprint("align-", i), Work: 100, Cores: 4})
	}
	prediction, err := replay.Engine{Overhead: 10, Dispatch: 1}.Predict(w, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(prediction.Time, prediction.Tasks)
	// Output: 220 [{0 0 110} {0 1 111} {0 110 220}]
}
