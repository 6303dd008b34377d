package astra

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/internal/textfile"
)

const maxSettingsBytes = 1 << 20

var (
	jsonSystem  = regexp.MustCompile(`\A\s*\{`)
	yamlNetwork = regexp.MustCompile(`(?m)^\s*npus_count\s*:`)
)

// CheckVersion refuses the program and the inputs of ASTRA-sim 2, and names the file. Any of the paths may be empty
// or wrong, which is left to the file's reader.
func CheckVersion(program, system string, networks, workloads []string) error {
	refuse := func(path, what string) error {
		return fmt.Errorf("%s: this is ASTRA-sim 2's %s, but the preset drives ASTRA-sim 1.0; build the branch "+
			"ASTRA-sim-1.0 and use its inputs, or run version 2 from a --spec of your own (see docs/simulator.md)",
			path, what)
	}
	if holds(system, jsonSystem) {
		return refuse(system, "system file, in JSON")
	}
	if i := slices.IndexFunc(networks, func(path string) bool { return holds(path, yamlNetwork) }); i >= 0 {
		return refuse(networks[i], "network file, in YAML")
	}
	if i := slices.IndexFunc(workloads, isChakra); i >= 0 {
		return refuse(workloads[i], "workload, a Chakra trace")
	}
	if strings.HasPrefix(filepath.Base(program), "AstraSim_Analytical_Congestion_") {
		return refuse(program, "program")
	}
	return nil
}

func holds(path string, sign *regexp.Regexp) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	text, _ := textfile.Read(path, maxSettingsBytes)
	return sign.Match(text)
}

// isChakra takes one NPU's trace, or the prefix by which version 2 names them all.
func isChakra(path string) bool {
	_, notFile := os.Stat(path)
	_, notPrefix := os.Stat(path + ".0.et")
	return filepath.Ext(path) == ".et" || notFile != nil && notPrefix == nil
}
