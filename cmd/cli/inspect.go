package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/models"
)

func inspectCommand() *cli.Command {
	environments := declareEnvironments()
	return command(anyNumber, &cli.Command{
		Name:      "inspect",
		Usage:     "check and describe a checkpoint or a dataset, or list an environment's features",
		ArgsUsage: "FILE | --env NAME",
		Description: "Example:\n  ppotrain inspect runs/default_20_10/models/w55.safetensors\n" +
			"  ppotrain inspect --env workflow",
		Flags: append(environments, jsonFlag()),
		Action: func(c *cli.Context) error {
			flagged := firstGiven(c, environments) != ""
			if flagged && c.NArg() == 0 {
				return inspectFeatures(c)
			}
			if flagged || c.NArg() != 1 {
				return wrongArguments(c)
			}
			dataset, err := isDataset(c.Args().First())
			if err != nil {
				return fault.Input(err)
			}
			if dataset {
				return inspectDataset(c.Args().First(), c.Bool("json"))
			}
			return inspectCheckpoint(c.Args().First(), c.Bool("json"))
		},
	})
}

// isDataset goes by the content, and by the name only when the content says nothing.
func isDataset(path string) (bool, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return false, fmt.Errorf("%s is not a file; for a run folder, use ppotrain status", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, 9))
	name := strings.ToLower(path)
	switch {
	case len(start) == 9 && start[8] == '{' && start[7] == 0, strings.HasSuffix(name, ".pth"):
		return false, err
	case bytes.HasPrefix(start, []byte("PK")), bytes.HasPrefix(start, []byte("\x93NUMPY")):
		return true, err
	}
	return strings.HasSuffix(name, ".npz"), err
}

type checkpointFacts struct {
	Version    int               `json:"format_version"`
	Kind       string            `json:"kind"`
	Env        string            `json:"env"`
	Code       string            `json:"code"`
	Update     int               `json:"update"`
	Parameters int               `json:"parameters"`
	Hash       string            `json:"sha256"`
	Parent     string            `json:"parent"`
	Settings   map[string]string `json:"settings"`
}

func inspectCheckpoint(path string, asJSON bool) error {
	c, hash, err := models.Load(path)
	if err != nil {
		return fault.Input(err)
	}
	f := checkpointFacts{
		reportVersion, "checkpoint", c.Env, c.Code, c.Update, len(c.Model.Params), hash, c.Parent, c.Settings,
	}
	if asJSON {
		return printJSON(f)
	}
	rows := [][]string{
		{"kind", f.Kind}, {"environment", f.Env}, {"weight", f.Code}, {"update", strconv.Itoa(f.Update)},
		{"parameters", strconv.Itoa(f.Parameters)}, {"sha256", f.Hash}, {"parent", cmp.Or(f.Parent, "none")},
	}
	for _, name := range slices.Sorted(maps.Keys(f.Settings)) {
		rows = append(rows, []string{"--" + name, f.Settings[name]})
	}
	return printTable(os.Stdout, rows)
}

func inspectDataset(path string, asJSON bool) error {
	env, err := gen.DatasetEnv(path)
	if err != nil {
		return fault.Input(err)
	}
	facts, err := summarize(env, path)
	if err != nil {
		return fault.Input(err)
	}
	rows := [][]string{{"kind", env + " dataset"}}
	// The JSON is built as text, since a map would sort its keys.
	object := fmt.Appendf(nil, `{"format_version":%d,"kind":"%s dataset"`, reportVersion, env)
	for _, f := range facts {
		if f.Label != "" {
			rows = append(rows, []string{f.Label, f.Text})
		}
		if f.Key != "" {
			object = fmt.Appendf(object, ",%q:%s", f.Key, f.Value)
		}
	}
	if asJSON {
		return printJSON(json.RawMessage(append(object, '}')))
	}
	return printTable(os.Stdout, rows)
}

func summarize(env, path string) ([]envs.Fact, error) {
	settings, err := envs.Defaults(env)
	if err != nil {
		return nil, fmt.Errorf("%s is a dataset of the environment %s, which this program lacks", path, env)
	}
	problem, err := settings.Problem()
	if err != nil {
		return nil, err
	}
	about := envs.AboutOf(problem)
	if about.Summarize == nil {
		return nil, fmt.Errorf("%s: the environment %s does not describe its datasets", path, env)
	}
	return about.Summarize(path)
}

type featureReport struct {
	Version  int               `json:"format_version"`
	Env      string            `json:"env"`
	Features envs.FeatureNames `json:"features"`
}

func inspectFeatures(c *cli.Context) error {
	settings, problem, err := chosenProblem(c)
	if err != nil {
		return err
	}
	features := envs.AboutOf(problem).Features
	if features == nil {
		return fault.Inputf("the environment %s does not name its features", settings.Env)
	}
	names, err := features()
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return printJSON(featureReport{reportVersion, settings.Env, names})
	}
	rows := [][]string{{"row", "column", "feature"}}
	kinds := []string{"node", "candidate", "option", "state"}
	for i, row := range [][]string{names.Node, names.Candidate, names.Option, names.State} {
		for column, name := range row {
			rows = append(rows, []string{kinds[i], strconv.Itoa(column), name})
		}
	}
	return printTable(os.Stdout, rows)
}
