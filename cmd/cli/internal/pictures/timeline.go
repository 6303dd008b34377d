package pictures

import (
	"cmp"
	"image/color"
	"slices"

	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/chart"
	"github.com/ppotrain/ppotrain/place"
)

// timeline is a schedule laid out as a Gantt chart.
type timeline struct {
	place.Schedule
	plan *place.Plan // nil unless it is a workflow's
	rows []row
	bars []bar
}

// row is a device. Its lease is empty unless it pays for one.
type row struct {
	Name       string
	Cores      float64
	Start, End float64
	// Top and Bottom go down the chart, in which the least high row counts 1.
	Top, Bottom float64
}

// bar is a task, or a part of its cores. top and bottom go from 0 to 1 down its row.
type bar struct {
	task, row   int
	top, bottom float64
	critical    bool
}

// A chart with more devices than this leaves out the unused ones.
const maxIdleRows = 12

func (s *Schedules) timeline(schedule place.Schedule) (t *timeline, err error) {
	t = &timeline{Schedule: schedule}
	tasksOn, rentals, critical := map[string][]int{}, map[string]place.Rental{}, map[string]bool{}
	for i, task := range schedule.Tasks {
		tasksOn[task.Device] = append(tasksOn[task.Device], i)
	}
	if s.Workflow != nil {
		if t.plan, err = place.NewPlan(s.Workflow, schedule); err != nil {
			return nil, err
		}
		for _, r := range t.plan.Rentals() {
			rentals[r.Device] = r
		}
		for _, id := range t.plan.CriticalPath() {
			critical[id] = true
		}
	}
	for _, device := range s.Devices {
		rental, tasks := rentals[device], tasksOn[device]
		if tasks == nil && len(s.Devices) > maxIdleRows {
			continue
		}
		r := row{Name: device, Cores: rental.Spec.Cores}
		if s.timed() && t.plan.Rules.Billing == workflow.Lease {
			r.Start, r.End = rental.Start, rental.End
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
		if task.bottom = b.top; task.bottom-task.top > rounding {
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
		t.bars, held, height = append(t.bars, b), append(held, b), height-(b.bottom-b.top)
	}
	slices.SortFunc(held, func(a, b bar) int { return cmp.Compare(a.top, b.top) })
	return held
}

// end is when the last task or lease is over. A lease that is mostly unused is cut short.
func (t *timeline) end() float64 {
	const longest = 1.25
	end := t.Time
	for _, r := range t.rows {
		end = max(end, min(r.End, longest*t.Time))
	}
	return end
}

// palette gives each group of tasks a colour, the same in every schedule.
type palette struct {
	names  []string // for the legend, by colour
	ofTask []int
}

// Colours are pale enough for black letters, in two strengths.
var (
	hues        = slices.Delete(slices.Clone(chart.Categories[:]), 6, 7) // without black
	otherColor  = chart.RGB(0xc8c8c8)
	leaseColor  = chart.RGB(0xededed)
	groupColors = 2 * len(hues)
)

// palette gives its colours to the groups with the most work, and grey to the rest. A job shop's jobs take turns.
func (s *Schedules) palette() (p palette) {
	var groups, byWork []string
	work := map[string]float64{}
	for i, a := range s.Shown.Tasks {
		task := gen.Task{ID: a.ID}
		if s.Workflow != nil {
			task = s.Workflow.Workflow().Tasks[i]
		}
		group := task.GroupName()
		if _, seen := work[group]; !seen {
			byWork = append(byWork, group)
		}
		groups, work[group] = append(groups, group), work[group]+(a.Finish-a.Start)*task.CoresHeld()
	}
	if s.timed() && len(byWork) > groupColors {
		slices.SortStableFunc(byWork, func(a, b string) int { return cmp.Compare(work[b], work[a]) })
		p.names = append(slices.Clone(byWork[:groupColors]), "other groups")
	} else if len(byWork) <= groupColors {
		p.names = slices.Clone(byWork)
	}
	short := ShortNames(byWork)
	for i, name := range p.names {
		p.names[i] = cmp.Or(short[name], name)
	}
	colors := map[string]int{}
	for i, group := range byWork {
		if colors[group] = min(i, groupColors); !s.timed() {
			colors[group] = i % groupColors
		}
	}
	for _, group := range groups {
		p.ofTask = append(p.ofTask, colors[group])
	}
	return p
}

func groupColor(index int) color.RGBA {
	if index == groupColors {
		return otherColor
	}
	c, strength := hues[index%len(hues)], [...]float64{0.65, 0.3}[index/len(hues)]
	pale := func(v uint8) uint8 { return uint8(255 - strength*float64(255-v)) }
	return color.RGBA{R: pale(c.R), G: pale(c.G), B: pale(c.B), A: 0xff}
}
