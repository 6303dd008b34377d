package pictures

import (
	"cmp"
	"image/color"
	"slices"

	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/chart"
)

// palette gives each group of tasks a colour, the same in every schedule.
type palette struct {
	colors []color.RGBA
	ofTask []int
	names  []string // for the legend, by colour
	// labels are, by colour, what a bar may say, the longest first. Without them it has its task's ID.
	labels [][]string
}

// Colours are pale enough for black letters, in two strengths.
var (
	hues        = slices.Delete(slices.Clone(chart.Categories[:]), 6, 7) // without black
	otherColor  = chart.RGB(0xc8c8c8)
	groupColors = 2 * len(hues)
)

// palette gives its colours to the groups with the most work, and grey to the rest. A placement's jobs take turns.
func (s *Schedules) palette() (p palette) {
	if s.Shop != nil {
		return s.jobPalette()
	}
	for i := range groupColors + 1 {
		p.colors = append(p.colors, groupColor(i))
	}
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
		groups = append(groups, group)
		work[group] += (a.Finish - a.Start) * task.CoresHeld()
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
		if !s.timed() {
			p.names[i] = "job " + p.names[i]
		}
	}
	colors := map[string]int{}
	for i, group := range byWork {
		colors[group] = min(i, groupColors)
		if !s.timed() {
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
	c := hues[index%len(hues)]
	strength := [...]float64{0.65, 0.3}[index/len(hues)]
	pale := func(v uint8) uint8 { return uint8(255 - strength*float64(255-v)) }
	return color.RGBA{R: pale(c.R), G: pale(c.G), B: pale(c.B), A: 0xff}
}
