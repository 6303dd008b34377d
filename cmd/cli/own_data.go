package cli

import (
	"os"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/cluster"
	"github.com/ppotrain/ppotrain/envs/owndata"
	"github.com/ppotrain/ppotrain/envs/placement"
	"github.com/ppotrain/ppotrain/envs/shop"
	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/gen/importer"
	"github.com/ppotrain/ppotrain/solve"
)

const (
	dataUsage     = "`PATH` of an npz dataset, of any file that place reads, or of a folder of them"
	platformUsage = "`FILE` of the devices, for files that have none"
)

// envFor returns the environment that --env names, or else the one that some instances are for, or nothing. The
// datasets of another module's environment may look like those of a built-in one.
func envFor(c *cli.Context, paths, platform string) string {
	if c.IsSet("env") || defaultEnv != placement.Name {
		return chosenEnv(c)
	}
	// Reading the instances reports any fault.
	files, err := owndata.Files(paths, platform)
	if err != nil {
		return ""
	}
	info, err := os.Stat(files[0])
	switch {
	case err != nil || (!info.IsDir() && !info.Mode().IsRegular()): // a pipe can be read only once
		return ""
	case owndata.IsArchive(files[0]):
		env, _ := gen.DatasetEnv(files[0])
		return env
	case needsShop(c, firstShop(paths)):
		return shop.Name
	case !noRuns(cluster.Name): // its workloads are text too
		if _, err := importer.Load(files[0], importer.Options{}); err != nil {
			return ""
		}
	}
	return workflow.Name
}

// builtinFor returns the full name of a built-in policy. Plain builtin is the one that place would use.
func builtinFor(name string, instances []envs.Instance) (string, error) {
	if name != solve.Builtin {
		return name, nil
	}
	return solve.SuitedBuiltin(instances...)
}

// readData reads the instances. Files without devices get those that the run was trained on, unless there are others.
func (s *testbed) readData() (err error) {
	if _, err := datasetsOf(s.problem, s.settings.Env); err != nil {
		return err
	}
	files, err := owndata.Files(s.data, s.platform)
	if err != nil {
		return err
	}
	if s.platform == "" && s.trainedOn != "" && !owndata.IsDataset(s.problem, files[0]) {
		s.platform = s.trainedOn
		notef("using the run's platform, %s; give another with --platform", s.platform)
	}
	s.files = files
	set, warnings, err := owndata.Read(s.problem, s.data, s.platform)
	warnAll(warnings)
	if err != nil {
		return err
	}
	s.instances = set.Instances()
	s.known, err = set.Identify(s.problem)
	return err
}
