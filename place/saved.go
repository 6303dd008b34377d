package place

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/replay"

	"github.com/ppotrain/ppotrain/fleet"
	"github.com/ppotrain/ppotrain/internal/document"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/textfile"
)

// Saved is a file of schedules.
type Saved struct {
	Front Front
	// Rules is nil unless the schedules are a workflow's. An older file may have none.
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
	out := bufio.NewWriter(w) // it keeps its first error for Flush to return
	fmt.Fprintf(out, `{"format_version":%d,"front":[`+"\n", formatVersion)
	for i, schedule := range s.Front {
		line, err := json.Marshal(schedule)
		if err != nil {
			return err
		}
		if i+1 < len(s.Front) {
			line = append(line, ',')
		}
		fmt.Fprintf(out, "%s\n", line)
	}
	fmt.Fprintf(out, "]")
	if s.Start != "" {
		fmt.Fprintf(out, ",\n\"start\":%q", s.Start)
	}
	if s.Rules != nil {
		fmt.Fprintf(out, ",\n\"rules\":%s", rules)
	}
	if s.Answer != nil {
		fmt.Fprintf(out, ",\n\"answer\":%s", answer)
	}
	fmt.Fprintln(out, "}")
	return out.Flush()
}

// ReadSaved reads what [Saved.WriteJSON] wrote. Its errors name the file.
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

// Rules are all that a workflow's saved plan depends on, beside its file and its platform.
type Rules struct {
	fleet.Rules
	// Objectives is empty for time and cost.
	Objectives workflow.Criteria `json:"objectives,omitempty"`
	// Partial says that the run had stopped early.
	Partial bool `json:"partial,omitempty"`
}

// RulesOf returns the default rules, with a timetable's own and an engine's constants. The overhead is the timetable's.
func RulesOf(timetable workflow.Rules, engine replay.Engine) Rules {
	r := Rules{Rules: fleet.DefaultRules(), Objectives: timetable.Criteria}
	r.Billing = timetable.Billing.String()
	r.CostKind = timetable.Cost.String()
	r.Overhead = timetable.Overhead
	r.Dispatch = engine.Dispatch
	r.Store = engine.Bandwidth
	return r
}

// AddDevices gives a workflow the machines that some schedules rented from a price list, where it lacks them.
func AddDevices(w *gen.Workflow, list *gen.Platform, schedules []Schedule) {
	types := slices.Clone(list.Offers)
	for _, left := range list.LeftOut {
		types = append(types, left.Device)
	}
	known := map[string]bool{}
	for _, d := range w.Devices {
		known[d.Name] = true
	}
	for _, s := range schedules {
		for _, task := range s.Tasks {
			if known[task.Device] || s.Fleet != nil || len(w.Devices) == gen.MaxDevices {
				continue
			}
			known[task.Device] = true
			kind := gen.Device{Name: task.Device}.Kind()
			if i := slices.IndexFunc(types, func(d gen.Device) bool { return d.Name == kind }); i >= 0 {
				w.Devices = append(w.Devices, types[i])
				w.Devices[len(w.Devices)-1].Name = task.Device
			}
		}
	}
}
