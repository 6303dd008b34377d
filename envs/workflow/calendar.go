package workflow

import (
	"slices"
	"sort"

	"github.com/ppotrain/ppotrain/envs"
)

// calendar says when one device is busy. One that runs a task at a time has gaps, and one with cores has levels.
type calendar struct {
	used        bool
	first, last float64     // start and finish; until it is used, last is when it could have booted
	billed      float64     // the seconds of its lease, if it is a machine
	gaps        []envs.Slot // the idle times before last that some task could fit in, in order
	levels      []level     // in order; the last is empty, and never ends
}

// level is what a device's tasks hold from a time on, until the next level.
type level struct {
	from float64
	request
	footprint float64
}

// request is what tasks hold of a device.
type request struct{ cores, memory float64 }

// extend makes first and last include a slot.
func (c *calendar) extend(slot envs.Slot) {
	if !c.used || slot.Start < c.first {
		c.used, c.first = true, slot.Start
	}
	if slot.Finish > c.last {
		c.last = slot.Finish
	}
}

// earliestGap returns the first time from ready on at which the device is idle for long enough.
func (c *calendar) earliestGap(ready, length float64) float64 {
	if ready >= c.last {
		return ready
	}
	if n := len(c.gaps); n > 0 && ready+length <= c.gaps[n-1].Finish {
		for _, gap := range c.gaps[c.reaching(ready+length):] {
			if start := max(ready, gap.Start); start+length <= gap.Finish {
				return start
			}
		}
	}
	return c.last
}

// reaching returns the index of the first gap that lasts until a time.
func (c *calendar) reaching(time float64) int {
	return sort.Search(len(c.gaps), func(i int) bool { return c.gaps[i].Finish >= time })
}

// takeGap takes a slot that earliestGap found, and forgets what is left of its gap if the shortest task cannot fit.
func (c *calendar) takeGap(slot envs.Slot, shortest float64) {
	if slot.Start >= c.last {
		if c.last+shortest <= slot.Start {
			c.gaps = append(c.gaps, envs.Slot{Start: c.last, Finish: slot.Start})
		}
		return
	}
	var room [2]envs.Slot
	i := c.reaching(slot.Finish)
	left := room[:0]
	if gap := c.gaps[i]; gap.Start+shortest <= slot.Start {
		left = append(left, envs.Slot{Start: gap.Start, Finish: slot.Start})
	}
	if gap := c.gaps[i]; slot.Finish+shortest <= gap.Finish {
		left = append(left, envs.Slot{Start: slot.Finish, Finish: gap.Finish})
	}
	c.gaps = slices.Replace(c.gaps, i, i+1, left...)
}

// earliestRoom returns the first time from ready on after which the other tasks hold no more than they may, for long
// enough. A task that takes no time holds nothing, and so does not wait.
func (c *calendar) earliestRoom(ready, length float64, others request) float64 {
	start, levels := ready, c.levels
	if start < levels[0].from {
		start = levels[0].from
	}
	if start >= c.last || start+length == start {
		return start
	}
	for i := c.levelAt(start); i+1 < len(levels) && levels[i].from < start+length; i++ {
		if levels[i].cores > others.cores || levels[i].memory > others.memory {
			start = levels[i+1].from
		}
	}
	return start
}

// levelAt returns the index of the level at a time. It gallops back from the end, near which most times lie.
func (c *calendar) levelAt(time float64) int {
	low := len(c.levels) - 1
	high := len(c.levels)
	for stride := 1; low > 0 && c.levels[low].from > time; stride *= 2 {
		low, high = max(low-stride, 0), low
	}
	for low+1 < high {
		if middle := (low + high) / 2; c.levels[middle].from > time {
			high = middle
		} else {
			low = middle
		}
	}
	return low
}

// takeRoom takes a slot that earliestRoom found.
func (c *calendar) takeRoom(slot envs.Slot, r request, footprint float64) {
	if slot.Finish == slot.Start {
		return
	}
	first, end := c.split(slot.Start), c.split(slot.Finish)
	for i := first; i < end; i++ {
		l := &c.levels[i]
		l.cores += r.cores
		l.memory += r.memory
		l.footprint += footprint
	}
	// A run of like tasks then takes one level, which keeps a search for room short.
	for _, i := range [...]int{end, first} {
		if i > 0 && c.levels[i].request == c.levels[i-1].request {
			c.levels = slices.Delete(c.levels, i, i+1)
		}
	}
}

// split makes a level begin at a time, and returns its index.
func (c *calendar) split(time float64) int {
	i := c.levelAt(time)
	if c.levels[i].from == time {
		return i
	}
	c.levels = append(c.levels, level{})
	copy(c.levels[i+1:], c.levels[i:])
	c.levels[i+1].from = time
	return i + 1
}

// spare returns the seconds of the whole device that are unused between a time and its last finish. It looks only at
// the latest levels, since older room is mostly too short to be of use.
func (c *calendar) spare(since float64) (seconds float64) {
	const mostLevels = 32
	end := c.last
	for i := len(c.levels) - 1; i >= max(len(c.levels)-mostLevels, 0) && end > since; i-- {
		start := max(c.levels[i].from, since)
		seconds += (end - start) * max(1-c.levels[i].footprint, 0)
		end = start
	}
	return seconds
}
