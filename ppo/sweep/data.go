package sweep

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/owndata"
	"github.com/ppotrain/ppotrain/internal/atomicfile"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/logs"
)

// heldOutPart is the part of the user's instances that is held out for validation: one in five.
const heldOutPart = 5

// dataProblem is a problem whose instances come from --data.
type dataProblem struct {
	envs.Problem
	instances         []envs.Instance
	jitter, generated float64
}

func (d dataProblem) Generate(rng *rand.Rand) (envs.Instance, error) {
	if rng.Float64() < d.generated {
		return d.Problem.Generate(rng)
	}
	instance := d.instances[rng.IntN(len(d.instances))]
	if d.jitter == 0 {
		return instance, nil
	}
	return envs.Describe(instance).Jittered(d.jitter, rng)
}

// readOwn reads the instances that the options name, if any.
func (r *run) readOwn() error {
	o, s := &r.options, r.settings
	switch {
	case o.Data == "" && (s.Jitter > 0 || s.GeneratedShare > 0):
		return errors.New("--jitter and --generated-share vary the instances of --data, which is not given")
	case o.Data == "" && o.Validation == "" && o.Platform != "":
		return errors.New("--platform gives devices to the files of --data and --validation, and neither is given")
	case o.Data != "" && o.Remote != nil:
		return errors.New("--data does not apply where observers play the episodes, since they generate their own instances")
	}
	var validation []owndata.Known
	var err error
	if o.Validation != "" {
		validation, err = r.readValidation()
		if err != nil {
			return fmt.Errorf("--validation: %w", err)
		}
	}
	if o.Data != "" {
		validation, err = r.readData(validation)
		if err != nil {
			return fmt.Errorf("--data: %w", err)
		}
	}
	r.validation = r.record(validation, logs.ForValidation)
	if o.Platform != "" {
		r.stored.Paths[PlatformPath], err = filepath.Abs(o.Platform)
	}
	return err
}

func (r *run) read(paths string) ([]owndata.Known, error) {
	if envs.DatasetsOf(r.problem) == nil {
		return nil, fmt.Errorf("the environment %s has no datasets", r.settings.Env)
	}
	set, warnings, err := owndata.Read(r.problem, paths, r.options.Platform)
	if err != nil {
		return nil, err
	}
	for _, text := range warnings {
		r.options.Hooks.note("warning: " + text)
	}
	return set.Identify(r.problem)
}

// validationIsFile reports whether Options.Validation is one dataset, which the run keeps as it is.
func (r *run) validationIsFile() bool {
	info, err := os.Stat(r.options.Validation)
	return err == nil && !info.IsDir() && owndata.IsDataset(r.problem, r.options.Validation)
}

func (r *run) readValidation() ([]owndata.Known, error) {
	all, err := r.read(r.options.Validation)
	if err != nil {
		return nil, err
	}
	var hash string
	if r.validationIsFile() {
		hash, err = atomicfile.Hash(r.options.Validation)
	} else {
		owndata.Sort(all)
		hash = owndata.Digest(all)
	}
	r.stored.Flags[validationSetting] = setting.HashPrefix + hash
	return all, err
}

// readData sets what training draws from. It returns the validation instances: those given, or else some held out.
func (r *run) readData(validation []owndata.Known) ([]owndata.Known, error) {
	all, err := r.read(r.options.Data)
	if err != nil {
		return nil, err
	}
	if r.settings.Jitter > 0 && envs.Describe(all[0].Instance).Jittered == nil {
		return nil, fmt.Errorf("--jitter does not apply to the environment %s", r.settings.Env)
	}
	owndata.Sort(all)
	r.stored.Flags[dataSetting] = setting.HashPrefix + owndata.Digest(all)
	all, later, err := r.cutHistories(all)
	switch {
	case err != nil:
		return nil, err
	case validation != nil:
		all = append(all, later...)
	case later != nil:
		validation = later
		r.options.Hooks.note(fmt.Sprintf("cut the history into %d episodes to train on and %d later ones to validate on", len(all), len(later)))
	default:
		validation, all = r.holdOut(all)
	}
	if both, _ := splitByGraph(validation, all); len(both) > 0 {
		r.options.Hooks.note("warning: these validation instances are also trained on, which flatters the checkpoints: " + owndata.Names(both))
	}
	r.source = dataProblem{r.problem, r.record(all, logs.ForTraining), r.settings.Jitter, r.settings.GeneratedShare}
	return validation, nil
}

// cutHistories replaces each long history by its earlier episodes, and returns the later ones apart.
func (r *run) cutHistories(all []owndata.Known) (earlier, later []owndata.Known, _ error) {
	cut := envs.AboutOf(r.problem).Cut
	if cut == nil {
		return all, nil, nil
	}
	for _, history := range all {
		first, last := cut(history.Instance, len(all) == 1 && r.options.Validation == "")
		if first == nil {
			earlier = append(earlier, history)
			continue
		}
		episodes, err := owndata.Named(history.Name, append(first, last...)).Identify(r.problem)
		if err != nil {
			return nil, nil, err
		}
		earlier = append(earlier, episodes[:len(first)]...)
		later = append(later, episodes[len(first):]...)
	}
	return earlier, later, nil
}

// splitByGraph separates the instances that have the tasks of one of some others from the rest.
func splitByGraph(all, others []owndata.Known) (alike, rest []owndata.Known) {
	graphs := map[string]bool{}
	for _, k := range others {
		graphs[k.Graph] = true
	}
	for _, k := range all {
		if graphs[k.Graph] {
			alike = append(alike, k)
		} else {
			rest = append(rest, k)
		}
	}
	return alike, rest
}

// holdOut splits sorted instances, and never between two with the same tasks. If all are alike, each part has all.
func (r *run) holdOut(all []owndata.Known) (validation, training []owndata.Known) {
	validation, training = r.recordedSplit(all)
	if len(validation) == 0 || len(training) == 0 {
		count := min(max(len(all)/heldOutPart, 1), r.settings.ValidationCount)
		validation, training = splitByGraph(all, all[:count])
	}
	if len(training) == 0 {
		training, validation = splitByGraph(all, all[len(all)-1:])
	}
	if len(validation) == 0 {
		return all, all
	}
	r.options.Hooks.note(fmt.Sprintf("holding out %d of %d instances for validation, as logs/data.csv records: %s",
		len(validation), len(all), owndata.Names(validation)))
	return validation, training
}

// recordedSplit returns the split that a run began with, which it must keep. A new run has none.
func (r *run) recordedSplit(all []owndata.Known) (validation, training []owndata.Known) {
	recorded, err := r.folder.ReadData(r.options.Hooks.note)
	if err != nil || r.options.Fresh {
		return nil, nil // the log is written again
	}
	uses := map[string]string{}
	for _, d := range recorded {
		uses[d.Whole] = d.Use
	}
	for _, k := range all {
		switch uses[k.Whole] {
		case logs.ForValidation:
			validation = append(validation, k)
		case logs.ForTraining:
			training = append(training, k)
		default:
			return nil, nil
		}
	}
	return validation, training
}

// record notes the use of some instances for the log, and returns them.
func (r *run) record(all []owndata.Known, use string) (instances []envs.Instance) {
	for _, k := range all {
		r.data = append(r.data, logs.Datum{Name: k.Name, Use: use, Whole: k.Whole, Tasks: k.Tasks, Graph: k.Graph})
		instances = append(instances, k.Instance)
	}
	return instances
}
