package place

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/fleet"
	"github.com/ppotrain/ppotrain/internal/document"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/textfile"
)

// Answer is what a file says of a chosen plan, beside its schedule.
type Answer struct {
	// Billing, CostKind and Overhead are the rules that it was made under.
	Billing  string  `json:"billing"`
	CostKind string  `json:"cost_kind"`
	Overhead float64 `json:"overhead"`
	Deadline float64 `json:"deadline,omitempty"`
	// Bound holds a time that no schedule within the budget is below, and a cost that none within the deadline is.
	Bound        envs.Objectives `json:"bound"`
	Proven       bool            `json:"proven"` // it reaches the bound on what was to be made least
	Rentals      []Rental        `json:"rentals"`
	Routes       []Route         `json:"routes"`
	CriticalPath []string        `json:"critical_path"`
	Engine       *EngineRun      `json:"engine,omitempty"`
	Spread       *Spread         `json:"spread,omitempty"`

	// The rest is of a plan for an engine, whose Bound is zero.

	// Chosen is its index in the file's front, and Recorded its totals at the recorded runtimes.
	Chosen   int              `json:"chosen,omitempty"`
	Recorded *envs.Objectives `json:"at_recorded_runtimes,omitempty"`
	// OneType is the best fleet of one type that is rented throughout, and Observed the best plan with requests that are
	// cut to what tasks used.
	OneType  *Alternative `json:"one_type,omitempty"`
	Observed *Alternative `json:"observed,omitempty"`
	Requests []fleet.Use  `json:"requests,omitempty"`
	// Shared names the processes that a scale does not repeat.
	Shared []string `json:"shared,omitempty"`
}

// Alternative is another plan for an engine, in short.
type Alternative struct {
	envs.Objectives
	Met   bool         `json:"met"` // it is within the limits
	Pools []fleet.Pool `json:"pools"`
}

// AlternativeOf returns nil for nil.
func AlternativeOf(p *fleet.Point) *Alternative {
	if p == nil {
		return nil
	}
	return &Alternative{p.Objectives, p.Meets(), p.Plan.Pools}
}

// Saved is a file of schedules.
type Saved struct {
	Front Front
	// Rules is nil unless the schedules are a workflow's. The files of the release 2650084 have none.
	Rules *Rules
	// Answer is nil unless a plan was chosen.
	Answer *Answer
	// Start is the date of a shop's time 0, if it has dates. Times are then seconds from it.
	Start string
}

// RulesOrAnswer returns the rules or, where there are none, the few that the answer has.
func (s Saved) RulesOrAnswer() Rules {
	if s.Rules != nil {
		return *s.Rules
	}
	rules := Rules{Rules: fleet.DefaultRules()}
	rules.Noise = 0
	if a := s.Answer; a != nil {
		rules.Billing = cmp.Or(a.Billing, rules.Billing)
		rules.CostKind = cmp.Or(a.CostKind, rules.CostKind)
		rules.Overhead = a.Overhead
		rules.Deadline = max(a.Deadline, 0)
	}
	return rules
}

const formatVersion = 1

// WriteJSON writes each schedule on a line of its own, and then the rules and the answer.
func (s Saved) WriteJSON(w io.Writer) error {
	rules, rulesErr := json.Marshal(s.Rules)
	answer, answerErr := json.Marshal(s.Answer)
	if err := cmp.Or(rulesErr, answerErr); err != nil {
		return err
	}
	more := ""
	if s.Start != "" {
		more = fmt.Sprintf(",\n\"start\":%q", s.Start)
	}
	if s.Rules != nil {
		more += ",\n\"rules\":" + string(rules)
	}
	if s.Answer != nil {
		more += ",\n\"answer\":" + string(answer)
	}
	return s.Front.writeJSON(w, more)
}

// ReadSaved reads what [Saved.WriteJSON] or [Front.WriteJSON] wrote. Its errors name the file.
func ReadSaved(path string) (saved Saved, err error) {
	const maxBytes = 1 << 30
	text, err := textfile.Read(path, maxBytes)
	if err != nil {
		return saved, err
	}
	if err := saved.parse(text); err != nil {
		return saved, fmt.Errorf("%s: %w", path, err)
	}
	return saved, nil
}

func (s *Saved) parse(text []byte) error {
	stream, err := document.NewStream(text)
	if err != nil {
		return err
	}
	err = stream.Object(func(key string) error {
		switch key {
		case "format_version":
			var version int
			if err := document.Decode(stream, &version); err != nil || version > formatVersion {
				return cmp.Or(err, fault.TooNew(version, formatVersion))
			}
			return nil
		case "front":
			return stream.Array(func() error {
				s.Front = append(s.Front, Schedule{})
				return document.Decode(stream, &s.Front[len(s.Front)-1])
			})
		case "start":
			return document.Decode(stream, &s.Start)
		case "rules":
			s.Rules = &Rules{Rules: fleet.DefaultRules()}
			return document.Decode(stream, s.Rules)
		case "answer":
			return document.Decode(stream, &s.Answer)
		}
		return stream.Skip()
	})
	if err == nil && len(s.Front) == 0 {
		return errors.New(`there is no schedule under "front"; give a file that ppotrain place wrote`)
	}
	return err
}
