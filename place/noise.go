package place

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/replay"
)

// Trial replays a plan many times. In each replay, every task's duration is multiplied by its own uniform draw from
// 1 - Noise to 1 + Noise, and each device starts its tasks in the plan's order.
type Trial struct {
	Noise    float64 // from 0 to 1
	Deadline float64 // zero means none
	Replays  int     // zero means 2,000, or as few as 200 of a large workflow
	Seed     uint64
	Threads  int // zero means all cores; the result does not depend on it
	// Engine, unless it is nil, makes each replay its run on the plan's machines and routes, in an order of its own.
	Engine *replay.Engine
}

// Spread is how a plan fares in a [Trial].
type Spread struct {
	Noise   float64 `json:"noise"`
	Replays int     `json:"replays"`
	// OnEngine says that the replays were an engine's runs.
	OnEngine bool `json:"on_engine,omitempty"`
	// OnTime is the share of the replays that met the deadline. It is nil if there was none.
	OnTime *float64    `json:"on_time,omitempty"`
	Time   Percentiles `json:"time"`
	Cost   Percentiles `json:"cost"`
}

// Percentiles describe the replays' times or costs.
type Percentiles struct {
	P5  float64 `json:"p5"`
	P50 float64 `json:"p50"`
	P95 float64 `json:"p95"`
	Max float64 `json:"max"`
}

// A plan is chosen on other draws than those that it is reported on, since the chosen one may have been lucky.
const choosing, reporting = 0, 1

// Spread runs a trial. At no seed are its draws those by which [Options.Confidence] chooses.
func (p *Plan) Spread(ctx context.Context, t Trial) (*Spread, error) {
	const most = 1_000_000
	err := cmp.Or(setting.Within("noise", t.Noise, 0, 1), setting.Within("replays", t.Replays, 0, most), parallel.Check(t.Threads))
	if err != nil {
		return nil, err
	}
	runs := make([]envs.Objectives, cmp.Or(t.Replays, p.usualReplays(t)))
	if err := p.draw(ctx, t, reporting, runs, 0); err != nil {
		return nil, err
	}
	var times, costs []float64
	for _, run := range runs {
		times, costs = append(times, run.Time), append(costs, run.Cost)
	}
	spread := &Spread{Noise: t.Noise, Replays: len(runs), Time: percentiles(times), Cost: percentiles(costs)}
	spread.OnEngine = t.Engine != nil
	if t.Deadline > 0 {
		spread.OnTime = new(float64(len(runs)-t.late(runs)) / float64(len(runs)))
	}
	return spread, nil
}

func percentiles(values []float64) Percentiles {
	slices.Sort(values)
	at := func(percent int) float64 { return values[(percent*len(values)+99)/100-1] }
	return Percentiles{at(5), at(50), at(95), at(100)}
}

func (p *Plan) usualReplays(t Trial) int {
	const fewest, most = 200, 2000
	work := 40_000_000
	if t.Engine != nil {
		work /= 20 // its runs take that much longer
	}
	return min(max(work/(len(p.Tasks)+len(p.Workflow.Dependencies)), fewest), most)
}

// player returns the totals of a replay in which each task's runtime has a factor. It serves one goroutine.
func (p *Plan) player(t Trial) func(factors []float64) (envs.Objectives, error) {
	if t.Engine == nil {
		follower := p.timetable.NewFollower()
		return func(factors []float64) (envs.Objectives, error) { return follower.Follow(factors), nil }
	}
	f, w := p.fleet(), *p.Workflow
	w.Tasks, w.Durations = slices.Clone(w.Tasks), slices.Clone(w.Durations)
	return func(factors []float64) (envs.Objectives, error) {
		for task, factor := range factors {
			w.Tasks[task].Work = factor * p.Workflow.Tasks[task].Work
		}
		for i, seconds := range p.Workflow.Durations {
			if seconds != gen.Forbidden {
				w.Durations[i] = factors[i/len(w.Devices)] * seconds
			}
		}
		return f.totals(&w, p.Rules, *t.Engine)
	}
}

func (t Trial) late(runs []envs.Objectives) (count int) {
	for _, run := range runs {
		if run.Time > t.Deadline*rounding {
			count++
		}
	}
	return count
}

// batch is how many replays share a random stream.
const batch = 8

// draw fills in the runs from an index on, which is a multiple of batch. Every plan of a workflow gets the same draws.
func (p *Plan) draw(ctx context.Context, t Trial, purpose int, runs []envs.Objectives, from int) error {
	batches := slices.Collect(slices.Chunk(runs[from:], batch))
	return parallel.Each(ctx, parallel.Workers(t.Threads), len(batches), func(_ context.Context, _, i int) (err error) {
		rng := parallel.NoiseStream.Rand(t.Seed, purpose, from/batch+i)
		play, factors := p.player(t), make([]float64, len(p.Tasks))
		for run := range batches[i] {
			for task := range factors {
				factors[task] = 1 + t.Noise*(2*rng.Float64()-1)
			}
			batches[i][run], err = play(factors)
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// safeTime returns a time that the plan meets at least as often as the confidence says, after allowing for the luck
// of the draws. It may give up, and return infinity, once that time is clearly past the trial's deadline.
func (p *Plan) safeTime(ctx context.Context, t Trial, confidence float64) (float64, error) {
	const deviations, clearly, expectedLate, most = 2, 4, 20, 20_000
	longest, err := p.player(t)(slices.Repeat([]float64{1 + t.Noise}, len(p.Tasks)))
	if err != nil {
		return 0, err
	}
	// mayBeLate is how many of some replays are late at the confidence, give or take some standard deviations.
	mayBeLate := func(replays int, deviations float64) float64 {
		mean := float64(replays) * (1 - confidence)
		return mean + deviations*math.Sqrt(mean*confidence)
	}
	runs := make([]envs.Objectives, p.usualReplays(t))
	if needed := int(min(expectedLate/(1-confidence), most)); confidence < 1 && needed > len(runs) {
		runs = make([]envs.Objectives, needed)
	}
	allowed := int(math.Floor(mayBeLate(len(runs), -deviations)))
	always := confidence == 1 || allowed < 0
	if always && t.Engine == nil { // a timetable is never later than that, but an engine can be
		return longest.Time, nil
	}
	for from, end := 0, batch; from < len(runs); from, end = end, min(2*end, len(runs)) {
		if err := p.draw(ctx, t, choosing, runs[:end], from); err != nil {
			return 0, err
		}
		if t.Deadline > 0 && float64(t.late(runs[:end])) > 1+mayBeLate(end, clearly) {
			return math.Inf(1), nil
		}
	}
	slices.SortFunc(runs, func(a, b envs.Objectives) int { return cmp.Compare(b.Time, a.Time) })
	if always {
		return max(runs[0].Time, longest.Time), nil
	}
	return runs[min(allowed, len(runs)-1)].Time, nil
}
