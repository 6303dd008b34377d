package replay

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/internal/setting"
)

// Trial replays a plan many times. In each replay, every task's duration is multiplied by its own uniform draw from
// 1 - Noise to 1 + Noise.
type Trial struct {
	Noise    float64 // from 0 to 1
	Deadline float64 // zero means none
	Replays  int     // zero means 2,000, or as few as 200 of a large workflow
	Seed     uint64
	Threads  int // zero means all cores; the result does not depend on it
}

// Player returns the totals of a run in which each task's runtime has a factor. Anything else that is left to chance
// is drawn from chance, unless that is nil. It serves one goroutine.
type Player func(factors []float64, chance *rand.Rand) envs.Objectives

// Replayable is a plan as a [Trial] sees it.
type Replayable struct {
	Tasks int
	// Steps measures the work of one replay, as [Outcome] does.
	Steps int
	// OnEngine says that a replay is an engine's run, which longer runtimes may even shorten, and not a timetable's.
	OnEngine  bool
	NewPlayer func() Player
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
	// Retries is how many attempts of a run were interrupted, on average. Whoever plays the runs fills it in.
	Retries float64 `json:"retries,omitempty"`

	typical int // the replay that is nearest to both medians
}

// Percentiles describe the replays' times or costs.
type Percentiles struct {
	P5  float64 `json:"p5"`
	P50 float64 `json:"p50"`
	P95 float64 `json:"p95"`
	Max float64 `json:"max"`
}

// Within reports whether a total meets a limit. It may pass it by a hair, since it is a sum of rounded numbers.
func Within(total, limit float64) bool { return total <= limit*(1+1e-9) }

// A plan is chosen on other draws than those that it is reported on, since the chosen one may have been lucky.
const choosing, reporting = 0, 1

// Spread runs the trial. At no seed are its draws those of [Trial.SafeTime].
func (t Trial) Spread(ctx context.Context, s Replayable) (*Spread, error) {
	const most = 1_000_000
	err := cmp.Or(setting.Within("noise", t.Noise, 0, 1), setting.Within("replays", t.Replays, 0, most),
		parallel.Check(t.Threads))
	if err != nil {
		return nil, err
	}
	d := t.newSampling(s, reporting)
	if err := d.drawUntil(ctx, t.replays(s)); err != nil {
		return nil, err
	}
	return d.spread(), nil
}

// SafeTime returns a time that a plan meets at least as often as the confidence says, after allowing for the luck of
// the draws. Once that time is clearly past the deadline, it gives up and returns infinity.
func (t Trial) SafeTime(ctx context.Context, s Replayable, confidence float64) (float64, error) {
	const deviations, clearly, expectedLate, most = 2, 4, 10, 20_000
	// mayBeLate is how many of some replays are late at the confidence, give or take some standard deviations.
	mayBeLate := func(replays int, deviations float64) float64 {
		mean := float64(replays) * (1 - confidence)
		return mean + deviations*math.Sqrt(mean*confidence)
	}
	replays := t.replays(s)
	if confidence < 1 {
		replays = max(replays, int(min(expectedLate/(1-confidence), most)))
	}
	allowed := int(math.Floor(mayBeLate(replays, -deviations)))
	longest := 0.0
	if confidence == 1 || allowed < 0 {
		allowed = 0
		longest = s.NewPlayer()(slices.Repeat([]float64{1 + t.Noise}, s.Tasks), nil).Time
		if !s.OnEngine { // no draw makes a timetable later than that
			return longest, nil
		}
	}
	d := t.newSampling(s, choosing)
	for len(d.runs) < replays {
		if err := d.drawUntil(ctx, min(max(2*len(d.runs), batch), replays)); err != nil {
			return 0, err
		}
		if t.Deadline > 0 && float64(d.late()) > 1+mayBeLate(len(d.runs), clearly) {
			return math.Inf(1), nil
		}
	}
	slices.SortFunc(d.runs, func(a, b envs.Objectives) int { return cmp.Compare(b.Time, a.Time) })
	return max(d.runs[min(allowed, replays-1)].Time, longest), nil
}

