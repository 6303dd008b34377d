package sweep

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/internal/tensorfile"
	"github.com/ppotrain/ppotrain/logs"
)

// Files are settings by their content, so these are stored as hashes.
const (
	baseSetting       = "base"
	dataSetting       = "data"
	validationSetting = "validation"
)

// PlatformPath is the key of [Options.Platform] among a run's stored paths.
const PlatformPath = "platform"

// Stored returns some settings as a run records them, with the files of their problem as hashes.
func Stored(env string, settings interface{ Flags(*flag.FlagSet) }, problem envs.Problem) logs.Settings {
	stored := logs.Settings{Env: env, Flags: setting.Text(settings), Paths: map[string]string{}}
	stored.Objectives = envs.AboutOf(problem).Objectives
	for name, file := range envs.AboutOf(problem).Files {
		stored.Flags[name] = ""
		if file.Digest != "" {
			stored.Flags[name] = setting.HashPrefix + file.Digest
		}
		if file.Path != "" {
			stored.Paths[name] = file.Path
		}
	}
	return stored
}

// StoredSettings returns the settings that a run or a checkpoint recorded. A file with no path is left out.
func StoredSettings(stored logs.Settings) (*Settings, error) {
	s, err := DefaultSettings(stored.Env)
	if err != nil {
		return nil, err
	}
	return s, fault.Input(stored.Apply(s))
}

// ReadSettings returns the settings of the run in a folder.
func ReadSettings(folder logs.Folder) (*Settings, error) {
	stored, err := folder.ReadSettings()
	if err != nil {
		return nil, err
	}
	s, err := StoredSettings(stored)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", folder, err)
	}
	return s, nil
}

// adopt gives each setting that is newer than a stored run the value that the run had, unless it was moved from its default.
// So the command that began the run also resumes it.
func (s *Settings) adopt(stored logs.Settings) error {
	defaults, err := DefaultSettings(s.Env)
	if err != nil {
		return err
	}
	usual, now := setting.Text(defaults), setting.Text(s)
	lacking := stored.Lacking()
	maps.DeleteFunc(lacking, func(name, _ string) bool { return now[name] != usual[name] })
	return setting.Apply(lacking, s)
}

// checkUnchanged names each setting that differs from what was stored at a place.
func checkUnchanged(place string, stored, now logs.Settings) error {
	var changes []string
	if stored.Env != now.Env {
		changes = append(changes, fmt.Sprintf("  --env was %s, now %s", stored.Env, now.Env))
	} else {
		defaults, err := DefaultSettings(now.Env)
		if err != nil {
			return err
		}
		was := setting.Text(defaults)
		is := now.Flags
		maps.Copy(was, stored.Migrated())
		names := maps.Clone(was)
		maps.Copy(names, is)
		for _, name := range slices.Sorted(maps.Keys(names)) {
			if was[name] != is[name] {
				changes = append(changes, fmt.Sprintf("  --%s was %s, now %s", name, describe(was[name]), describe(is[name])))
			}
		}
	}
	if len(changes) == 0 {
		return nil
	}
	return fault.Inputf("%s was trained with other settings:\n%s\nrepeat its settings to continue it, choose another --dir, or add --fresh to set it aside and start over",
		place, strings.Join(changes, "\n"))
}

func describe(value string) string {
	if hash, isFile := strings.CutPrefix(value, setting.HashPrefix); isFile {
		return fmt.Sprintf("a file with SHA-256 %.12s", hash)
	}
	if strings.HasPrefix(value, `{"version"`) {
		return fmt.Sprintf("scales with SHA-256 %.12s, as measured on the problem's code, settings and data", tensorfile.Hash([]byte(value)))
	}
	if value == "" {
		return "not given"
	}
	return value
}
