package place

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/ppotrain/ppotrain/envs"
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
}

// Saved is a file of schedules.
type Saved struct {
	Front Front
	// Answer is nil unless the front is one chosen plan.
	Answer *Answer
	// Start is the date of a shop's time 0, if it has dates. Times are then seconds from it.
	Start string
}

const formatVersion = 1

// WriteJSON writes each schedule on a line of its own, and then the answer.
func (s Saved) WriteJSON(w io.Writer) error {
	more := ""
	if s.Start != "" {
		more = fmt.Sprintf(",\n\"start\":%q", s.Start)
	}
	if s.Answer == nil {
		return s.Front.writeJSON(w, more)
	}
	answer, err := json.Marshal(s.Answer)
	if err != nil {
		return err
	}
	return s.Front.writeJSON(w, more+",\n\"answer\":"+string(answer))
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