func (t Trial) replays(s Replayable) int {
	const fewest, most, steps = 200, 2000, 50_000_000
	return cmp.Or(t.Replays, min(max(steps/max(s.Steps, 1), fewest), most))
}

// batch is how many replays share a random stream.
const batch = 8

// sampling is a trial under way. Every plan of a workflow gets the same runtimes.
type sampling struct {
	Trial
	Replayable
	purpose int
	players []Player // by worker, once it has needed one
	runs    []envs.Objectives
}

func (t Trial) newSampling(s Replayable, purpose int) *sampling {
	return &sampling{Trial: t, Replayable: s, purpose: purpose, players: make([]Player, parallel.Workers(t.Threads))}
}

// drawUntil adds runs, of which there must be whole batches so far.
func (d *sampling) drawUntil(ctx context.Context, replays int) error {
	from := len(d.runs)
	d.runs = append(d.runs, make([]envs.Objectives, replays-from)...)
	batches := slices.Collect(slices.Chunk(d.runs[from:], batch))
	return parallel.Each(ctx, len(d.players), len(batches), func(_ context.Context, worker, i int) error {
		if d.players[worker] == nil {
			d.players[worker] = d.NewPlayer()
		}
		d.playBatch(d.players[worker], from/batch+i, batches[i])
		return nil
	})
}

// playBatch fills in the first runs of a batch.
func (d *sampling) playBatch(play Player, index int, runs []envs.Objectives) {
	rng := parallel.NoiseStream.Rand(d.Seed, d.purpose, index)
	chance := parallel.NoiseStream.Rand(d.Seed, -1-d.purpose, index)
	factors := make([]float64, d.Tasks)
	for run := range runs {
		DrawFactors(factors, d.Noise, rng)
		runs[run] = play(factors, chance)
	}
}

// Typical makes a player's last run that replay of [Trial.Spread] which came nearest to the median time and cost.
func (t Trial) Typical(s Replayable, spread *Spread, play Player) envs.Objectives {
	runs := make([]envs.Objectives, spread.typical%batch+1)
	t.newSampling(s, reporting).playBatch(play, spread.typical/batch, runs)
	return runs[len(runs)-1]
}

// OffMedians returns the larger of the shares by which a run's time and cost differ from the medians.
func (s *Spread) OffMedians(run envs.Objectives) float64 {
	off := func(value, median float64) float64 {
		if value == median {
			return 0
		}
		return math.Abs(value/median - 1)
	}
	return max(off(run.Time, s.Time.P50), off(run.Cost, s.Cost.P50))
}

// DrawFactors fills in a factor for each task's runtime, as a [Trial] does.
func DrawFactors(factors []float64, noise float64, rng *rand.Rand) {
	for task := range factors {
		factors[task] = 1 + noise*(2*rng.Float64()-1)
	}
}

func (d *sampling) late() (count int) {
	for _, run := range d.runs {
		if !Within(run.Time, d.Deadline) {
			count++
		}
	}
	return count
}

func (d *sampling) spread() *Spread {
	var times, costs []float64
	for _, run := range d.runs {
		times = append(times, run.Time)
		costs = append(costs, run.Cost)
	}
	spread := &Spread{
		Noise: d.Noise, Replays: len(d.runs), OnEngine: d.OnEngine, Time: percentiles(times), Cost: percentiles(costs),
	}
	for i, run := range d.runs {
		if spread.OffMedians(run) < spread.OffMedians(d.runs[spread.typical]) {
			spread.typical = i
		}
	}
	if d.Deadline > 0 {
		spread.OnTime = new(float64(len(d.runs)-d.late()) / float64(len(d.runs)))
	}
	return spread
}

func percentiles(values []float64) Percentiles {
	slices.Sort(values)
	at := func(percent int) float64 { return values[(percent*len(values)+99)/100-1] }
	return Percentiles{at(5), at(50), at(95), at(100)}
}
