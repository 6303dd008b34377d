package gym

import (
	"bytes"
	"context"
	"fmt"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/parallel"
)

// slot is one environment of a batch.
type slot struct {
	instance envs.Instance
	episode  envs.Episode
	weight   envs.Goal
	budget   float64 // if the batch is limited
	scale    envs.Objectives
	foreseen int          // see [envs.Description]
	outcome  envs.Outcome // of the latest step
	age      int          // steps since the graph was last due
	nodes    int          // of that graph
	offered  []int        // each candidate's number of options; empty if no episode is in progress
	shown    part
}

func (b *batch) start(ctx context.Context, s *slot, from *start) error {
	instance, err := b.instance(from)
	if err != nil {
		return err
	}
	s.instance = instance
	s.weight, err = from.goal(b.objectives)
	if err != nil {
		return err
	}
	if b.Limited {
		limited, budget, err := underBudget(instance, from.Share)
		if err != nil {
			return err
		}
		instance = limited.Instance
		s.weight = envs.Only(0).Within(1, budget)
		s.budget = budget
	}
	s.scale = instance.Scale()
	s.foreseen = envs.Describe(instance).Foreseen
	s.outcome = envs.Outcome{Reencode: true}
	s.episode, err = instance.Start(ctx, s.weight)
	return err
}

func (b *batch) instance(from *start) (envs.Instance, error) {
	if b.Data == nil {
		return b.Problem.Generate(parallel.DatasetStream.Rand(from.Seed, 0, from.Instance))
	}
	if from.Instance >= len(b.Data) {
		return nil, fault.Inputf("instance is %d, but the data has 0 to %d", from.Instance, len(b.Data)-1)
	}
	return b.Data[from.Instance], nil
}

func (s *slot) step(ctx context.Context, candidate, option int) (err error) {
	if len(s.offered) == 0 {
		return fault.Inputf("it has no episode in progress; start one")
	}
	if candidate < 0 || candidate >= len(s.offered) || option < 0 || option >= s.offered[candidate] {
		return fault.Inputf("candidate %d with option %d is not on offer", candidate, option)
	}
	s.episode.Options(candidate) // a step takes one of the options last offered
	s.outcome, err = s.episode.Step(ctx, candidate, option)
	s.age++
	return err
}

// show writes what the latest start or step led to. The last step leaves no candidates, and if the episode has
// terminated, no graph and a state of zeros.
func (b *batch) show(s *slot) error {
	p := &s.shown
	totals := s.episode.Objectives()
	terminated := s.outcome.Done && !s.outcome.Truncated
	p.reset()
	put(p, rewardArray, s.outcome.Reward)
	put(p, timeArray, totals.Time)
	put(p, costArray, totals.Cost)
	each := totals.Array()
	put(p, objectivesArray, each[:len(b.objectives)]...)
	put(p, objectiveArray, s.weight.Objective(totals.Over(s.scale)))
	if b.Limited {
		put(p, budgetArray, s.budget)
	}
	put(p, terminatedArray, terminated)
	put(p, truncatedArray, s.outcome.Truncated)

	var graph envs.Graph
	if !terminated && (s.outcome.Reencode || s.age == b.EncodeEvery) { // the contract has it called, wanted or not
		graph = s.episode.Graph()
		s.age = 0
		if err := graph.Check(b.shape); err != nil {
			return err
		}
		s.nodes = graph.Nodes
		if !b.Graph {
			graph = envs.Graph{}
		}
	}
	p.putGraph(graph)

	var candidates envs.Candidates
	switch {
	case terminated:
		candidates.State = make([]float32, b.shape.State)
	case s.outcome.Done:
		candidates.State = s.episode.Candidates().State
	default:
		candidates = s.episode.Candidates()
		if err := candidates.Check(b.shape, s.nodes); err != nil {
			return err
		}
	}
	put(p, stateArray, candidates.State[:len(candidates.State)-s.foreseen]...)
	put(p, stateArray, make([]float32, s.foreseen)...)
	put(p, candidateCounts, int32(len(candidates.Nodes)))
	put(p, candidateNodes, candidates.Nodes...)
	put(p, candidateFeatures, candidates.Features...)
	return s.showOptions(b.shape, len(candidates.Nodes))
}

// showInstance shows nothing if the problem has no datasets.
func (s *slot) showInstance(problem envs.Problem) error {
	datasets := envs.DatasetsOf(problem)
	if datasets == nil {
		return nil
	}
	var stored bytes.Buffer
	err := datasets.WriteDataset(&stored, 1, func(int) (envs.Instance, error) { return s.instance, nil })
	s.shown[datasetArray] = stored.Bytes()
	return err
}

func (s *slot) showOptions(shape envs.Shape, candidates int) error {
	s.offered = s.offered[:0]
	for candidate := range candidates {
		options := s.episode.Options(candidate)
		if err := options.Check(shape); err != nil {
			return fmt.Errorf("candidate %d: %w", candidate, err)
		}
		s.offered = append(s.offered, len(options.IDs))
		put(&s.shown, optionCounts, int32(len(options.IDs)))
		put(&s.shown, optionIDs, options.IDs...)
		put(&s.shown, optionFeatures, options.Features...)
	}
	return nil
}
