package gen_test

import (
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"os"

	"github.com/ppotrain/ppotrain/gen"
)

// Draw three workflows into a dataset, and read them back.
func Example() {
	generator := gen.DefaultWorkflowGenerator()
	generator.Tasks, generator.Devices = []int{12}, []int{4}
	if err := generator.Validate(); err != nil {
		log.Fatal(err)
	}

	file, err := os.CreateTemp("", "*.npz")
	if err != nil {
		log.Fatal(err)
	}
	err = gen.WriteWorkflows(file, 3, func(index int) (*gen.Workflow, error) {
		return generator.Generate(rand.New(rand.NewPCG(1, uint64(index)))), nil
	})
	if err := errors.Join(err, file.Close()); err != nil {
		log.Fatal(err)
	}

	workflows, err := gen.ReadWorkflows(file.Name())
	if err := errors.Join(err, os.Remove(file.Name())); err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(workflows), "workflows of", len(workflows[0].Tasks), "tasks on", len(workflows[0].Devices), "devices")
	// Output: 3 workflows of 12 tasks on 4 devices
}
