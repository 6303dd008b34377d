package place

import (
	"bufio"
	"encoding/json"
	"io"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
)

// Front holds schedules from the fastest to the cheapest. Each is cheaper than the one before it.
type Front []Schedule

// Schedule says where and when every task runs.
type Schedule struct {
	envs.Objectives
	// Method found it: "ppo" for the policy, or a baseline's name. It ends in "+search" if search touched it.
	Method string            `json:"method"`
	Tasks  []envs.Assignment `json:"tasks"` // in the instance's order
}

// Within returns the schedules that meet a deadline and a budget, either of which may be infinite. So the first is
// the fastest within the budget, and the last is the cheapest that is on time.
func (f Front) Within(deadline, budget float64) Front {
	const rounding = 1 + 1e-9
	return slices.DeleteFunc(slices.Clone(f), func(s Schedule) bool { return !(s.Time <= deadline*rounding && s.Cost <= budget*rounding) })
}

// WriteJSON writes the front with every schedule, one on each line.
func (f Front) WriteJSON(w io.Writer) error {
	// The buffer keeps its first error for Flush to return.
	out := bufio.NewWriter(w)
	_, _ = out.WriteString(`{"format_version":1,"front":[` + "\n")
	for i, schedule := range f {
		line, err := json.Marshal(schedule)
		if err != nil {
			return err
		}
		if i+1 < len(f) {
			line = append(line, ',')
		}
		_, _ = out.Write(append(line, '\n'))
	}
	_, _ = out.WriteString("]}\n")
	return out.Flush()
}
