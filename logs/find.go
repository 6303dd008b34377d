package logs

import (
	"fmt"
	"os"
	"path/filepath"
)

// modified returns when the run last logged anything, in nanoseconds since 1970, or 0 if there is no run.
func (f Folder) modified() (latest int64) {
	if _, err := os.Stat(f.log("settings.json")); err != nil {
		return 0
	}
	entries, _ := os.ReadDir(f.log(""))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			latest = max(latest, info.ModTime().UnixNano())
		}
	}
	return latest
}

// Find returns the runs at a path: the folder itself if it is one, and otherwise those directly inside it.
func Find(path string) []Folder {
	if Folder(path).modified() > 0 {
		return []Folder{Folder(path)}
	}
	var found []Folder
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		if f := Folder(filepath.Join(path, entry.Name())); f.modified() > 0 {
			found = append(found, f)
		}
	}
	return found
}

// Latest returns the folder under root that holds the most recently active run, or group of runs. Unless env is empty,
// only the runs of that environment count.
func Latest(root, env string) (string, error) {
	latest := ""
	when := int64(0)
	entries, _ := os.ReadDir(root)
	for _, entry := range entries {
		path := filepath.Join(root, entry.Name())
		for _, f := range Find(path) {
			if modified := f.modified(); modified > when && (env == "" || f.env() == env) {
				latest = path
				when = modified
			}
		}
	}
	switch {
	case latest != "":
		return latest, nil
	case env != "":
		return "", fmt.Errorf("%s %w of the environment %s", root, ErrNoRun, env)
	}
	return "", fmt.Errorf("%s %w", root, ErrNoRun)
}

// env returns the run's environment, or nothing if its settings cannot be read.
func (f Folder) env() string {
	settings, _ := f.ReadSettings()
	return settings.Env
}
