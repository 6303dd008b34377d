package shop

import (
	"context"
	"fmt"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/shop/internal/episode"
	"github.com/ppotrain/ppotrain/envs/shop/internal/floor"
	"github.com/ppotrain/ppotrain/envs/shop/internal/online"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/fault"
)

// About implements [envs.DescribedProblem].
func (p *problem) About() envs.About {
	about := envs.About{
		Objectives: p.objectiveList(), Features: p.featureNames, Reader: p.reader, Summarize: summarize,
		MostOffered: func() (candidates, options int) { return mostOffered(slices.Max(p.generator.Machines)) },
	}
	if p.rules.Online {
		about.Label = "online"
		about.MostOffered = mostOfferedOnline
		about.Cut = p.cut
	}
	return about
}

// mostOffered counts waiting as an option beside the machines.
func mostOffered(machines int) (candidates, options int) { return episode.MaxCandidates, machines + 1 }

// Describe implements [envs.Described].
func (in *Instance) Describe() envs.Description {
	d := envs.Description{
		Env: Name, Shape: in.view.Shape(), Builtin: in.builtin(), Objectives: in.objectives, Warnings: in.warnings,
		Size: in.size(), Timeline: in.timeline, OmitSteps: true, Walker: in.newWalker, Guide: guide, Effort: in.effort(),
		Rules: in.dispatchers(), Heuristics: in.heuristics(), Breeder: in.newBreeder,
		InView: in.inView, Jittered: in.jittered, Identity: func() envs.Identity { return gen.ShopIdentity(in.data) },
		MostOffered: func() (candidates, options int) { return mostOffered(len(in.shop.Machines)) },
	}
	for _, machine := range in.data.Machines {
		d.Devices = append(d.Devices, machine.Name)
	}
	if in.online != nil {
		in.describeOnline(&d)
	}
	return d
}

// builtin names the policy for any objectives or, for the makespan of a classic shop, the specialist that it grew from.
func (in *Instance) builtin() string {
	if in.objectives.String() == floor.Makespan.String() && in.data.IsClassic() {
		return "jobshop"
	}
	return "shop"
}

// size counts an operation for more where more jobs are ready beside it.
func (in *Instance) size() float64 {
	const usualJobs, mostJobs = 40, 256
	return float64(len(in.shop.Operations)) * max(float64(min(len(in.shop.Jobs), mostJobs))/usualJobs, 1)
}

func guide(own envs.Episode, target envs.Solution) func() (candidate, option int) {
	return own.(*episode.Episode).Guide(scheduleOf(target))
}

func (in *Instance) timeline(_ context.Context, solution envs.Solution) ([]envs.Assignment, error) {
	slots := make([]floor.Slot, len(in.shop.Operations))
	in.shop.NewTimetable().Run(scheduleOf(solution), slots)
	return in.assignments(solution, slots), nil
}

// assignments names the slots of the operations that have a machine.
func (in *Instance) assignments(solution envs.Solution, slots []floor.Slot) []envs.Assignment {
	tasks := make([]envs.Assignment, 0, len(slots))
	for j, job := range in.data.Jobs {
		for step := range job.Operations {
			index := int(in.shop.Jobs[j].First) + step
			if machine := solution.Choices[index]; machine >= 0 {
				tasks = append(tasks, envs.Assignment{
					ID: job.OperationID(step), Device: in.data.Machines[machine].Name,
					Start: slots[index].Start, Finish: slots[index].Finish, Setup: slots[index].Setup,
				})
			}
		}
	}
	return tasks
}

func (in *Instance) inView(name string) (envs.Instance, error) {
	if name == online.View {
		return nil, fault.Inputf("the policy was trained with --online, and needs that here too")
	}
	view, err := parseView(name)
	if err != nil {
		return nil, fmt.Errorf("the policy does not fit: %w", err)
	}
	shown := *in
	shown.view = view
	return &shown, nil
}
