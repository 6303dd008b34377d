package gym

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/fault"
)

// request starts some environments, holds some as they are, and steps the others.
type request struct {
	Starts []start `json:"starts"`
	// Holds lists environments whose share of the last reply is to come again.
	Holds []int `json:"holds"`
	// Steps has a candidate and an option for each environment in turn. It may be left out if none takes a step.
	Steps []int `json:"steps"`
	// Dataset, unless it is nil, asks for the instance of an environment, as a dataset that holds only that.
	Dataset *int `json:"dataset"`

	unreadable error
}

// start begins an episode, on the instance with an index: in the data, or among those that gen makes from the seed.
type start struct {
	Env      int     `json:"env"`
	Seed     uint64  `json:"seed"`
	Instance int     `json:"instance"`
	Weight   float64 `json:"time_weight"`
	// Weights, unless it is empty, has one for each objective, and takes the place of Weight.
	Weights []float64 `json:"weights"`
	// Share takes the weight's place in a batch that is limited.
	Share float64 `json:"budget_share"`
}

func (s *start) goal(objectives envs.ObjectiveList) (envs.Goal, error) {
	switch {
	case s.Weights != nil:
		goal, err := objectives.Weigh(s.Weights)
		if err != nil {
			return goal, fault.Inputf("weights: %w", err)
		}
		return goal, nil
	case len(objectives) == 1:
		return envs.Only(0), nil
	case len(objectives) > 2:
		return envs.Goal{}, fault.Inputf("time_weight is for two objectives; for %s, give weights", objectives.Phrase())
	}
	return envs.TimeWeight(s.Weight), nil
}

// grace is how long the last request may still take once the input has ended. The parent has probably died by then,
// and a slow step must not keep this process or its simulators alive.
const grace = time.Second

// listen reads requests in the background, so that the end of the input is noticed during a step too.
func listen(ctx context.Context, in io.Reader, cancel func()) <-chan request {
	requests := make(chan request)
	send := func(r request) {
		select {
		case requests <- r:
		case <-ctx.Done():
		}
	}
	go func() {
		defer close(requests)
		lines := bufio.NewScanner(in)
		lines.Buffer(nil, maxRequestBytes)
		for ctx.Err() == nil && lines.Scan() {
			send(parse(lines.Bytes()))
		}
		if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
			send(request{unreadable: fmt.Errorf("it passes the limit of %d MiB", maxRequestBytes>>20)})
		} else if err != nil {
			send(request{unreadable: err})
		}
		time.AfterFunc(grace, cancel)
	}()
	return requests
}

func parse(line []byte) (r request) {
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&r); err != nil {
		r.unreadable = fmt.Errorf("expected a line of JSON with starts or steps: %w", err)
	}
	return r
}

// order is what a request asks of one environment. It takes a step unless it is started or held.
type order struct {
	start *start
	held  bool
}

// check returns each environment's order.
func (r *request) check(count int) ([]order, error) {
	if r.unreadable != nil {
		return nil, r.unreadable
	}
	orders := make([]order, count)
	for i, s := range r.Starts {
		switch {
		case s.Env < 0 || s.Env >= count:
			return nil, fmt.Errorf("it starts environment %d, but they are 0 to %d", s.Env, count-1)
		case orders[s.Env].start != nil:
			return nil, fmt.Errorf("it starts environment %d twice", s.Env)
		case !envs.TimeWeight(s.Weight).Valid():
			return nil, fmt.Errorf("time_weight is %g; it must be between 0 and 1", s.Weight)
		case s.Share < 0 || s.Share > maxBudgetShare:
			return nil, fmt.Errorf("budget_share is %g; it must be between 0 and %d", s.Share, maxBudgetShare)
		case s.Instance < 0:
			return nil, fmt.Errorf("instance is %d; it must not be negative", s.Instance)
		}
		orders[s.Env].start = &r.Starts[i]
	}
	for _, env := range r.Holds {
		switch {
		case env < 0 || env >= count:
			return nil, fmt.Errorf("it holds environment %d, but they are 0 to %d", env, count-1)
		case orders[env] != order{}:
			return nil, fmt.Errorf("it names environment %d twice", env)
		}
		orders[env].held = true
	}
	if r.Dataset != nil && (*r.Dataset < 0 || *r.Dataset >= count) {
		return nil, fmt.Errorf("it asks for the dataset of environment %d, but they are 0 to %d", *r.Dataset, count-1)
	}
	if len(r.Starts)+len(r.Holds) < count && len(r.Steps) != 2*count {
		return nil, fmt.Errorf("steps has %d numbers; expected %d, two for each environment", len(r.Steps), 2*count)
	}
	return orders, nil
}
