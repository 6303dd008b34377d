package workflow

import "slices"

// survey is what moves need to know of the present schedule.
type survey struct {
	position []int     // of each task in the order
	tails    []float64 // the longest path from each task's finish, through children and the devices' sequences
	critical []int32   // the tasks on a longest path
	used     []int32   // the devices that have a task
	next     []int32   // scratch: each device's earliest task so far, or -1
}

func (in *Instance) newSurvey() survey {
	return survey{position: make([]int, in.Tasks()), tails: make([]float64, in.Tasks()), next: make([]int32, len(in.devices))}
}

func (s *survey) update(in *Instance, now *schedule, makespan float64) {
	const rounding = 1 - 1e-9
	s.critical, s.used = s.critical[:0], s.used[:0]
	for d := range s.next {
		s.next[d] = -1
	}
	for i, task := range slices.Backward(now.order) {
		device, tail := now.device[task], 0.0
		if next := s.next[device]; next < 0 {
			s.used = append(s.used, device)
		} else if !in.devices[device].shared {
			tail = in.Duration(next, device) + s.tails[next]
		}
		bytes := in.children.bytesOf(task)
		for j, child := range in.children.of(task) {
			to := now.device[child]
			path := in.Duration(child, to) + s.tails[child]
			if to != device || in.selfLinks {
				path += in.transfer(device, to, bytes[j])
			}
			if path > tail {
				tail = path
			}
		}
		s.position[task] = i
		s.tails[task] = tail
		s.next[device] = task
		if now.slots[task].Finish+tail >= makespan*rounding {
			s.critical = append(s.critical, task)
		}
	}
}
