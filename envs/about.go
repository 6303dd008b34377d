package envs

import (
	"context"
	"encoding/json"
)

// DescribedProblem is a [Problem] that tells the commands about itself.
type DescribedProblem interface {
	About() About
}

// About describes an environment under some settings, as a [Description] does one instance. Any field may be left out.
type About struct {
	// Objectives names the totals. If it is left out, they are [TimeAndCost].
	Objectives ObjectiveList
	// Label names the default run folder, in place of the environment's name.
	Label string
	// Note is what the reader of any result should know about the settings.
	Note string
	// Warnings list likely mistakes in what the problem was read from.
	Warnings []string
	// Files has an entry for each flag that named files. A run takes their content for its settings, and not their
	// paths, so they may move.
	Files map[string]File
	// Features names the features, in the order of their columns.
	Features func() (FeatureNames, error)
	// MostOffered bounds the candidates of a step and the options of a candidate, in any instance that is generated.
	// Python's environments size their arrays by it.
	MostOffered func() (candidates, options int)
	// Reader returns the function that reads one of the users' own files as an instance. platform is a file of devices,
	// or empty. The problem must also have [Datasets].
	Reader func(platform string) (func(path string) (Instance, error), error)
	// JSONDatasets says that [Datasets] are JSON, so that a run's validation set is named accordingly.
	JSONDatasets bool
	// Cut divides a long recorded history into episodes to train on, and later ones to validate on. It returns none for
	// an instance that is short enough to be an episode, unless that is alone: nothing else could validate it.
	Cut func(history Instance, alone bool) (earlier, later []Instance)
	// Summarize checks a dataset and describes it, for ppotrain inspect. It must not depend on the settings.
	Summarize func(path string) ([]Fact, error)
	// Prepare does slow work, such as running other programs, once before the first instance. Zero threads means all
	// cores. Such a problem trains one policy at a time.
	Prepare func(ctx context.Context, threads int) error
	// Export writes the configuration that a solution stands for into a folder, and describes it by the same labels
	// each time. It is for a problem that has only one [Instance]: training then ends by exporting and printing
	// what each weight's best checkpoint chooses.
	Export func(ctx context.Context, solution Solution, dir string) ([]Fact, error)
}

// AboutOf returns a problem's description, which has only the objectives if it gives none.
func AboutOf(problem Problem) (about About) {
	if described, ok := problem.(DescribedProblem); ok {
		about = described.About()
	}
	if len(about.Objectives) == 0 {
		about.Objectives = TimeAndCost()
	}
	return about
}

// Prepare calls a problem's [About.Prepare], if it has one.
func Prepare(ctx context.Context, problem Problem, threads int) error {
	if prepare := AboutOf(problem).Prepare; prepare != nil {
		return prepare(ctx, threads)
	}
	return nil
}

// File is what a flag named.
type File struct {
	// Path is a text of the flag that works from any folder, or empty if only training needs the file.
	Path string
	// Digest is a SHA-256 of the content, in hexadecimal. If it is empty, the flag is no training setting at all.
	Digest string
}

// FeatureNames has a name for each feature that a [Shape] counts.
type FeatureNames struct {
	Node      []string `json:"node"`
	Candidate []string `json:"candidate"`
	Option    []string `json:"option"`
	State     []string `json:"state"`
}

// Fact is one item of a description. People see Label and Text, and scripts get Key and Value in a JSON object.
// An empty Label or Key leaves the fact out of that form.
type Fact struct {
	Label, Text string
	Key         string
	Value       json.RawMessage
}
