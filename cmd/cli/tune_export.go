package cli

import (
	"os"
	"path/filepath"
	"strconv"

	"github.com/ppotrain/ppotrain/envs/simulator"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/output"
)

// numberedFolders returns the entries of a folder that are named by a number beyond some count.
func numberedFolders(dir string, beyond int) (paths []string) {
	entries, _ := os.ReadDir(dir) // it may not exist yet
	for _, entry := range entries {
		if n, err := strconv.Atoi(entry.Name()); err == nil && n > beyond {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// checkExports is the rule of [output.Check] for the folders of the best configurations. Their files are the simulator's,
// in any format, so an earlier one is known by its file of knobs.
func checkExports(dir string, inputs []string) error {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return fault.Inputf("the best configurations go in the folder %s, which is a file; choose another --out", dir)
	}
	for _, folder := range numberedFolders(dir, 0) {
		for _, input := range inputs {
			if input != "" && output.Inside(input, folder) {
				return fault.Inputf("writing to %s would overwrite the input %s; copy that elsewhere first", folder, input)
			}
		}
		entries, unlisted := os.ReadDir(folder)
		if _, err := os.Stat(filepath.Join(folder, simulator.KnobsFile)); err != nil && (unlisted != nil || len(entries) > 0) {
			return fault.Inputf("this would overwrite %s, which is not a configuration as ppotrain wrote it; "+
				"choose another --out, or move that away", folder)
		}
	}
	return nil
}

// export writes a numbered folder for each of the best. Where an earlier search wrote more, it removes the files
// of the same names from the further folders, and leaves anything else.
func (r *tuneReport) export(dir string, best []int) (err error) {
	var names []string
	for n, i := range best {
		names, err = r.sim.Export(filepath.Join(dir, strconv.Itoa(n+1)), r.trials[i].Point)
		if err != nil {
			return err
		}
	}
	for _, stale := range numberedFolders(dir, len(best)) {
		for _, name := range append(names, ".") {
			_ = os.Remove(filepath.Join(stale, name)) // it may be absent, or a folder that holds more
		}
	}
	return nil
}
