package logs

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/atomicfile"
)

// Folder is the path of a run's folder.
type Folder string

// Stem begins the name of each of a weight's files: "w" and its code, or "front" for [envs.Front].
func Stem(code string) string {
	if code == envs.Front.Code() {
		return code
	}
	return "w" + code
}

// Title is what messages call the policy with a code, as in "weight 73" and "front policy".
func Title(code string) string {
	if code == envs.Front.Code() {
		return "front policy"
	}
	return "weight " + code
}

// Model returns the path of a weight's best checkpoint.
func (f Folder) Model(code string) string {
	return filepath.Join(string(f), "models", Stem(code)+".safetensors")
}

// Trained returns the scopes that have a checkpoint, apart from the front policy's.
func (f Folder) Trained() []envs.Scope { return scopesIn(filepath.Dir(f.Model("")), ".safetensors") }

// scopesIn returns the scopes that have a file w<code><suffix> in a folder, in the order of [envs.Scope.Compare].
func scopesIn(dir, suffix string) (scopes []envs.Scope) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		scope, err := envs.ParseScope(strings.TrimPrefix(strings.TrimSuffix(entry.Name(), suffix), "w"))
		if err == nil && scope != envs.Front && entry.Name() == Stem(scope.Code())+suffix {
			scopes = append(scopes, scope)
		}
	}
	slices.SortFunc(scopes, envs.Scope.Compare)
	return scopes
}

func (f Folder) log(name string) string { return filepath.Join(string(f), "logs", name) }

func (f Folder) weightLog(code, kind string) string { return f.log(Stem(code) + "." + kind) }

// version is that of the whole folder: its layout and every file under logs.
const version = 1

// Progress is how far a weight had come when it was last saved.
type Progress struct {
	Update  int     `json:"update"`
	Updates int     `json:"updates"` // how many were asked for
	Done    bool    `json:"done"`
	Seconds float64 `json:"seconds"` // of training, validation and saving, over all resumes
	Kernels string  `json:"kernels"`
}

// WriteProgress records a weight's progress.
func (f Folder) WriteProgress(code string, p Progress) error {
	return atomicfile.WriteJSON(f.weightLog(code, "progress.json"), p)
}

// ReadProgress returns a weight's progress.
func (f Folder) ReadProgress(code string) (Progress, error) {
	return readJSON[Progress](f.weightLog(code, "progress.json"))
}

type summaryFile struct {
	Seconds float64               `json:"total_seconds"`
	Best    map[string]summarized `json:"best"`
	Front   *summarized           `json:"front,omitempty"` // the front policy's
}

type summarized struct {
	Validation
	Named map[string]float64 `json:"objectives"`
}

// WriteSummary records the run's total time and each weight's best validation, for scripts.
func (r *Run) WriteSummary() error {
	summarize := func(v Validation) summarized { return summarized{v, r.Objectives().Map(v.Objectives)} }
	summary := summaryFile{Seconds: r.Seconds(), Best: map[string]summarized{}}
	for _, p := range r.Front {
		summary.Best[p.Code] = summarize(p.Validation)
	}
	if r.FrontPolicy != nil {
		if best, found := r.FrontPolicy.Best(); found {
			summary.Front = new(summarize(best))
		}
	}
	return atomicfile.WriteJSON(r.Folder.log("summary.json"), summary)
}

func readJSON[T settingsFile | Progress](path string) (value T, err error) {
	data, err := readFile(path)
	if err != nil {
		return value, err
	}
	if err := json.Unmarshal(data, &value); err != nil {
		return value, fmt.Errorf("%s: damaged JSON: %w", path, err)
	}
	return value, nil
}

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

// Latest returns the folder under root that holds the most recently active run, or group of runs.
func Latest(root string) (string, error) { return LatestOf(root, "") }

// LatestOf is [Latest] among the runs of one environment, or of any if env is empty.
func LatestOf(root, env string) (string, error) {
	latest, when := "", int64(0)
	entries, _ := os.ReadDir(root)
	for _, entry := range entries {
		path := filepath.Join(root, entry.Name())
		for _, f := range Find(path) {
			if modified := f.modified(); modified > when && (env == "" || f.env() == env) {
				latest, when = path, modified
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
