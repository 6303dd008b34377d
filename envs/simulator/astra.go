package simulator

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ppotrain/ppotrain/envs/simulator/internal/astra"
)

// astraSettings choose the preset for ASTRA-sim 1.0.
type astraSettings struct {
	binary, system      string
	networks, workloads []string
	networkKnobs        bool
}

func (a *astraSettings) wanted() bool {
	return a.binary != "" || a.system != "" || len(a.networks)+len(a.workloads) > 0 || a.networkKnobs
}

const systemFile, networkFile, workloadFile = "system.txt", "network.json", "workload.txt"

// applyAstra fills in whatever the spec leaves open.
func (s *spec) applyAstra() error {
	a := &s.astra
	if err := astra.CheckVersion(a.binary, a.system, a.networks, a.workloads); err != nil {
		return err
	}
	if a.binary == "" || a.system == "" || len(a.networks) == 0 || len(a.workloads) == 0 {
		return errors.New("ASTRA-sim needs all of --astra-sim, --system, --network and --workload, as flags or as keys of the spec")
	}
	if s.file(systemFile) != nil || s.file(networkFile) != nil || s.file(workloadFile) != nil {
		return errors.New("with ASTRA-sim, name its inputs under system, network and workload, and not under files")
	}
	s.files = append(s.files, fileSpec{systemFile, []string{a.system}},
		fileSpec{networkFile, a.networks}, fileSpec{workloadFile, a.workloads})
	if s.objectives == nil {
		s.totals = []string{cmp.Or(s.totals[0], "CommsTime"), cmp.Or(s.totals[1], "Cost")}
	}

	// The spec's command holds further arguments, which replace those of the same name.
	arguments := slices.DeleteFunc([]string{"--num-passes=5", "--comm-scale=50", "--total-stat-rows=1", "--stat-row=0"}, func(own string) bool {
		name, _, _ := strings.Cut(own, "=")
		return slices.ContainsFunc(s.command, func(given string) bool { return strings.HasPrefix(given+"=", name+"=") })
	})
	s.command = slices.Concat([]string{
		a.binary, "--network-configuration=" + networkFile, "--system-configuration=" + systemFile,
		"--workload-configuration=" + workloadFile,
		"--path=./", "--run-name=" + astra.RunName,
	}, arguments, s.command)

	if len(s.knobs) == 0 {
		for _, k := range [][2]string{
			{"preferred-dataset-splits", "2 4 8 16 32"}, {"active-chunks-per-dimension", "1 2 4 8 16 32"},
			{"scheduling-policy", "FIFO LIFO"},
			{"collective-optimization", "baseline localBWAware"}, {"intra-dimension-scheduling", "FIFO SCF"},
			{"inter-dimension-scheduling", "baseline themis"},
		} {
			s.knobs = append(s.knobs, knobSpec{Knob: Knob{k[0], strings.Fields(k[1])}, keys: []string{k[0]}})
		}
	}
	for i := range s.knobs {
		if k := &s.knobs[i]; k.file == "" && !s.mentions(k.Name) {
			k.file = networkFile
			if slices.Contains(astra.SystemKeys(), k.keys[0]) {
				k.file = systemFile
			}
		}
	}
	return nil
}

// checkAstraSources checks each input as it was given, and adds the network knobs.
func (s *Simulator) checkAstraSources() error {
	var networks []*astra.Network
	for _, f := range s.spec.files {
		for _, path := range f.sources {
			var warnings []string
			var err error
			switch text := s.sources[path]; f.name {
			case systemFile:
				_, warnings, err = astra.ParseSystem(text)
			case workloadFile:
				warnings, err = astra.CheckWorkload(text)
			case networkFile:
				network, networkErr := astra.ParseNetwork(text)
				networks = append(networks, network)
				err = networkErr
			}
			if err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
			for _, warning := range warnings {
				s.warnings = append(s.warnings, path+": "+warning)
			}
		}
	}
	if !s.spec.astra.networkKnobs {
		return nil
	}
	for _, other := range networks {
		if !slices.Equal(other.Bandwidths, networks[0].Bandwidths) {
			return errors.New("--network-knobs starts from one list of bandwidths, but the networks have several; write the knobs in a spec")
		}
	}
	for d, bandwidth := range networks[0].Bandwidths {
		k := knobSpec{Knob: Knob{Name: "link-bandwidth." + strconv.Itoa(d)}, file: networkFile}
		for _, factor := range []float64{0.5, 1, 2, 4} {
			k.Values = append(k.Values, strconv.FormatFloat(bandwidth*factor, 'f', -1, 64))
		}
		k.keys = []string{k.Name}
		s.spec.knobs = append(s.spec.knobs, k)
	}
	return nil
}

// checkAstraFiles checks one configuration.
func checkAstraFiles(files map[string][]byte) error {
	network, err := astra.ParseNetwork(files[networkFile])
	if err != nil {
		return fmt.Errorf("%s: %w", networkFile, err)
	}
	system, _, err := astra.ParseSystem(files[systemFile])
	if err == nil {
		err = system.Fits(network)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", systemFile, err)
	}
	return nil
}
