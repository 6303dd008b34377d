package logs

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"strings"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/atomicfile"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/setting"
)

// Settings are a run's training settings, by flag name. Only their paths ever change.
type Settings struct {
	Env   string            `json:"env"`
	Flags map[string]string `json:"settings"`
	// Paths say where the files were last, for the flags that are stored as a hash of their content.
	Paths map[string]string `json:"paths,omitempty"`
	// Objectives follow from the flags. A run that lists none has [envs.TimeAndCost].
	Objectives envs.ObjectiveList `json:"objectives,omitempty"`
}

func (s Settings) objectives() envs.ObjectiveList {
	if len(s.Objectives) == 0 {
		return envs.TimeAndCost()
	}
	return s.Objectives
}

// Objectives returns what the totals in the run's logs mean.
func (r *Run) Objectives() envs.ObjectiveList { return r.Settings.objectives() }

// Objectives is [Run.Objectives]. Whoever needs the settings reports a failure to read them.
func (f Folder) Objectives() envs.ObjectiveList {
	settings, _ := f.ReadSettings()
	return settings.objectives()
}

type settingsFile struct {
	Version int `json:"format_version"`
	Settings
}

// WriteSettings makes the folder a run.
func (f Folder) WriteSettings(s Settings) error {
	return atomicfile.WriteJSON(f.log("settings.json"), settingsFile{version, s})
}

// ErrNoRun is wrapped by the error for a folder that holds no run.
var ErrNoRun = errors.New("holds no run")

// ReadSettings returns the settings of the run in the folder.
func (f Folder) ReadSettings() (Settings, error) {
	path := f.log("settings.json")
	file, err := readJSON[settingsFile](path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Settings{}, fmt.Errorf("%s %w: there is no %s", f, ErrNoRun, path)
	case err != nil:
		return Settings{}, err
	case file.Version > version:
		return Settings{}, fmt.Errorf("%s: %w", path, fault.TooNew(file.Version, version))
	case file.Version < 1 || file.Env == "" || file.Flags == nil:
		return Settings{}, fmt.Errorf("%s: expected the keys format_version, env and settings", path)
	case len(file.Objectives) > envs.MaxObjectives:
		return Settings{}, fmt.Errorf("%s: it lists more than %d objectives", path, envs.MaxObjectives)
	}
	return file.Settings, nil
}

// Apply sets some settings to what was stored. A file with no path is left out, and a setting that is newer than the
// run gets the value that the run was trained with.
func (s Settings) Apply(settings interface{ Flags(*flag.FlagSet) }) error {
	flags := s.Migrated()
	maps.DeleteFunc(flags, func(_, value string) bool { return strings.HasPrefix(value, setting.HashPrefix) })
	maps.Copy(flags, s.Paths)
	return setting.Apply(flags, settings)
}

// Problem returns the settings of the run's environment, which must be registered.
func (s Settings) Problem() (envs.Settings, error) {
	problem, err := envs.Defaults(s.Env)
	if err != nil {
		return nil, err
	}
	return problem, s.Apply(problem)
}
