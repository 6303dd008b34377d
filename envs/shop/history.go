package shop

import (
	"cmp"
	"slices"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gen"
)

// cut is the [envs.About.Cut] of a stream. The last fifth of its jobs are the later part. Episodes of the earlier part
// overlap by half, so that no job is always among the first, which find the shop empty.
func (p *problem) cut(instance envs.Instance, alone bool) (earlier, later []envs.Instance) {
	const heldOutPart = 5
	in, length := instance.(*Instance), p.generator.StreamJobs
	if count := len(in.data.Jobs); count < heldOutPart || count <= 3*length/2 && !alone {
		return nil, nil
	}
	jobs := slices.Clone(in.data.Jobs)
	slices.SortStableFunc(jobs, func(a, b gen.ShopJob) int { return cmp.Compare(a.Release, b.Release) })
	split := len(jobs) - max(len(jobs)/heldOutPart, 1)
	return in.windows(jobs[:split], length, max(length/2, 1)), in.windows(jobs[split:], length, length)
}

// windows returns episodes that begin about a stride of jobs apart, and together hold all the jobs.
func (in *Instance) windows(jobs []gen.ShopJob, length, stride int) (episodes []envs.Instance) {
	length = min(length, len(jobs))
	room := len(jobs) - length
	gaps := (room + stride - 1) / stride
	for i := range gaps + 1 {
		first := i * room / max(gaps, 1)
		episodes = append(episodes, in.window(jobs[first:first+length]))
	}
	return episodes
}

// window returns the shop with only some of its jobs, whose first is released at time 0.
func (in *Instance) window(jobs []gen.ShopJob) *Instance {
	data, start := *in.data, jobs[0].Release
	data.Jobs = slices.Clone(jobs)
	for j := range data.Jobs {
		job := &data.Jobs[j]
		job.Release -= start
		if job.Due != nil {
			job.Due = new(*job.Due - start)
		}
	}
	data.Machines = slices.Clone(data.Machines)
	for m := range data.Machines {
		data.Machines[m].Available = max(data.Machines[m].Available-start, 0)
	}
	return in.rules.newInstance(&data).judged(in.chosen)
}
