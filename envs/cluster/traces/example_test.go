package traces_test

import (
	"fmt"
	"log"

	"github.com/ppotrain/ppotrain/envs/cluster/traces"
)

// A job is faster on more GPUs, and uses each of them less well.
func Example() {
	set, err := traces.Synthetic("")
	if err != nil {
		log.Fatal(err)
	}
	application, err := set.Application("synthetic-large")
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range application.Profile(4)[:4] {
		fmt.Printf("GPUs %d, batch %d: %.1f hours, efficiency %.2f\n", c.GPUs, c.Batch, c.Seconds/3600, c.Efficiency)
	}
	// Output:
	// GPUs 1, batch 128: 67.0 hours, efficiency 1.00
	// GPUs 2, batch 256: 34.8 hours, efficiency 0.96
	// GPUs 4, batch 512: 18.3 hours, efficiency 0.92
	// GPUs 6, batch 1024: 14.8 hours, efficiency 0.76
}
