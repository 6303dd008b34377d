package importer

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"time"
	_ "time/tzdata" // Windows and small containers have no zones of their own
)

// changingZones has a zone for each hour and date at which clocks commonly change.
var changingZones = []string{
	"Europe/Berlin", "Europe/London", "Europe/Helsinki", "America/New_York", "Australia/Sydney", "Pacific/Auckland",
	"America/Santiago", "Asia/Jerusalem", "Africa/Cairo", "Asia/Beirut",
}

// mendClockChanges corrects a formatted trace, whose dates are in the local time of a zone that it does not name.
// If the clocks changed anywhere during the run, it takes that zone if the trace then makes clearly more sense.
func (d *draft) mendClockChanges(attempts []attempt) {
	first, last := math.Inf(1), 0.0
	for _, a := range attempts {
		if a.submit != 0 && !a.local {
			return
		}
		if a.submit != 0 {
			first, last = min(first, a.submit), max(last, a.submit, a.complete)
		}
	}
	if last == 0 {
		return
	}
	const clearly = 2.5 // one submission that follows a completion 12 times as closely
	least := implausibility(attempts) - clearly
	day := ""
	original := slices.Clone(attempts)
	for _, name := range changingZones {
		zone, err := time.LoadLocation(name)
		if err != nil {
			continue
		}
		_, change := time.Unix(int64(first)-secondsADay, 0).In(zone).ZoneBounds()
		if change.IsZero() || float64(change.Unix()) > last+secondsADay {
			continue
		}
		mended := inZone(original, zone)
		if s := implausibility(mended); s < least {
			least = s
			day = change.Format(time.DateOnly)
			copy(attempts, mended)
		}
	}
	if day != "" {
		d.notef("the trace's dates are local time, and show that the clocks changed on %s; corrected for that", day)
	}
}

const secondsADay = 24 * 3600

// implausibility measures how unlike a run of Nextflow some times are. It submits a task when another's completion gives it
// its inputs or its room, and a task's duration is from its submission to its completion.
func implausibility(attempts []attempt) (total float64) {
	events := []float64{math.Inf(1)} // the first submission, and the completions
	for _, a := range attempts {
		if a.submit != 0 {
			events[0] = min(events[0], a.submit)
			events = append(events, a.complete)
		}
	}
	slices.Sort(events)
	for _, a := range attempts {
		if a.submit == 0 {
			continue
		}
		total += math.Log1p(sinceLast(events, a.submit))
		if a.written.duration != 0 {
			total += math.Log1p(math.Abs(a.complete - a.submit - a.written.duration))
		}
		total += math.Log1p(max(a.submit-a.start, 0))
		if a.written.duration == 0 {
			total += math.Log1p(math.Abs(a.complete - cmp.Or(a.written.start, a.submit) - max(a.work, 0)))
		}
	}
	return total
}

// sinceLast returns the seconds from the last of some sorted events to a moment, or a day if there was none.
func sinceLast(events []float64, moment float64) float64 {
	after := sort.SearchFloat64s(events, moment+2*submitSlack)
	if after == 0 {
		return secondsADay
	}
	return max(moment-events[after-1], 0)
}

// inZone returns the attempts with their dates read in a zone. A submission in the hour that came twice is put where
// it follows a completion more closely, unless the order of the rows, which is that of completion, rules that out.
func inZone(original []attempt, zone *time.Location) []attempt {
	attempts := slices.Clone(original)
	var settled, repeated []float64 // completions of those submitted outside that hour, and within it
	ordered, previous := true, 0.0
	for i := range attempts {
		if early, late := attempts[i].readings(zone); early.submit == late.submit && early.submit != 0 {
			ordered = ordered && (early.complete >= previous-orderSlack || early.status == "CACHED")
			previous = early.complete
			settled = append(settled, early.complete)
		}
	}
	slices.Sort(settled)
	lag := func(a attempt) float64 { return min(sinceLast(settled, a.submit), sinceLast(repeated, a.submit)) }
	previous = 0
	for i := range attempts {
		chosen, late := attempts[i].readings(zone)
		if chosen.submit != late.submit {
			tooEarly := ordered && chosen.complete < previous-orderSlack && chosen.status != "CACHED"
			if tooEarly || lag(late) < min(lag(chosen), closeLag) {
				chosen = late
			}
			at, _ := slices.BinarySearch(repeated, chosen.complete)
			repeated = slices.Insert(repeated, at, chosen.complete)
		}
		attempts[i] = chosen
		previous = chosen.complete
	}
	return attempts
}

const (
	orderSlack = 120 // seconds by which a row may be written out of its order
	closeLag   = 300 // seconds within which a completion may have caused a submission
)

// readings returns an attempt with its dates read in a zone, from the earlier and the later meaning of the first.
func (a attempt) readings(zone *time.Location) (early, late attempt) {
	w := a.written
	read := func(later bool) attempt {
		b, notBefore := a, 0.0
		for i, date := range []*float64{&b.written.submit, &b.written.start, &b.written.complete} {
			if *date == 0 {
				continue
			}
			if i == 2 && notBefore != 0 {
				notBefore += a.leastRun()
				notBefore = max(notBefore, b.written.submit+w.duration)
			}
			first, second := instants(*date, zone)
			*date = first
			if notBefore == 0 && later || first < notBefore-orderSlack {
				*date = second
			}
			notBefore = *date
		}
		b.fillTimes()
		return b
	}
	return read(false), read(true)
}

// leastRun is the seconds that the attempt is known to have run, whatever its dates.
func (a attempt) leastRun() float64 {
	if a.timed {
		return a.work
	}
	return 0
}

// instants returns the Unix times at which a zone's clocks showed a date, which was read as UTC. They differ only in
// the hour that came twice.
func instants(date float64, zone *time.Location) (first, second float64) {
	offset := func(at float64) float64 {
		_, seconds := time.Unix(int64(at), 0).In(zone).Zone()
		return float64(seconds)
	}
	before, after := offset(date-secondsADay), offset(date+secondsADay)
	first, second = date-before, date-after
	if offset(first) != before {
		first = second
	}
	if offset(second) != after {
		second = first
	}
	return first, second
}
