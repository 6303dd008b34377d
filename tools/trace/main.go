// Command trace plays a random episode with envs.Play and prints all of it as JSON. With a checkpoint it prints the
// first steps with the network's scores, and writes a gradient. The Python package's tests compare with these.
//
//	trace [-checkpoint FILE -gradient FILE] [-seed S] [-time-weight W | -weights W,... | -budget-share B] ENV [the environment's flags]
package main

import (
	"context"
	"encoding/json"
	"flag"
	"log"
	"math/rand/v2"
	"os"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/envs"
	_ "github.com/ppotrain/ppotrain/envs/cluster"
	_ "github.com/ppotrain/ppotrain/envs/placement"
	_ "github.com/ppotrain/ppotrain/envs/simulator"
	_ "github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/models"
)

var (
	seed        = flag.Uint64("seed", 1, "play the first instance of ppotrain gen with this seed")
	weight      = flag.Float64("time-weight", 0.5, "the weight of time")
	weights     = flag.String("weights", "", "one for each objective, with commas between them, in its place")
	share       = flag.Float64("budget-share", -1, "play under the budget at this share of the range of costs")
	encodeEvery = flag.Int("encode-every", 0, "also see the graph every so many steps")
	checkpoint  = flag.String("checkpoint", "", "the checkpoint whose scores to add")
	gradient    = flag.String("gradient", "", "where to write the gradient, as a checkpoint")
)

// scoredSteps keeps the rows few. Among millions, one would lie so near a ReLU's corner that rounding chose its side.
const scoredSteps = 30

// step is what was offered, what was chosen, and what that led to.
type step struct {
	Graph             *envs.Graph // nil if it was not shown again
	Candidates        envs.Candidates
	Options           envs.Options // of the chosen candidate
	Candidate, Option int
	Outcome           envs.Outcome
	Totals            envs.Objectives
	Scores            [models.Heads][]float32
}

// recorder is the chooser that chooses by chance and keeps copies.
type recorder struct {
	episode envs.Episode
	rng     *rand.Rand
	now     step
	steps   []step
}

func (*recorder) View() string { return "" }

func (r *recorder) Begin(episode envs.Episode, game envs.Game) (int, error) {
	r.episode, r.rng = episode, game.Rand
	return *encodeEvery, nil
}

func (r *recorder) See(g envs.Graph) error {
	r.now.Graph = &envs.Graph{Nodes: g.Nodes, Features: slices.Clone(g.Features), Edges: slices.Clone(g.Edges)}
	return nil
}

func (r *recorder) Candidate(_ context.Context, c envs.Candidates) (int, error) {
	c.Nodes = slices.Clone(c.Nodes)
	c.Features = slices.Clone(c.Features)
	c.State = slices.Clone(c.State)
	r.now.Candidates = c
	r.now.Candidate = r.rng.IntN(len(c.Nodes))
	return r.now.Candidate, nil
}

func (r *recorder) Option(_ context.Context, _ int, o envs.Options) (int, error) {
	o.IDs, o.Features = slices.Clone(o.IDs), slices.Clone(o.Features)
	r.now.Options = o
	r.now.Option = r.rng.IntN(len(o.IDs))
	return r.now.Option, nil
}

func (r *recorder) Observe(outcome envs.Outcome) error {
	r.now.Outcome = outcome
	r.now.Totals = r.episode.Objectives()
	r.steps = append(r.steps, r.now)
	r.now = step{}
	return nil
}

func main() {
	flag.Parse()
	log.SetFlags(0)
	ctx := context.Background()
	r := new(recorder)
	settings := must(envs.Defaults(flag.Arg(0)))
	check(setting.Bind(settings).Parse(flag.Args()[1:]))
	problem := must(settings.Problem())
	check(envs.Prepare(ctx, problem, 0))
	instance := must(problem.Generate(parallel.DatasetStream.Rand(*seed, 0, 0)))
	game := envs.Game{Instance: instance, Goal: envs.TimeWeight(*weight), Rand: rand.New(rand.NewPCG(*seed, 0))}
	if *weights != "" {
		game.Goal = must(envs.ParseCode(strings.ReplaceAll(*weights, ",", ":")))
	}
	if *share >= 0 {
		d := envs.Describe(instance)
		aiming := d.Aim(instance, envs.Front)
		game.Instance = aiming.Instance
		game.Goal = game.Goal.Within(1, aiming.Least.Cost+*share*(aiming.Most.Cost-aiming.Least.Cost))
	}
	must(envs.Play(ctx, r, game))
	if *checkpoint != "" {
		c, _, err := models.Load(*checkpoint)
		check(err)
		r.steps = r.steps[:min(len(r.steps), scoredSteps)]
		c.Model.Params = differentiate(c.Model, game.Goal, r.steps)
		check(os.WriteFile(*gradient, must(c.MarshalBinary()), 0o600))
	}
	check(json.NewEncoder(os.Stdout).Encode(r.steps))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
