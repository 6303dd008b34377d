package models

import (
	"fmt"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
)

// Widened returns a copy of the model for episodes that have more features after those that it knows, in a row or in
// each of its items. Their weights are zero, so it scores as the model does.
func (m *Model) Widened(shape envs.Shape) (*Model, error) {
	old, wide := m.Shape, &Model{Config: m.Config, Shape: shape}
	own := func(s envs.Shape) int { return s.Candidate - s.Items*s.Item }
	narrower := own(shape) < own(old) || shape.Item < old.Item || shape.Option < old.Option || shape.State < old.State
	if narrower || shape.Node != old.Node || (shape.Item == 0) != (old.Item == 0) {
		return nil, fmt.Errorf("a model for the features %+v cannot be widened to %+v", old, shape)
	}
	if err := wide.validate(); err != nil {
		return nil, err
	}
	params, narrow := m.Params, m.layout()
	for i, p := range wide.layout() {
		values, end := params[:narrow[i].Size()], len(wide.Params)+p.Size()
		params = params[len(values):]
		if p.Name == headNames[OptionCritic]+".row.weight" { // its rows are the state's, and then the candidate's
			state := old.State * m.Config.Hidden
			zeros := make([]float32, (shape.State-old.State)*m.Config.Hidden)
			wide.Params = slices.Concat(wide.Params, values[:state], zeros)
			values = values[state:]
		}
		wide.Params = append(wide.Params, values...)
		wide.Params = append(wide.Params, make([]float32, end-len(wide.Params))...)
	}
	return wide, nil
}
