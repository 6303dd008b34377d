package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/ppo/sweep"
)

// runs returns the training of each seed.
func (t *training) runs() (runs []*training, _ error) {
	group := t.options.Dir
	if len(t.seeds) == 0 {
		for _, f := range logs.Find(group) {
			if string(f) != group && strings.HasPrefix(filepath.Base(string(f)), seedPrefix) {
				return nil, fault.Inputf("%s holds runs of several seeds, such as %s; "+
					"repeat its --seeds, or choose another --dir or --name", group, f)
			}
		}
		return []*training{t}, nil
	}
	if _, err := logs.Folder(group).ReadSettings(); !errors.Is(err, logs.ErrNoRun) {
		return nil, fault.Inputf("%s already holds a run of one seed; give --seeds another --dir or --name", group)
	}
	if err := t.shareValidation(group); err != nil {
		return nil, err
	}
	for i, seed := range t.seeds {
		if slices.Index(t.seeds, seed) < i {
			continue
		}
		own, err := t.again()
		if err != nil {
			return nil, err
		}
		own.settings.PPO.Seed = seed
		own.settings.ValidationSeed = t.settings.ValidationSeed
		own.seeds = t.seeds
		own.options = t.options
		own.options.Dir = filepath.Join(group, fmt.Sprint(seedPrefix, seed))
		runs = append(runs, own)
	}
	return runs, nil
}

// shareValidation gives all of --seeds one set of generated validation instances. A folder of seeds that was begun
// otherwise goes on as it was.
func (t *training) shareValidation(group string) error {
	if t.settings.ValidationSeed != nil {
		return nil
	}
	for _, folder := range logs.Find(group) {
		if !t.options.Fresh && strings.HasPrefix(filepath.Base(string(folder)), seedPrefix) {
			earlier, err := sweep.ReadSettings(folder)
			if err == nil {
				t.settings.ValidationSeed = earlier.ValidationSeed
			}
			return fault.Input(err)
		}
	}
	if t.options.Data == "" && t.options.Validation == "" {
		t.settings.ValidationSeed = new(uint64(1))
	}
	return nil
}
