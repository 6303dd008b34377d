package cli

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/envs/cluster"
	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/models"
)

func inspectCommand() *cli.Command {
	return command(1, &cli.Command{
		Name:        "inspect",
		Usage:       "check and describe a checkpoint or a dataset",
		ArgsUsage:   "FILE",
		Description: "Example:\n  ppotrain inspect runs/default_20_10/models/w55.safetensors",
		Flags:       []cli.Flag{jsonFlag()},
		Action: func(c *cli.Context) error {
			path := c.Args().First()
			dataset, err := isDataset(path)
			if err != nil {
				return fault.Input(err)
			}
			if dataset {
				return inspectDataset(path, c.Bool("json"))
			}
			return inspectCheckpoint(path, c.Bool("json"))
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
	f := checkpointFacts{reportVersion, "checkpoint", c.Env, c.Code, c.Update, len(c.Model.Params), hash, c.Parent, c.Settings}
	if asJSON {
		return printJSON(f)
	}
	if f.Parent == "" {
		f.Parent = "none"
	}
	rows := [][]string{
		{"kind", f.Kind}, {"environment", f.Env}, {"weight", f.Code}, {"update", strconv.Itoa(f.Update)},
		{"parameters", strconv.Itoa(f.Parameters)}, {"sha256", f.Hash}, {"parent", f.Parent},
	}
	for _, name := range slices.Sorted(maps.Keys(f.Settings)) {
		rows = append(rows, []string{"--" + name, f.Settings[name]})
	}
	return printTable(os.Stdout, rows)
}

type spread struct {
	Min   float64 `json:"min"`
	Mean  float64 `json:"mean"`
	Max   float64 `json:"max"`
	count float64
}

func (s *spread) add(v float64) {
	if s.count++; s.count == 1 {
		s.Min, s.Max = v, v
	}
	s.Min, s.Mean, s.Max = min(s.Min, v), s.Mean+(v-s.Mean)/s.count, max(s.Max, v)
}

func (s *spread) String() string { return fmt.Sprintf("%.6g to %.6g, mean %.6g", s.Min, s.Max, s.Mean) }

func inspectDataset(path string, asJSON bool) error {
	switch env, _ := gen.DatasetEnv(path); env { // reading it below gives any error again
	case workflow.Name:
		return inspectWorkflows(path, asJSON)
	case cluster.Name:
		return inspectWorkloads(path, asJSON)
	}
	return inspectPlacements(path, asJSON)
}
