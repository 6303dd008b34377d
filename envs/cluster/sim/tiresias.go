package sim

import (
	"math"
	"math/bits"
	"slices"
)

// Tiresias (Gu et al., 2019) runs the jobs as they asked, from two first-come queues. A job drops to the second when
// it has had 16 GPU-hours. Whatever fits runs, and the others are paused.
type Tiresias struct {
	// line holds both queues. A job's place is its turn at first, and behind all turns once it is demoted.
	line     line
	places   []int  // by turn
	demoted  []*Job // by place
	known    int    // the jobs that have joined
	admitted []*Job
	keeps    []bool // by turn; false between rounds
}

// Schedule implements [Scheduler].
func (t *Tiresias) Schedule(s *Simulation) error {
	if t.line == nil {
		t.line = newLine(2 * len(s.queue))
		t.places = make([]int, len(s.queue))
		t.keeps = make([]bool, len(s.queue))
	}
	for _, j := range s.running() {
		if j.turn < t.known {
			t.demoteIfDue(j)
		}
	}
	for _, j := range s.queue[t.known:s.submitted] {
		t.places[j.turn] = j.turn
		t.line.set(j.turn, j.GPUs)
		t.demoteIfDue(j)
	}
	t.known = s.submitted

	t.admit(s)
	for _, j := range s.running() {
		if !t.keeps[j.turn] {
			s.Pause(j)
		}
	}
	for _, j := range t.admitted {
		t.keeps[j.turn] = false
		if j.Held == 0 {
			if err := s.Start(j, j.GPUs, j.Batch, Emptiest); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *Tiresias) demoteIfDue(j *Job) {
	const threshold = 16 * 3600
	if j.GPUSeconds >= threshold && t.places[j.turn] == j.turn {
		t.places[j.turn] = len(t.places) + len(t.demoted)
		t.demoted = append(t.demoted, j)
		t.line.set(j.turn, vacant)
		t.line.set(t.places[j.turn], j.GPUs)
	}
}

// admit goes down the line, and takes each job that still fits.
func (t *Tiresias) admit(s *Simulation) {
	t.admitted = t.admitted[:0]
	room := s.config.GPUs()
	for place := t.line.next(0, room); place >= 0; place = t.line.next(place+1, room) {
		var j *Job
		if place < len(s.queue) {
			j = s.queue[place]
		} else {
			j = t.demoted[place-len(s.queue)]
		}
		if j.Finished > 0 {
			t.line.set(place, vacant)
		} else {
			t.admitted = append(t.admitted, j)
			t.keeps[j.turn] = true
			room -= j.GPUs
		}
	}
}

// line holds the GPUs that are asked for at each place. It is a tree laid out as [nodes] is, in which an entry is the
// least of those under it.
type line []int

const vacant = math.MaxInt

func newLine(places int) line { return slices.Repeat(line{vacant}, 2<<bits.Len(uint(places))) }

func (l line) set(place, gpus int) {
	i := len(l)/2 + place
	l[i] = gpus
	for i /= 2; i > 0; i /= 2 {
		l[i] = min(l[2*i], l[2*i+1])
	}
}

// next returns the first place from some place on that asks for at most room, or -1.
func (l line) next(from, room int) int {
	if l[1] > room {
		return -1
	}
	i := len(l)/2 + from
	for l[i] > room {
		i++
		i >>= bits.TrailingZeros(uint(i))
		if i == 1 { // to the largest subtree that begins after the one before
			return -1
		}
	}
	for i < len(l)/2 {
		i *= 2
		if l[i] > room {
			i++
		}
	}
	return i - len(l)/2
}
