package workflow

import (
	"github.com/ppotrain/ppotrain/envs/internal/feature"
)

// describeRequest shows what a candidate takes of its best machine.
func (e *episode) describeRequest(row *feature.Rows, p *readyTask) {
	in, o := e.instance, p.best
	row.Add("work_pressure", float32(e.forecast.fleet.pressure)).Add("footprint", float32(in.footprint(o.task, o.device)))
	row.Portion("devices_that_fit", float64(p.task.choices), float64(len(in.devices)))
	row.Flag("opens_lease", !e.table.calendars[o.device].used).Flag("is_planned", e.planned(o.device))
	row.Squash("charge", e.perCost*o.charge, e.meanTaskCost())
}

// describeRoom shows how an offer packs its machine, and how that machine suits the work to come.
func (e *episode) describeRoom(row *feature.Rows, p *readyTask, o *offer) {
	in := e.instance
	f := &e.forecast
	c := &e.table.calendars[o.device]
	spec := &in.devices[o.device]
	footprint := in.footprint(o.task, o.device)
	fullness := 0.0
	if spec.shared {
		fullness = c.levels[c.levelAt(o.Start)].footprint
	}
	child := p.task.criticalChild
	row.Add("footprint", float32(footprint)).Portion("fullness", fullness, 1)
	row.Add("stranded_cores", float32(footprint-in.coreShare(o.task, o.device)))
	row.Contrast("slots_vs_width", 1/footprint, p.task.width)
	row.Flag("refuses_child", child >= 0 && !in.canRun(child, o.device))
	row.Add("work_refused", 1-feature.Portion(f.devices[o.device].fitting, e.remaining))
	row.Contrast("capacity_vs_work", spec.throughput*e.horizon(), e.remaining)
	row.Contrast("rate_vs_fleet", spec.price/spec.throughput, f.fleet.rate)
	row.Add("work_pressure", float32(f.fleet.pressure))
}

// describeLease shows what an offer adds to the bill, what that buys, and what the forecast makes of its machine.
func (e *episode) describeLease(row *feature.Rows, p *readyTask, o *offer) {
	f := &e.forecast
	c := &e.table.calendars[o.device]
	spec := &e.instance.devices[o.device]
	after := calendar{used: c.used, first: c.first, last: c.last}
	after.extend(o.Slot)
	paidUntil := after.first - spec.boot + spec.billed(after.last-after.first, after.last)
	charge := e.perCost * o.charge
	perSecond := e.perCost * spec.perLease
	cost := e.meanTaskCost()
	var joining, booting, earlier float64
	if !e.planned(o.device) && e.instance.machines {
		joining = e.grown(f.fleet, o.device).value - f.fleet.value
	}
	if c.used {
		earlier = c.first - after.first
	} else {
		booting = perSecond * spec.boot
	}
	row.Flag("is_planned", e.planned(o.device)).Squash("fleet_loss", joining, e.initial/50)
	row.Count("leases_to_open", f.fleet.unused, 1).Flag("is_paid_for", o.charge == 0)
	row.Squash("charge", charge, cost/2).Squash("charge_coarse", charge, e.initial/20)
	row.Squash("prepaid", e.perCost*e.prepaid(o), cost).Squash("boot_cost", booting, e.initial/50)
	row.Squash("earlier_lease", earlier, e.meanDuration)
	row.Squash("paid_after_finish", paidUntil-o.Finish, 2*e.meanDuration)
	row.Squash("paid_past_end", perSecond*(paidUntil-f.makespan), e.initial/20)
	row.Squash("lease_rise", after.last-c.last, e.meanDuration)
	row.Squash("path_lease_cost", perSecond*(o.Finish+p.task.tail/spec.speed-paidUntil), e.initial/4)
}

// describeFleet shows the critics what the forecast's fleet costs.
func (e *episode) describeFleet(row *feature.Rows) {
	f := &e.forecast.fleet
	row.Add("work_pressure", float32(f.pressure)).Count("leases_to_open", f.unused, 1)
	row.Squash("setup_cost", e.perCost*f.setup, e.initial/10).Squash("paid_time", e.perCost*f.credit, e.initial/10)
}
