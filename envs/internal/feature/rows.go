package feature

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
)

// Rows holds features, row after row. Each value is added with its name, so that the two cannot fall out of step.
// Every row must add the same distinct names in the same order.
type Rows struct {
	Values []float32
	names  []string // of the first values; empty except under [Names]
}

// Add appends a feature, in the room that Reset made. It is inlined, and growing the slice here would slow every call.
func (r *Rows) Add(name string, value float32) *Rows {
	i := len(r.Values)
	r.Values = r.Values[:i+1]
	r.Values[i] = value
	if i < len(r.names) {
		r.names[i] = name
	}
	return r
}

// Squash appends [Squash] of a quantity.
func (r *Rows) Squash(name string, v, half float64) *Rows { return r.Add(name, Squash(v, half)) }

// Count appends [Squash] of a whole number.
func (r *Rows) Count(name string, n int, half float64) *Rows {
	return r.Add(name, Squash(float64(n), half))
}

// Contrast appends [Contrast] of two amounts.
func (r *Rows) Contrast(name string, a, b float64) *Rows { return r.Add(name, Contrast(a, b)) }

// Portion appends [Portion] of a whole.
func (r *Rows) Portion(name string, part, whole float64) *Rows {
	return r.Add(name, Portion(part, whole))
}

// Flag appends [Flag] of a condition.
func (r *Rows) Flag(name string, b bool) *Rows { return r.Add(name, Flag(b)) }

// Zeros appends a number of zeros, which get no names.
func (r *Rows) Zeros(count int) *Rows {
	r.Values = r.Values[:len(r.Values)+count]
	clear(r.Values[len(r.Values)-count:])
	return r
}

// From returns rows that overwrite these from an index of Values on.
func (r *Rows) From(index int) *Rows { return &Rows{r.Values[:index], r.names} }

// Reset drops the values, and makes room for a number of them.
func (r *Rows) Reset(room int) *Rows {
	r.Values = slices.Grow(r.Values[:0], room)
	return r
}

// Tables holds all of an episode's features. An episode embeds it, and writes no row before it is asked for one.
type Tables struct{ NodeRows, CandidateRows, OptionRows, StateRow Rows }

func (t *Tables) tables() *Tables { return t }

// Names is [envs.About.Features] for a problem whose episodes embed [Tables]. It asks for the first step of an
// episode, and keeps the names in the first row of each table.
func Names(problem envs.Problem) (n envs.FeatureNames, err error) {
	instance, err := problem.Generate(rand.New(rand.NewPCG(1, 1)))
	if err != nil {
		return n, err
	}
	return NamesOf(instance, problem.Shape())
}

// NamesOf returns the names of the features of an instance whose episodes have a shape.
func NamesOf(instance envs.Instance, shape envs.Shape) (n envs.FeatureNames, _ error) {
	episode, err := instance.Start(context.Background(), envs.TimeWeight(0.5))
	if err != nil {
		return n, err
	}
	t := episode.(interface{ tables() *Tables }).tables()
	const room = 1024 // more than any row's width
	for _, rows := range []*Rows{&t.NodeRows, &t.CandidateRows, &t.OptionRows, &t.StateRow} {
		rows.names = make([]string, room)
	}
	episode.Graph()
	episode.Candidates()
	episode.Options(0)
	n.Node = t.NodeRows.names[:shape.Node]
	n.Candidate = t.CandidateRows.names[:shape.Candidate]
	n.Option, n.State = t.OptionRows.names[:shape.Option], t.StateRow.names[:shape.State]
	return n, nil
}
