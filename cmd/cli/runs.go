package cli

import (
	"path/filepath"
	"slices"
	"sync"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/logs"
)

func dirsFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "dir", Usage: "run `FOLDER`, or a folder of runs; repeat it for several (default: the latest run)"}
}

// latestRun says which run it has found, or else how a command would make one. An empty env stands for any.
func latestRun(env string) (string, error) {
	latest, err := logs.LatestOf(runsFolder, env)
	if err != nil {
		training := "pareto"
		if env != "" {
			training += " --env " + env
		}
		return "", fault.Inputf("%w; name one with --dir, or train one with ppotrain %s", err, training)
	}
	notef("using the latest run, %s", latest)
	return latest, nil
}

// chosenRuns returns the folders that --dir and the arguments name, or else the latest, and the runs in them.
// env is as in [latestRun].
func chosenRuns(c *cli.Context, env string) (dirs []string, folders []logs.Folder, err error) {
	return runsIn(slices.Concat(c.StringSlice("dir"), c.Args().Slice()), env)
}

// runsIn is chosenRuns for folders that are named already.
func runsIn(dirs []string, env string) (_ []string, folders []logs.Folder, err error) {
	if len(dirs) == 0 {
		latest, err := latestRun(env)
		if err != nil {
			return nil, nil, err
		}
		dirs = []string{latest}
	}
	for _, dir := range dirs {
		found := logs.Find(filepath.Clean(dir))
		if len(found) == 0 {
			_, err := logs.Folder(dir).ReadSettings()
			return nil, nil, fault.Inputf("--dir: %w", err)
		}
		for _, folder := range found {
			if !slices.Contains(folders, folder) {
				folders = append(folders, folder)
			}
		}
	}
	return dirs, folders, nil
}

func readRuns(folders []logs.Folder) (runs []*logs.Run, err error) {
	for _, folder := range folders {
		run, err := logs.Read(folder)
		if err != nil {
			return nil, fault.Input(err)
		}
		warnAll(run.Warnings)
		runs = append(runs, run)
	}
	return runs, nil
}

// shownWarnings holds what this process has printed, since a command may read one input several times.
var shownWarnings sync.Map

func warnAll(warnings []string) {
	for _, warning := range warnings {
		if _, repeated := shownWarnings.LoadOrStore(warning, true); !repeated {
			notef("warning: %s", warning)
		}
	}
}
