package envs

import (
	"context"
	"math/rand/v2"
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
	// Rules are the instance's own baselines. Package heuristics has those for tasks on devices.
	Rules []NamedRule
	// Heuristics names the baselines that are run beside the policy by default. If it is nil, they are all the rules that
	// are not slow.
	Heuristics []string
	// Objectives names the totals. If it is left out, they are [TimeAndCost].
	Objectives ObjectiveList
	// Size is how much work an episode is, in steps on a dozen devices.
	Size float64
	// Devices names every device.
	Devices []string
	// Hardware is given if nodes are tasks and an option's ID is a device's index. Training then logs where tasks go.
	Hardware func() []Device
	// Warnings name what was doubtful in the file that the instance was read from.
	Warnings []string
	// Timeline says where and when a solution runs each task.
	Timeline func(ctx context.Context, solution Solution) ([]Assignment, error)
	// OmitSteps says that the Timeline tells all of a solution, so that results need not list its steps.
	OmitSteps bool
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
	// Genome makes ga and nsga2 quick. Without one, they play an episode for each child, and vary both the order of its
	// steps and their options.
	Genome *Genome
	// Breeder returns a new breeder, for a problem that has genetic operators of its own. It takes the Genome's place.
	Breeder func() Breeder
	// Featureless returns an instance with the same episodes, whose features and graph may be left out, as may the totals
	// before the end. Search and the genetic methods read none of those. forecast, which may be nil or wrong, returns some
	// steps, of which each is to be the first of those left whose node is on offer. An option of -1 is not known beforehand.
	Featureless func(forecast func() []Step) Instance
	// Renumbers says that nodes change their meaning as an episode goes on, so that ga and nsga2 do not apply.
	Renumbers bool
	// Hindsight is given if the instance is online: its decisions may not know the future. Each goal then gets one greedy
	// episode, and nothing applies that would pick among episodes or search them. It returns the instance in which all is
	// known in advance, which shows what is left to gain.
	Hindsight func() Instance
	// Foreseen is how many of the last values of a [Candidates]' State rest on the future. Only the trainer's critics may
	// see them, so an outside agent gets zeros.
	Foreseen int
	// InView returns the instance whose episodes are as a [Shape] with that View describes them. The rules, and so what
	// a solution is worth, are the same in every view. The [Settings] choose one for training by the flag [ViewFlag].
	InView func(view string) (Instance, error)
	// Jittered returns a copy in which each amount of work or data is multiplied by its own [Jitter].
	Jittered func(amount float64, rng *rand.Rand) (Instance, error)
	// Identity recognises the instance in whatever file it comes.
	Identity func() Identity
	// Overlap is how many episodes a thread should have in progress, if they wait for another process that steps them
	// together. Zero is one.
	Overlap int
	// MostOffered is as in [About], for an instance that may offer more than a generated one.
	MostOffered func() (candidates, options int)
}

// SideBySide returns how many episodes to play at once on some threads.
func (d *Description) SideBySide(threads int) int { return threads * max(d.Overlap, 1) }

// Online reports whether decisions may not know the future.
func (d Description) Online() bool { return d.Hindsight != nil }

// ViewFlag is the flag by which an environment with several views chooses one.
const ViewFlag = "features"

// Device is what logs and baselines know about a device.
type Device struct{ Speed, Cost, Latency float64 }

// Effort is a short search, of about a second. Package search replaces a zero by a number that suits the size.
type Effort struct {
	// Episodes is how many greedy episodes a policy plays before the search, and how many sampled ones.
	Episodes int
	// Moves counts the moves of the [Walker]. Without one, each move is an episode.
	Moves int
	// Walks is given if a walk can use any number of moves well. It is how many walks share the Moves for a front. A
	// search that is four times as long takes twice as many, each twice as long. By default a walk is as long as its
	// walker says.
	Walks int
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

// Identity holds SHA-256 hashes of an instance's numbers, in hexadecimal. Names and rules do not count.
type Identity struct {
	// Whole is of all the numbers in their order. Equal ones give equal episodes.
	Whole string
	// Tasks is equal for instances that are too alike for one to be a fair test of what was learnt on the other, as is
	// one workflow on two platforms.
	Tasks string
	// Content and Graph are as Whole and Tasks, but stay equal when tasks or devices are renumbered, as they are when a
	// file's rows are reordered. If they are left empty, Whole and Tasks stand for them.
	Content, Graph string
}

// Jitter draws a factor from 1 - amount to 1 + amount.
func Jitter(amount float64, rng *rand.Rand) float64 { return 1 + amount*(2*rng.Float64()-1) }
