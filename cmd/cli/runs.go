package cli

import (
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/logs"
)

func dirsFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "dir", Usage: "run `FOLDER`, or a folder of runs; repeat it for several (default: the latest run)"}
}

// latestRun says which run it has found, or else how a command would make one. An empty env stands for any.
func latestRun(env string) (string, error) {
	latest, err := logs.Latest(runsFolder, env)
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
func chosenRuns(c *cli.Context) (dirs []string, runs []*logs.Run, _ error) {
	dirs, folders, err := runsIn(slices.Concat(c.StringSlice("dir"), c.Args().Slice()), "")
	if err != nil {
		return nil, nil, err
	}
	for _, folder := range folders {
		run, err := logs.Read(folder)
		if err != nil {
			return nil, nil, fault.Input(err)
		}
		warnAll(run.Warnings)
		runs = append(runs, run)
	}
	return dirs, runs, nil
}

// runsIn returns some folders, or else the latest of an environment, and the folders of the runs in them.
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
