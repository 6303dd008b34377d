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
