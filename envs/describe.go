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
	// TimeOnly says that nothing costs anything, so that a front is one solution.
	TimeOnly bool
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
	// Limits, unless it is nil, lets a sweep train a front policy.
	Limits func() Limits
	// Deadlines, unless it is nil, lets a policy aim between the corners of a front.
	Deadlines *Deadlines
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

// Limits poses an instance as the least time at a cost within a limit. Unlike a weighted sum, a limit can ask for any
// point of a front.
type Limits struct {
	// Shape counts the features of an episode under a limit. Each kind begins with the counterparts of the plain
	// episode's, so that a network for those is a useful start.
	Shape Shape
	// Least is the lowest cost of any solution, and Most is about that of the fastest.
	Least, Most float64
	// Within returns the instance under a limit, which may be infinite and counts as at least Least. Its episodes take
	// no notice of their weight, and offer no option that leaves no way to meet the limit, as far as that can be
	// known without solving a packing problem. The Choices and the Order of
	// their solutions hold for the plain instance. They are [Estimator]s, whose rule is the front policy's baseline.
	Within func(limit float64) Instance
}

// Deadlines poses an instance in which finishing before some time earns nothing. A weighted sum alone reaches only the
// corners of a front. With a deadline, and a weight at which lateness does not pay, it reaches the point at that time.
type Deadlines struct {
	// Least is about the time of the fastest solution, and Most about that of the cheapest. Both are positive.
	Least, Most float64
	// By returns the instance whose rewards and estimates count any time up to the deadline as the deadline. Its options
	// and its totals are those of the plain instance, for which its solutions hold.
	By func(deadline float64) Instance
}

// Assignment is one task's device and time, in seconds from the start.
type Assignment struct {
	ID     string  `json:"id"`
	Device string  `json:"device"`
	Start  float64 `json:"start"`
	Finish float64 `json:"finish"`
	// GPUs is what a cluster's job holds in that time. Such a job has an assignment for each stint.
	GPUs int `json:"gpus,omitempty"`
}

// Describe returns an instance's description, which is empty if it gives none.
func Describe(instance Instance) Description {
	if described, ok := instance.(Described); ok {
		return described.Describe()
	}
	return Description{}
}
