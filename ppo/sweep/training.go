package sweep

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/atomicfile"
	"github.com/ppotrain/ppotrain/internal/kernel"
	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/internal/tensorfile"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/models"
	"github.com/ppotrain/ppotrain/ppo"
	"github.com/ppotrain/ppotrain/validate"
)

// saveInterval bounds the work that a kill can lose between validations.
const saveInterval = 5 * time.Second

// training is one weight in progress.
type training struct {
	*run
	*job
	code    string
	trainer *ppo.Trainer
	policy  *validate.Policy
	judge   judge
	every   int // updates between validations
	log     *logs.Writer
	update  int       // how many are done
	saved   time.Time // up to when state.Seconds counts
}

// judge is what differs between training a weight and training the front policy.
type judge interface {
	logBaselines(ctx context.Context) error
	logPlacement(ctx context.Context) error
	// assess scores the present policy. If it is the best so far, the state's counters take note of it.
	assess(ctx context.Context) (score logs.Score, best bool, err error)
	// conclude follows the last validation.
	conclude(ctx context.Context) error
}

func (r *run) train(ctx context.Context, j *job) (err error) {
	t := &training{run: r, job: j, code: j.scope.Code(), saved: time.Now()}
	if err := t.prepare(); err != nil {
		return err
	}
	t.log, err = logs.OpenWriter(r.folder, t.code, t.state.Logs, r.options.Hooks.note)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, t.log.Close()) }()
	if r.options.Hooks.Started != nil {
		r.options.Hooks.Started(j.task())
	}
	if err := t.judge.logBaselines(ctx); err != nil {
		return err
	}

	err = t.loop(ctx)
	diverged := errors.Is(err, ppo.ErrNonFinite)
	switch {
	case err == nil:
		t.state.Done = true
		return t.save()
	case t.state.best == nil:
		return err
	case diverged:
		return fmt.Errorf("%w; training has diverged, so try a lower --lr with --fresh\nthe last good checkpoint is %s", err, r.folder.Model(t.code))
	case ctx.Err() != nil && errors.Is(err, ctx.Err()):
		// A failure to save matters more than the interrupt, so it alone is reported.
		if err := t.save(); err != nil {
			return err
		}
	}
	return err
}

// prepare restores the weight's trainer, or makes its first.
func (t *training) prepare() (err error) {
	resumed := t.state != nil
	if !resumed {
		t.state = &state{counters: counters{Logs: logs.Beginning()}}
		t.state.latest, err = t.origin()
		if err != nil {
			return err
		}
	}
	model := t.state.latest.Model
	t.policy = validate.NewPolicy(model, t.settings.PPO.EncodeEvery)
	config := t.settings.PPO
	t.judge, t.every = t, t.settings.ValidateEvery
	if t.scope == envs.Front {
		aiming := t.frontAiming()
		config = frontConfig(config, aiming.Strict)
		t.judge = &frontJudge{training: t, strict: aiming.Strict}
		t.every = frontStretch * t.every
	}
	t.trainer, err = ppo.NewTrainer(t.source, model, t.scope, config, t.options.Threads)
	if err != nil {
		return err
	}
	t.trainer.PlayThrough(t.options.Remote)
	atomicfile.RemoveLeftovers(t.statePath(t.code))
	atomicfile.RemoveLeftovers(t.folder.Model(t.code))
	if !resumed {
		return nil
	}
	t.update, t.state.Done = t.state.optimizer.Updates, false
	if data, _ := tensorfile.Read(t.folder.Model(t.code)); !bytes.Equal(data, t.state.best) {
		if err := atomicfile.WriteBytes(t.folder.Model(t.code), t.state.best); err != nil {
			return err
		}
		t.options.Hooks.note(t.folder.Model(t.code) + " was missing, damaged or out of date, and is restored from the saved state")
	}
	return t.trainer.Resume(t.state.optimizer)
}

