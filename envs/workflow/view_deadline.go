package workflow

import "github.com/ppotrain/ppotrain/envs/internal/feature"

// findOverflows gives the remaining work to the devices from the cheapest on, as far as each can do it by the
// expected end. One that is in use shares the overflow of those before it that have its rate.
func (e *episode) findOverflows() {
	f := &e.forecast
	left := e.remaining
	overflow := e.remaining
	rate := 0.0
	for _, d := range e.instance.byRate {
		spec, device := &e.instance.devices[d], &f.devices[d]
		if own := spec.price / spec.throughput; own > rate || !e.table.calendars[d].used {
			overflow, rate = left, own
		}
		device.overflow = overflow
		left -= spec.throughput * max(f.makespan-device.free, 0)
	}
}

// describeDeadline shows whether a deadline, and not the work or the paths, sets the expected end.
func (e *episode) describeDeadline(row *feature.Rows) {
	f, deadline := &e.forecast, e.deadline
	row.Flag("aims_at_deadline", deadline >= f.makespan)
	row.Squash("deadline_vs_paths", max(deadline-f.pathEnd, 0), e.horizon()/4)
}

// describeNeed shows whether the work needs an offer's device, or cheaper ones could do it in time.
func (e *episode) describeNeed(row *feature.Rows, p *readyTask, o *offer) {
	in, f := e.instance, &e.forecast
	spec, overflow := &in.devices[o.device], f.devices[o.device].overflow
	work := o.length * in.footprint(o.task, o.device) * spec.throughput
	row.Squash("overflow", overflow, in.meanWork).Squash("overflow_coarse", overflow, (e.remaining+in.meanWork)/4)
	row.Squash("overflow_after", overflow-work, in.meanWork)
	row.Squash("work_vs_overflow", work, max(overflow, 0)+in.meanWork/8)
	row.Squash("room_after", f.makespan-o.Finish, e.meanDuration)
	row.Squash("work_after_vs_room", p.task.tail/spec.speed, max(f.makespan-o.Finish, 0)+e.meanDuration/8)
	// Near the weight 0, only the sign of a cost matters, however small it is.
	worth := e.perTime*e.meanDuration/8 + e.initial*1e-7
	row.Squash("idle_cost_vs_time", e.idleCost(o), worth).Squash("regret_vs_time", o.regret-p.best.regret, worth)
}
