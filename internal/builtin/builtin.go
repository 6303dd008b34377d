// Package builtin holds the two checkpoints that are part of the program. "make models" trains them, with the
// settings beside them.
package builtin

import (
	_ "embed"
	"fmt"

	"github.com/ppotrain/ppotrain/models"
)

var (
	//go:embed workflow.safetensors
	workflow []byte
	//go:embed jobshop.safetensors
	jobShop []byte
)

// Checkpoint returns the policy for workflows, which is conditioned, or the one for job shops.
func Checkpoint(shop bool) (*models.Checkpoint, error) {
	data, checkpoint := workflow, new(models.Checkpoint)
	if shop {
		data = jobShop
	}
	if err := checkpoint.UnmarshalBinary(data); err != nil {
		return nil, fmt.Errorf("the built-in checkpoint: %w", err)
	}
	return checkpoint, nil
}
