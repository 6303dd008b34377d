package gen

import "github.com/ppotrain/ppotrain/gen/importer"

// ReadWorkflow reads a workflow or a job shop.
//
// Deprecated: Use [importer.ReadWorkflow].
func ReadWorkflow(path string, platform []Device) (w *Workflow, warnings []string, err error) {
	return importer.ReadWorkflow(path, platform)
}

// ReadPlatform reads a list of devices.
//
// Deprecated: Use [importer.ReadPlatform].
func ReadPlatform(path string) ([]Device, error) { return importer.ReadPlatform(path) }
