package envs

// Solution is the result of an episode.
type Solution struct {
	Objectives
	// Choices holds, for each node, the ID of the option last taken for it, or -1.
	Choices []int32
	// Order holds the node of each step. It may be nil where the order does not matter.
	Order []int32
	// Steps and PlayedAt are the episode behind it, if [Play] made it.
	Steps    []Step
	PlayedAt Goal
}

// Step is one decision: a node, and the ID of the option that was taken for it.
type Step struct{ Node, Option int32 }

// Path returns the steps that lead to the solution. For one that was not played, it takes the nodes in Order, or else
// by their indices.
func (s *Solution) Path() []Step {
	if s.Steps != nil {
		return s.Steps
	}
	steps := make([]Step, len(s.Choices))
	for i := range steps {
		steps[i].Node = int32(i)
		if len(s.Order) == len(steps) {
			steps[i].Node = s.Order[i]
		}
		steps[i].Option = s.Choices[steps[i].Node]
	}
	return steps
}

// Choose records the option taken for a node.
func (s *Solution) Choose(node, id int32) {
	for len(s.Choices) <= int(node) {
		s.Choices = append(s.Choices, -1)
	}
	s.Choices[node] = id
	s.Order = append(s.Order, node)
}

// Finish records the result of an episode, after its last outcome.
func (s *Solution) Finish(episode Episode, last Outcome) {
	if last.Choices != nil {
		s.Choices, s.Order = last.Choices, last.Order
	}
	s.Objectives = episode.Objectives()
}

// Slot is when a task runs.
type Slot struct{ Start, Finish float64 }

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
