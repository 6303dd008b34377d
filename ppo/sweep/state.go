package sweep

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/atomicfile"
	"github.com/ppotrain/ppotrain/internal/tensorfile"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/models"
	"github.com/ppotrain/ppotrain/ppo"
)

var stateFormat = tensorfile.Format{Name: "ppotrain state", Version: 1}

// state is all that a weight needs to continue. Replacing its file is the one step that commits progress: the
// best checkpoint is restored from it, and the logs are cut back to it.
type state struct {
	counters
	latest    *models.Checkpoint
	optimizer ppo.Optimizer
	best      []byte // the best checkpoint's file
}

type counters struct {
	Logs       logs.Mark       `json:"logs"`
	BestUpdate int             `json:"best_update"`
	BestScaled envs.Objectives `json:"best_scaled"`
	// BestFront is kept only for a conditioned policy.
	BestFront []logs.Weighted `json:"best_front,omitempty"`
	// BestVolume is kept only for the front policy: its hypervolume over its rule's.
	BestVolume float64 `json:"best_volume,omitempty"`
	Done       bool    `json:"done"` // it reached the number of updates that was asked for
	Steps      int     `json:"adam_steps"`
	Seconds    float64 `json:"seconds"`
}

func (r *run) statePath(code string) string {
	return filepath.Join(r.options.Dir, "state", logs.Stem(code)+".safetensors")
}

func (r *run) saveState(s *state) error {
	s.Steps, s.latest.Update = s.optimizer.Steps, s.optimizer.Updates
	latest, latestErr := s.latest.MarshalBinary()
	text, textErr := json.Marshal(s.counters)
	if err := errors.Join(latestErr, textErr); err != nil {
		return err
	}
	file := tensorfile.New(map[string]string{"counters": string(text)})
	file.PutBytes("latest", latest)
	file.PutBytes("best", s.best)
	file.PutFloats("adam.mean", []int{len(s.optimizer.Mean)}, s.optimizer.Mean)
	file.PutFloats("adam.variance", []int{len(s.optimizer.Variance)}, s.optimizer.Variance)
	data, err := stateFormat.Encode(file)
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(r.statePath(s.latest.Code), data)
}

func (r *run) loadState(code string) (*state, error) {
	path := r.statePath(code)
	data, err := tensorfile.Read(path)
	if err != nil {
		return nil, err
	}
	s, err := decodeState(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if s.latest.Code != code {
		return nil, fmt.Errorf("%s: it belongs to weight %s", path, s.latest.Code)
	}
	if err := checkUnchanged(path, logs.Settings{Env: s.latest.Env, Flags: s.latest.Settings}, r.stored); err != nil {
		return nil, err
	}
	return s, nil
}

func decodeState(data []byte) (*state, error) {
	file, err := stateFormat.Decode(data)
	if err != nil {
		return nil, err
	}
	s := &state{latest: new(models.Checkpoint), best: file.Bytes("best")}
	if err := errors.Join(json.Unmarshal([]byte(file.Metadata["counters"]), &s.counters), s.latest.UnmarshalBinary(file.Bytes("latest"))); err != nil {
		return nil, err
	}
	moment := func(name string) ([]float32, error) {
		return s.latest.ReadAlongside(func(count int) ([]float32, error) { return file.Floats(name, count) })
	}
	mean, meanErr := moment("adam.mean")
	variance, varianceErr := moment("adam.variance")
	s.optimizer = ppo.Optimizer{Updates: s.latest.Update, Steps: s.Steps, Mean: mean, Variance: variance}
	return s, errors.Join(meanErr, varianceErr)
}
