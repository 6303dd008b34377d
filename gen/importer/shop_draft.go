package importer

import (
	"errors"

	"github.com/ppotrain/ppotrain/gen"
)

// takeShop makes a shop the draft's, and its routes the draft's workflow if that can stand for the shop.
func (d *draft) takeShop(b *shopBuilder) error {
	d.noteInstantOperations(&b.Shop)
	if !b.linked {
		d.shop = &b.Shop
		d.onlyShop = !b.IsClassic() || b.Operations() > gen.MaxTasks
	}
	if d.onlyShop {
		return nil
	}
	routes := b.Workflow()
	d.Devices = routes.Devices
	d.Durations = routes.Durations
	for _, task := range routes.Tasks {
		if err := d.addTask(task.ID, task.Work, 0); err != nil {
			return err
		}
	}
	if !b.linked {
		d.Dependencies = routes.Dependencies
		return nil
	}
	if !b.IsClassic() {
		return errors.New("a shop with precedences has only durations; to give dates, costs, power or set-ups, leave " +
			"the precedences out, and number each job's operations in their order")
	}
	return d.addPrecedences(b.precedences)
}

func (d *draft) noteInstantOperations(shop *gen.Shop) {
	var durations []float64
	for _, job := range shop.Jobs {
		for o, operation := range job.Operations {
			durations = durations[:0]
			for _, mode := range operation.Modes {
				durations = append(durations, mode.Duration)
			}
			d.noteInstant(job.OperationID(o), durations)
		}
	}
}

func (d *draft) addPrecedences(rows []shopRecord) error {
	seen := map[[2]int32]bool{}
	for _, row := range rows {
		var ends [2]int32
		for i, name := range []string{"before", "after"} {
			task, found := d.mentioned(row.Value(name).Text)
			if !found {
				return row.errorf("%s names the unknown operation %.80q", name, row.Value(name).Text)
			}
			ends[i] = task
		}
		if seen[ends] {
			continue
		}
		seen[ends] = true
		if err := d.addDependency(ends[0], ends[1], 0); err != nil {
			return err
		}
	}
	return nil
}

// settleShop gives a checked input its shop, if the file was one. A workflow must not pass for a shop that has more.
func (d *draft) settleShop(input *Input, options Options) error {
	if !d.isShop {
		if options.Shop != nil && *options.Shop != (ShopOptions{}) {
			return errors.New("--jobs, --machines, --setups, --start and --time-unit apply only to a shop")
		}
		return nil
	}
	input.Shop = d.shop
	if d.shop == nil {
		input.Shop, _ = gen.ShopOf(input.Workflow) // jobs that fork or join are a workflow
		return nil
	}
	switch {
	case !d.onlyShop || options.Shop != nil:
		return nil
	case d.shop.IsClassic():
		return gen.CheckLimits(d.shop.Operations(), 0, len(d.shop.Machines))
	}
	return errors.New("this is a shop with dates, costs, power or set-ups, which a workflow cannot hold; " +
		"use --env shop, or ReadShop")
}
