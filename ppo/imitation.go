package ppo

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/parallel"
)

// played is an episode that may become its group's example.
type played struct {
	setup
	envs.Solution
}

// prefers reports whether some totals suit the goal strictly better than others.
func (s setup) prefers(a, b envs.Objectives) bool {
	scale := s.instance.Scale()
	if prices := s.goal.Prices(scale); s.goal.Limited() {
		return prices.Score(a) < prices.Score(b)
	}
	return s.goal.Prefers(a.Over(scale), b.Over(scale))
}

// demonstrate records an example for each group, or none if imitation has no weight in this update.
func (t *Trainer) demonstrate(ctx context.Context) ([]trajectory, error) {
	if t.config.imitation(t.optimizer.Updates) == 0 {
		return nil, nil
	}
	best := make([]*played, len(t.examples))
	for env := range t.played {
		p, group := &t.played[env], t.config.groupOf(env)
		if best[group] == nil || p.prefers(p.Objectives, best[group].Objectives) {
			best[group] = p
		}
	}
	return t.examples, parallel.Each(ctx, len(t.players), len(best), func(ctx context.Context, worker, group int) error {
		rng := parallel.ImitationStream.Rand(t.config.Seed, t.optimizer.Updates, group)
		player := t.players[worker]
		player.record = &t.examples[group]
		if err := player.demonstrate(ctx, best[group], t.config.ImitationMoves*len(best[group].Steps), rng); err != nil {
			return fmt.Errorf("the example of group %d: %w", group, err)
		}
		return nil
	})
}

// demonstrate records what a search of some moves makes of an episode. The candidates may not let the player follow
// that closely, so if it ends worse off it records the episode itself.
func (p *Player) demonstrate(ctx context.Context, episode *played, moves int, rng *rand.Rand) error {
	defer func() { p.example = nil }()
	follow := func(e *example) (envs.Solution, error) {
		p.example = e
		p.record.reset()
		return envs.Play(ctx, p, envs.Game{Instance: episode.instance, Goal: episode.goal})
	}
	d := envs.Describe(episode.instance)
	if d.Online() && moves > 0 { // an example may know the future, since the policy sees only what it could have known
		d.Walker = envs.Describe(d.Hindsight()).Walker
	}
	if moves > 0 && d.Walker != nil && (d.Guide != nil || d.Timeline != nil) {
		e, err := exampleOf(ctx, d, improve(ctx, d.Walker(), episode, moves, rng))
		if err != nil {
			return err
		}
		reached, err := follow(e)
		if err != nil || !episode.prefers(episode.Objectives, reached.Objectives) {
			return err
		}
	}
	_, err := follow(&example{steps: episode.Steps})
	return err
}

// improve returns the best solution of one walk from an episode.
func improve(ctx context.Context, walker envs.Walker, episode *played, moves int, rng *rand.Rand) envs.Solution {
	best, scale := episode.Solution, episode.instance.Scale()
	prices := episode.goal.Prices(scale)
	walker.Begin(best, episode.goal, scale, rng)
	for done := 0; done < moves && ctx.Err() == nil; {
		at, weighed := walker.Step(float64(done) / float64(moves))
		if weighed == 0 {
			break
		}
		done += weighed
		if prices.Score(at) < prices.Score(best.Objectives) {
			best = walker.Solution()
		}
	}
	return best
}

// example tells a player what to choose: the steps of an episode, what an environment's guide says, or each device's
// tasks in their order.
type example struct {
	steps []envs.Step

	guide func(envs.Episode) func() (candidate, option int)
	next  func() (candidate, option int) // the guide's, once the episode has begun

	timeline []envs.Assignment
	choices  []int32
	queues   map[int32][]int32 // by the ID of an option: the tasks that are still to take it

	wanted int32 // the ID of the option for the latest candidate
}

// exampleOf returns the example that leads to a walker's solution.
func exampleOf(ctx context.Context, d envs.Description, target envs.Solution) (*example, error) {
	if d.Guide != nil {
		return &example{guide: func(episode envs.Episode) func() (int, int) { return d.Guide(episode, target) }}, nil
	}
	timeline, err := d.Timeline(ctx, target)
	if err != nil {
		return nil, err
	}
	return scheduled(timeline, target.Choices), nil
}

func scheduled(timeline []envs.Assignment, choices []int32) *example {
	e := &example{timeline: timeline, choices: choices, queues: map[int32][]int32{}}
	for task, id := range choices {
		e.queues[id] = append(e.queues[id], int32(task))
	}
	for _, queue := range e.queues {
		slices.SortStableFunc(queue, e.byStart)
	}
	return e
}

func (e *example) byStart(a, b int32) int {
	return cmp.Compare(e.timeline[a].Start, e.timeline[b].Start)
}

// candidate returns the index of the node to take at a step. Of a timeline, that is the first to start of the tasks
// that are next on their device and are offered it, or else the first on offer.
func (e *example) candidate(episode envs.Episode, nodes []int32, step int) int {
	if e.guide != nil {
		if e.next == nil {
			e.next = e.guide(episode)
		}
		candidate, option := e.next()
		e.wanted = episode.Options(candidate).IDs[option]
		return candidate
	}
	if e.timeline == nil {
		next := e.steps[min(step, len(e.steps)-1)]
		e.wanted = next.Option
		return max(slices.Index(nodes, next.Node), 0)
	}
	first := -1
	for i, node := range nodes {
		id := e.choices[node]
		if queue := e.queues[id]; len(queue) > 0 && queue[0] == node && (first < 0 || e.byStart(node, nodes[first]) < 0) &&
			slices.Contains(episode.Options(i).IDs, id) {
			first = i
		}
	}
	node := nodes[max(first, 0)]
	e.wanted = e.choices[node]
	e.queues[e.wanted] = slices.DeleteFunc(e.queues[e.wanted], func(task int32) bool { return task == node })
	return max(first, 0)
}

// option returns the index of the option to take, or the player's own choice if that one is not on offer.
func (e *example) option(ids []int32, own int) int {
	if index := slices.Index(ids, e.wanted); index >= 0 {
		return index
	}
	return own
}
