// Package dataset converts between an environment's instances and the data that package gen stores.
package dataset

import (
	"fmt"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gen"
)

type data interface {
	gen.Placement | *gen.Workflow | *gen.Shop | gen.Workload
}

// Read builds an instance from each entry of a file. The errors of read name the file themselves.
func Read[D data, I envs.Instance](
	path string, read func(string) ([]D, error), build func(D) (I, error),
) ([]envs.Instance, error) {
	all, err := read(path)
	if err != nil {
		return nil, err
	}
	instances := make([]envs.Instance, len(all))
	for i, entry := range all {
		instances[i], err = build(entry)
		if err != nil {
			return nil, fmt.Errorf("%s: instance %d: %w", path, i, err)
		}
	}
	return instances, nil
}

// Entries turns the instances that [envs.Datasets] is given into what gen's writers take.
func Entries[D data, I envs.Instance](instance func(int) (envs.Instance, error), entry func(I) D) func(int) (D, error) {
	return func(index int) (none D, err error) {
		in, err := instance(index)
		if err != nil {
			return none, err
		}
		own, ok := in.(I)
		if !ok {
			return none, fmt.Errorf("a dataset of %T cannot hold a %T", own, in)
		}
		return entry(own), nil
	}
}
