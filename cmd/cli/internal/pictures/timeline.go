package pictures

import (
	"cmp"
	"image/color"
	"slices"

	"gonum.org/v1/plot"

	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/internal/chart"
	"github.com/ppotrain/ppotrain/place"
)

// timeline is a schedule laid out as a Gantt chart.
type timeline struct {
	place.Schedule
	plan  *place.Plan // nil unless it is a workflow's
	rows  []row
	bars  []bar
	spans []span

	makespan  float64
	deadline  float64 // zero unless it is near enough to show
	unit      unit
	ticks     []plot.Tick // of dates, or nil for numbers
	rowsLabel string
}

// row is a device, or a shop's job.
type row struct {
	Name  string
	Cores float64
	// Top and Bottom go down the chart, in which a plain device's row counts 1.
	Top, Bottom float64
}

// bar is a task, or a part of its cores. top and bottom go from 0 to 1 down its row.
type bar struct {
	task, row   int
	top, bottom float64
	critical    bool
}

// span is what a row shows besides its tasks.
type span struct {
	Kind          spanKind
	Row           int
	Start, Finish float64
	Color         int // of a job in progress
}

type spanKind int

const (
	lease spanKind = iota
	unavailable
	setup
	waiting
	inProgress
	late
	due
)

// spanLook is how a kind of span is drawn. Top and Bottom go from 0 to 1 down its row.
type spanLook struct {
	Name        string // for the legend
	color       color.RGBA
	Top, Bottom float64
}

var spanLooks = [...]spanLook{
	lease:       {"rented and unused", chart.RGB(0xededed), 0, 1},
	unavailable: {"not available", chart.RGB(0xe2e2e2), 0, 1},
	setup:       {"set-up", chart.RGB(0x505050), 0.2, 0.8},
	waiting:     {"released and waiting", chart.PaleGrey, 0.38, 0.62},
	inProgress:  {"", chart.PaleGrey, 0, 1},
	late:        {"late", chart.RGB(0xb00020), 0.25, 0.75},
	due:         {"due", chart.RGB(0), 0, 1},
}

// longestChart is how many makespans a chart may take to show the end of a lease, or a due time.
const longestChart = 1.25

// A chart with more devices than this leaves out the unused ones.
const maxIdleRows = 12

func (s *Schedules) newTimeline(schedule place.Schedule) *timeline {
	const farthest = 1.5
	t := &timeline{Schedule: schedule}
	for _, task := range schedule.Tasks {
		t.makespan = max(t.makespan, task.Finish)
	}
	t.unit = s.timeUnit(t.makespan)
	for _, name := range []string{"time", "makespan"} {
		if i := s.Objectives.Index(name); i >= 0 && s.Limits.At(i) <= farthest*t.makespan {
			t.deadline = s.Limits.At(i)
		}
	}
	return t
}

func (t *timeline) addRow(name string, top, height float64) (index int) {
	t.rows = append(t.rows, row{Name: name, Top: top, Bottom: top + height})
	return len(t.rows) - 1
}

// addSpan leaves out one that takes no time.
func (t *timeline) addSpan(s span) {
	if s.Finish > s.Start {
		t.spans = append(t.spans, s)
	}
}

func (s *Schedules) timeline(schedule place.Schedule) (t *timeline, err error) {
	if s.Shop != nil {
		return s.shopTimeline(schedule), nil
	}
	t = s.newTimeline(schedule)
	t.rowsLabel = "device"
	tasksOn := map[string][]int{}
	rentals := map[string][]place.Rental{}
	critical := map[string]bool{}
	for i, task := range schedule.Tasks {
		tasksOn[task.Device] = append(tasksOn[task.Device], i)
	}
	devices := slices.Clip(s.Devices)
	if s.Workflow != nil {
		t.plan, err = place.NewPlan(s.Workflow, schedule)
		if err != nil {
			return nil, err
		}
		for _, r := range t.plan.Rentals() {
			if s.Fleet != nil && rentals[r.Device] == nil { // each of an engine's plans has machines of its own
				devices = append(devices, r.Device)
			}
			rentals[r.Device] = append(rentals[r.Device], r)
		}
		for _, id := range t.plan.CriticalPath() {
			critical[id] = true
		}
	}
	for _, device := range devices {
		tasks := tasksOn[device]
		if tasks == nil && len(s.Devices) > maxIdleRows {
			continue
		}
		r := row{Name: device}
		for _, rental := range rentals[device] {
			r.Cores = rental.Spec.Cores
			if s.timed() && t.plan.Rules.Billing == workflow.Lease {
				t.addSpan(span{Kind: lease, Row: len(t.rows), Start: rental.Start, Finish: rental.End})
			}
		}
		slices.SortStableFunc(tasks, func(a, b int) int { return cmp.Compare(t.Tasks[a].Start, t.Tasks[b].Start) })
		var held []bar
		for _, task := range tasks {
			next := bar{task, len(t.rows), 0, 1, critical[t.Tasks[task].ID]}
			if r.Cores == 0 {
				t.bars = append(t.bars, next)
			} else {
				held = t.stack(held, next, t.plan.Workflow.Tasks[task].CoresHeld()/r.Cores)
			}
		}
		const mostHeight, coresPerHeight = 6, 4
		r.Top = t.height()
		r.Bottom = r.Top + min(max(r.Cores/coresPerHeight, 1), mostHeight)
		t.rows = append(t.rows, r)
	}
	return t, nil
}

func (t *timeline) height() float64 {
	if len(t.rows) == 0 {
		return 0
	}
	return t.rows[len(t.rows)-1].Bottom
}

// stack adds a task's bars where the running ones leave room: one bar if a gap is high enough, and else one in each
// gap. It returns the running ones, from the top down.
func (t *timeline) stack(held []bar, task bar, height float64) []bar {
	const rounding = 1e-9
	held = slices.DeleteFunc(held, func(b bar) bool { return t.Tasks[b.task].Finish <= t.Tasks[task.task].Start })
	var gaps []bar
	task.top = 0
	for _, b := range append(held, bar{top: 1}) {
		task.bottom = b.top
		if task.bottom-task.top > rounding {
			gaps = append(gaps, task)
		}
		task.top = b.bottom
	}
	if i := slices.IndexFunc(gaps, func(b bar) bool { return b.bottom-b.top > height-rounding }); i >= 0 {
		gaps = gaps[i:]
	}
	for i := 0; i < len(gaps) && (i == 0 || height > rounding); i++ {
		b := gaps[i]
		b.bottom = min(b.bottom, b.top+height)
		t.bars = append(t.bars, b)
		held = append(held, b)
		height -= b.bottom - b.top
	}
	slices.SortFunc(held, func(a, b bar) int { return cmp.Compare(a.top, b.top) })
	return held
}

// end is the last moment that the chart shows. A lease that is mostly unused is cut short.
func (t *timeline) end() float64 {
	end := max(t.makespan, t.deadline)
	for _, s := range t.spans {
		end = max(end, min(s.Finish, longestChart*t.makespan))
	}
	return end
}
