package envs

import (
	"context"
)

// Described is implemented by an [Instance] that says how it is best solved, and what its solutions mean.
type Described interface {
	Describe() Description
}

// Description holds an environment's special cases, so that no other package has to. Any field may be left out.
type Description struct {
	// Env and Shape say which checkpoints fit the instance, and Builtin names one that is part of the program.
	Env     string
	Shape   Shape
	Builtin string
	// Rules names the schedulers that [Ruled.Follow] knows. Each becomes a baseline.
	Rules []string
	// Heuristics names the baselines that are quick and good enough to be run beside the policy by default.
	Heuristics []string
	// Objectives names the totals. If it is left out, they are [TimeAndCost].
	Objectives ObjectiveList
	// Size is how much work an episode is, in steps on a dozen devices.
	Size float64
	// Devices names every device.
	Devices []string
	// Warnings name what was doubtful in the file that the instance was read from.
	Warnings []string
	// Timeline says where and when a solution runs each task.
	Timeline func(ctx context.Context, solution Solution) ([]Assignment, error)
	// Walker returns a new walker, whose moves make search quick.
	Walker func() Walker
	// Guide lets a policy imitate a walker's solution. It returns the function that chooses each step of an episode
	// towards the target, by indices. That is called once a step, after Candidates. Without a Guide, each device takes
	// its tasks in the order of the Timeline.
	Guide func(episode Episode, target Solution) func() (candidate, option int)
	// Aiming is given if episodes heed a goal's limits.
	Aiming func() Aiming
	// Effort is the work that goes into a front by default.
	Effort Effort
}

// Effort is a short search, of about a second. Package search replaces a zero by a number that suits the size.
type Effort struct {
	// Episodes is how many greedy episodes a policy plays before the search, and how many sampled ones.
	Episodes int
	// Moves counts the moves of the [Walker].
	Moves int
}

// Assignment is one task's device and time, in seconds from the start.
type Assignment struct {
	ID     string  `json:"id"`
	Device string  `json:"device"`
	Start  float64 `json:"start"`
	Finish float64 `json:"finish"`
	// Setup is the time just before Start in which a shop's machine is set up for the task.
	Setup float64 `json:"setup,omitempty"`
	// GPUs is what a cluster's job holds in that time. Such a job has an assignment for each stint.
	GPUs int `json:"gpus,omitempty"`
}

// Describe returns an instance's description, which is empty if it gives none.
func Describe(instance Instance) (d Description) {
	if described, ok := instance.(Described); ok {
		d = described.Describe()
	}
	if len(d.Objectives) == 0 {
		d.Objectives = TimeAndCost()
	}
	return d
}
