package logs

import "github.com/ppotrain/ppotrain/envs"

// Update is a row of w<code>.train.csv. Results are means over the update's sampled episodes.
type Update struct {
	Update int // counted from 1
	// Return is minus the objective of the episode's solution, and InitialReturn of the one that it began with.
	Return, InitialReturn float64
	// Initial and Final are the totals of those solutions.
	Initial, Final envs.Objectives
	// The terms of the loss.
	ValueLoss, PolicyLoss, Entropy float64
	// ApproxKL estimates how far the policy moved. ClipFraction is the share of choices whose ratio left the clip range.
	ApproxKL, ClipFraction float64
	// ExplainedVariance is 1 for a critic that predicts every return, and 0 for one that predicts only their mean.
	ExplainedVariance, LearningRate float64
	Steps                           int     // of all the episodes
	Seconds, StepsPerSecond         float64 // by the clock
}

func (u *Update) cells() []cell {
	return []cell{
		whole("update", &u.Update), number("mean_return", &u.Return), number("value_loss", &u.ValueLoss),
		number("initial_return", &u.InitialReturn),
		firstTotal("initial_", &u.Initial), secondTotal("initial_", &u.Initial),
		firstTotal("final_", &u.Final), secondTotal("final_", &u.Final),
		number("policy_loss", &u.PolicyLoss), number("entropy", &u.Entropy), number("approx_kl", &u.ApproxKL),
		number("clip_fraction", &u.ClipFraction), number("explained_variance", &u.ExplainedVariance),
		number("learning_rate", &u.LearningRate), whole("steps", &u.Steps), number("seconds", &u.Seconds),
		number("steps_per_second", &u.StepsPerSecond),
	}
}

// Score is a method's mean result on the validation instances, at one weight.
type Score struct {
	envs.Objectives
	Objective float64 `json:"objective"`
}

func (s *Score) cells() []cell {
	return []cell{firstTotal("", &s.Objectives), secondTotal("", &s.Objectives), number("objective", &s.Objective)}
}

// Validation is a row of w<code>.validation.csv: the greedy policy's score after some updates.
type Validation struct {
	Update int `json:"update"`
	Score
	// BestUpdate is the update of the best checkpoint so far.
	BestUpdate int `json:"-"`
}

func (v *Validation) cells() []cell {
	return append(append([]cell{whole("update", &v.Update)}, v.Score.cells()...), whole("best_update", &v.BestUpdate))
}

// Baseline is a row of w<code>.baselines.csv.
type Baseline struct {
	Method string
	Score
}

func (b *Baseline) cells() []cell {
	return append([]cell{text("method", &b.Method)}, b.Score.cells()...)
}

// Placement is a row of w<code>.placements.csv: where the greedy policy put one task of the first validation
// instance after some updates. An environment whose options are not devices has none.
type Placement struct {
	Update, Task, Device int
	Attributes           envs.Device
}

func (p *Placement) cells() []cell {
	return []cell{
		whole("update", &p.Update), whole("task", &p.Task), whole("device", &p.Device),
		number("speed", &p.Attributes.Speed), number("cost", &p.Attributes.Cost), number("latency", &p.Attributes.Latency),
	}
}

// Edge is a row of graph.csv: an edge of the first validation instance.
type Edge struct{ From, To int }

func (e *Edge) cells() []cell { return []cell{whole("from", &e.From), whole("to", &e.To)} }
