package distributed

import (
	"context"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/grid"
	"github.com/ppotrain/ppotrain/internal/fence"
)

// Grid has workers run the repeats that a folder lacks, at most atOnce at a time unless that is zero.
func (c *Client) Grid(ctx context.Context, spec *grid.Spec, dir string, atOnce int) error {
	s, err := c.open(ctx, dir)
	if err != nil {
		return err
	}
	defer s.server.Close()
	if err := s.attach(ctx); err != nil {
		return err
	}
	var started *fence.Term
	err = spec.Hold(dir, func(missing *grid.Backlog, term fence.Term) error {
		if len(missing.Units) == 0 {
			return term.End()
		}
		started = &term
		return s.start(ctx, &plan{Grid: missing}, job{Term: term, AtOnce: atOnce})
	})
	if err != nil || started == nil {
		return err
	}
	return s.follow(ctx, *started)
}