// origin returns the checkpoint that the weight starts from, under the weight's own name.
func (t *training) origin() (c *models.Checkpoint, err error) {
	c = &models.Checkpoint{Env: t.settings.Env, Code: t.code, Settings: t.stored.Flags}
	switch {
	case t.parent != nil:
		var parent models.Checkpoint
		err = parent.UnmarshalBinary(t.parent.state.best)
		c.Model = parent.Model
		c.Parent = tensorfile.Hash(t.parent.state.best)
		if err == nil && t.scope == envs.Front {
			c.Model, err = t.frontModel(c.Model)
		}
	case t.base != nil:
		c.Model, c.Parent = t.base.Model, t.baseHash
	default:
		c.Model, err = models.New(t.network(), t.problem.Shape(), parallel.ParameterStream.Rand(t.settings.PPO.Seed, 0, 0))
	}
	return c, err
}

// loop does whatever is due at each update and not yet done, so it can be entered at any point that was saved.
func (t *training) loop(ctx context.Context) error {
	for {
		parallel.Remaining(ctx, t.updates-t.update)
		last := t.update >= t.updates
		logged := t.log.Mark()
		if logged.Placed < t.update && (last || slices.Contains(t.options.PlacementUpdates, t.update)) {
			if err := t.judge.logPlacement(ctx); err != nil {
				return err
			}
		}
		due := logged.Validated < t.update && (last || t.update%t.every == 0)
		if due {
			if err := t.validate(ctx); err != nil {
				return fmt.Errorf("validating after update %d: %w", t.update, err)
			}
		}
		if last {
			return t.judge.conclude(ctx)
		}
		if due || time.Since(t.saved) > saveInterval {
			if err := t.save(); err != nil {
				return err
			}
		}
		if err := t.step(ctx); err != nil {
			return err
		}
	}
}

func (t *training) step(ctx context.Context) error {
	start := time.Now()
	s, err := t.trainer.Update(ctx)
	if err != nil {
		return err
	}
	seconds := max(time.Since(start).Seconds(), 1e-9)
	row := logs.Update{
		Update: s.Update, Return: s.Return, InitialReturn: s.InitialReturn, Initial: s.Initial, Final: s.Final,
		ValueLoss: s.ValueLoss, PolicyLoss: s.PolicyLoss, Entropy: s.Entropy, ApproxKL: s.ApproxKL, ClipFraction: s.ClipFraction,
		ExplainedVariance: s.ExplainedVariance, LearningRate: s.LearningRate,
		Steps: s.Steps, Seconds: seconds, StepsPerSecond: float64(s.Steps) / seconds,
	}
	t.update = s.Update
	if err := t.log.Update(row); err != nil {
		return err
	}
	if t.options.Hooks.Updated != nil {
		t.options.Hooks.Updated(t.code, row)
	}
	return nil
}

// save commits the state after the logs that it vouches for, and before the files that follow from it.
func (t *training) save() error {
	now := time.Now()
	t.state.optimizer = t.trainer.Optimizer()
	t.state.Logs = t.log.Mark()
	t.state.Seconds += now.Sub(t.saved).Seconds()
	t.saved = now
	if err := t.log.Sync(); err != nil {
		return err
	}
	if err := t.saveState(t.state); err != nil {
		return err
	}
	if err := atomicfile.WriteBytes(t.folder.Model(t.code), t.state.best); err != nil {
		return err
	}
	if t.scope == envs.Conditioned {
		if err := t.folder.WriteFront(t.state.BestFront); err != nil {
			return err
		}
	}
	err := t.folder.WriteProgress(t.code, logs.Progress{
		Update: t.update, Updates: max(t.updates, t.update), Done: t.state.Done, Seconds: t.state.Seconds, Kernels: kernel.Path(),
	})
	if err != nil || t.options.Hooks.Saved == nil {
		return err
	}
	return t.options.Hooks.Saved(t.code)
}
