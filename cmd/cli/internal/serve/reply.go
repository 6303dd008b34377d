package serve

import (
	"github.com/ppotrain/ppotrain/cmd/cli/internal/wire"
	"github.com/ppotrain/ppotrain/place"
)

// reply turns a front into its message, once there is memory for that and for its encoding.
func reply(front place.Front, totalsOnly bool, memory *share) (schedules []*wire.Schedule, err error) {
	if !totalsOnly {
		if err := memory.take(replyBytes(front), "without totals_only, the reply"); err != nil {
			return nil, err
		}
	}
	for _, s := range front {
		schedule := &wire.Schedule{Time: new(s.Time), Cost: new(s.Cost), Method: s.Method, Objectives: s.Named}
		schedules = append(schedules, schedule)
		if totalsOnly {
			continue
		}
		for _, t := range s.Tasks {
			schedule.Tasks = append(schedule.Tasks, &wire.Assignment{
				Id: t.ID, Device: t.Device, Start: new(t.Start), Finish: new(t.Finish), Gpus: int32(t.GPUs), Setup: t.Setup,
			})
		}
		for _, j := range s.Jobs {
			schedule.Jobs = append(schedule.Jobs,
				&wire.JobTimes{Job: j.Job, Start: new(j.Start), Finish: new(j.Finish), Due: j.Due, Lateness: j.Lateness})
		}
	}
	return schedules, nil
}

// replyBytes estimates from above, for JSON. Each assignment repeats its names.
func replyBytes(front place.Front) (total int64) {
	const messageBytes, textBytes = 150, 100 // of an assignment, without its names
	for _, s := range front {
		for _, t := range s.Tasks {
			total += messageBytes + copies*(textBytes+escapedLength(t.ID)+escapedLength(t.Device))
		}
		for _, j := range s.Jobs {
			total += messageBytes + copies*(2*textBytes+escapedLength(j.Job))
		}
	}
	return total
}

func escapedLength(name string) int64 {
	length := len(name)
	for _, c := range []byte(name) {
		if c < ' ' || c == '"' || c == '\\' {
			length += len(`u0000`)
		}
	}
	return int64(length)
}
