package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/owndata"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/solve"
	"github.com/ppotrain/ppotrain/validate"
)

// counted returns the names of the instances that count in an evaluation's figures, and tells of the others.
func (s *testbed) counted(e validate.Evaluation) (names []string) {
	kept := e.Counted()
	var copies []owndata.Known
	for i, k := range s.known {
		if _, counts := slices.BinarySearch(kept, i); counts {
			names = append(names, k.Name)
		} else {
			copies = append(copies, k)
		}
	}
	if len(copies) > 0 {
		notef("copies of an instance count once, which leaves %d of %d; the copies are %s",
			len(kept), len(s.known), owndata.Names(copies))
	}
	return names
}

// checkFairness tells of anything that would make a testbed's figures mislead.
func (s *testbed) checkFairness(methods solve.Methods) error {
	if !methods.Has(solve.Policy) {
		return s.warnOfTraining()
	}
	for i, policies := range s.policies {
		weighted, _ := policies.Weighted() // binding the method has reported any fault
		policy := weighted[envs.Conditioned]
		if policy != nil && policy.Model().IgnoresWeight() {
			notef("warning: %s was trained with --conditioned --encoder none by a version in which that hid the weight, "+
				"so it does not show what the encoder is worth; train it again with --fresh", s.sources[i])
		}
	}
	return s.warnOfTraining()
}

// warnOfTraining names the instances that one of a testbed's runs has trained on, or picked its checkpoints on.
func (s *testbed) warnOfTraining() error {
	folders := s.folders
	if len(folders) == 0 && len(s.sources) == 1 && filepath.Base(filepath.Dir(s.sources[0])) == "models" {
		folders = []logs.Folder{logs.Folder(filepath.Join(s.sources[0], "..", ".."))}
	}
	var recorded []logs.Datum
	for _, folder := range folders {
		if s.data == folder.Validation() {
			return nil // that has a note of its own
		}
		data, err := folder.ReadData(noteLine)
		if err != nil {
			return err
		}
		recorded = append(recorded, data...)
	}
	uses := s.uses(recorded)
	for _, use := range []string{logs.ForTraining, logs.ForValidation} {
		seen := slices.DeleteFunc(slices.Clone(s.known), func(k owndata.Known) bool { return uses[k.Graph] != use })
		did := map[string]string{logs.ForTraining: "trained", logs.ForValidation: "picked its checkpoints"}[use]
		if len(seen) > 0 {
			notef("warning: %s %s on %d of these %s, so the test is not fair: %s",
				strings.Join(s.sources, ", "), did, len(seen), count(len(s.known), "instance"), owndata.Names(seen))
		}
	}
	return nil
}

// uses returns what runs have done with each graph of tasks. An older run's row has only the hash of the tasks
// in their order. Its graph is that of a test instance with that hash, or of its own file, if that is still there.
func (s *testbed) uses(recorded []logs.Datum) map[string]string {
	graphs := map[string]string{} // by the hash of the tasks
	for _, k := range s.known {
		graphs[k.Tasks] = k.Graph
	}
	uses := map[string]string{}
	read := map[string]bool{}
	for _, d := range recorded {
		if file := strings.TrimSuffix(d.Name, "#0"); d.Graph == "" && graphs[d.Tasks] == "" && !read[file] {
			read[file] = true
			for _, k := range s.identify(file) {
				graphs[k.Tasks] = k.Graph
			}
		}
	}
	for _, d := range recorded {
		if d.Graph == "" {
			d.Graph = graphs[d.Tasks]
		}
		if uses[d.Graph] != logs.ForTraining {
			uses[d.Graph] = d.Use
		}
	}
	return uses
}

// identify returns the instances in a file that a run names, or none if it is gone or can no longer be read.
func (s *testbed) identify(file string) []owndata.Known {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	platform := s.trainedOn
	if owndata.IsDataset(s.problem, file) {
		platform = ""
	}
	set, _, err := owndata.Read(s.problem, file, platform)
	if err != nil {
		return nil
	}
	known, _ := set.Identify(s.problem) // it gives none beside an error
	return known
}
