package importer_test

import (
	"fmt"
	"log"

	"github.com/ppotrain/ppotrain/gen/importer"
)

// Read a platform, and a task list that is to run on it.
func Example() {
	platform, _, err := importer.LoadPlatform("../../examples/platform.csv")
	if err != nil {
		log.Fatal(err)
	}
	w, warnings, err := importer.ReadWorkflow("../../examples/video.yaml", platform.Devices)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(w.Tasks), "tasks,", len(w.Dependencies), "dependencies,", len(warnings), "warnings")
	fmt.Printf("%s takes %g s on %s\n", w.Tasks[0].ID, w.Duration(0, 0), w.Devices[0].Name)
	// Output:
	// 18 tasks, 28 dependencies, 0 warnings
	// fetch takes 40 s on desktop-0
}
