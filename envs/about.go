package envs

import (
	"context"
	"encoding/json"
)

// About is what an environment tells the commands about itself, given to [RegisterAbout]. Any field may be nil.
// The Settings and the Problem that its functions are given are always the environment's own.
type About struct {
	// Features names the features of a problem, in the order of their columns.
	Features func(Problem) (FeatureNames, error)
	// Summarize checks a dataset and describes it, for ppotrain inspect.
	Summarize func(path string) ([]Fact, error)
	// Note returns what the reader of any result should know about the settings, or "".
	Note func(Settings) string
	// Warnings lists likely mistakes in what a problem was read from. They are shown before training.
	Warnings func(Problem) []string
	// Export writes the configuration that a solution stands for into a folder, and describes it by the same labels
	// each time. It is for a problem that has only one [Instance]: training then ends by exporting and printing
	// what each weight's best checkpoint chooses.
	Export func(ctx context.Context, problem Problem, solution Solution, dir string) ([]Fact, error)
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
