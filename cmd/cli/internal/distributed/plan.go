package distributed

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/grid"
	"github.com/ppotrain/ppotrain/internal/atomicfile"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/fence"
	"github.com/ppotrain/ppotrain/logs"
)

const (
	planFile    = "plan.json"
	planVersion = 1
)

// plan is the work of one term. It has either a grid or a sweep.
type plan struct {
	Version int           `json:"format_version"`
	Grid    *grid.Backlog `json:"grid,omitempty"`
	Sweep   *sweepPlan    `json:"sweep,omitempty"`
}

func (p *plan) count() int {
	switch {
	case p.Grid != nil:
		return len(p.Grid.Units)
	case p.Sweep != nil:
		return len(p.Sweep.Steps)
	}
	return 0
}

func (p *plan) label(unit int) string {
	if p.Grid != nil {
		return p.Grid.Label(unit)
	}
	return logs.Title(p.Sweep.Steps[unit].Code)
}

func (p *plan) write(term fence.Term) error {
	p.Version = planVersion
	return atomicfile.WriteJSON(term.Path(planFile), p)
}

func readPlan(term fence.Term) (*plan, error) {
	p := new(plan)
	path := term.Path(planFile)
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, p)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("there is no %s: another command has taken the folder over, "+
			"or this machine does not share it at that path", path)
	case p.Version > planVersion:
		return nil, fmt.Errorf("%s: %w", path, fault.TooNew(p.Version, planVersion))
	case err != nil:
		return nil, fmt.Errorf("cannot read the plan %s: %w", path, err)
	}
	return p, nil
}
