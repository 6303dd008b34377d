package pictures

import (
	"image/color"
	"math"
	"slices"
	"strings"
	"unicode"

	hsv "gonum.org/v1/plot/palette"

	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/place"
)

// shopTimeline has a row for each machine and, if some job has a due time, below those a row for each job. A stream
// has too many for that.
func (s *Schedules) shopTimeline(schedule place.Schedule) *timeline {
	t := s.newTimeline(schedule)
	plan := place.ShopPlan{Shop: s.Shop, Tasks: schedule.Tasks}
	critical := make([]bool, len(plan.Tasks))
	if s.Objectives.Index("makespan") >= 0 {
		critical = plan.Critical()
	}
	for m, queue := range plan.Queues() {
		machine := s.Shop.Machines[m]
		if queue == nil && len(s.Shop.Machines) > maxIdleRows {
			continue
		}
		row := t.addRow(called("machine", machine.Name), t.height(), 1)
		t.addSpan(span{Kind: unavailable, Row: row, Finish: machine.Available})
		for _, index := range queue {
			task := plan.Tasks[index]
			t.addSpan(span{Kind: setup, Row: row, Start: task.Start - task.Setup, Finish: task.Start})
			t.bars = append(t.bars, bar{task: index, row: row, bottom: 1, critical: critical[index]})
		}
	}
	if !s.Online && slices.ContainsFunc(s.Shop.Jobs, func(j gen.ShopJob) bool { return j.Due != nil }) {
		t.addJobRows(plan)
	}
	clock := place.NewClock(s.Shop)
	if clock.Dated() {
		t.unit = unit{Label: "from " + clock.Date(0), Size: 1}
		t.ticks = dateTicks(clock, t.end())
	}
	return t
}

// addJobRows shows each job from its release to its finish, against its due time.
func (t *timeline) addJobRows(plan place.ShopPlan) {
	const gap, usualHeight, mostHeight = 0.6, 0.62, 40
	height := min(usualHeight, mostHeight/float64(len(plan.Shop.Jobs)))
	top := t.height() + gap
	for j, job := range plan.Jobs() {
		row := t.addRow(called("job", job.Job), top+float64(j)*height, height)
		t.addSpan(span{Kind: waiting, Row: row, Start: plan.Shop.Jobs[j].Release, Finish: job.Start})
		t.addSpan(span{Kind: inProgress, Row: row, Start: job.Start, Finish: job.Finish, Color: j})
		if job.Late() {
			t.addSpan(span{Kind: late, Row: row, Start: max(*job.Due, 0), Finish: job.Finish})
		}
		if job.Due != nil && *job.Due >= 0 && *job.Due <= longestChart*t.makespan {
			t.spans = append(t.spans, span{Kind: due, Row: row, Start: *job.Due, Finish: *job.Due})
		}
	}
}

// jobPalette gives each job a colour of its own, and names them all unless they are too many to tell apart.
func (s *Schedules) jobPalette() palette {
	const mostNamed = 60
	p := palette{ofTask: place.ShopPlan{Shop: s.Shop}.JobOfTask()}
	for j, job := range s.Shop.Jobs {
		p.colors = append(p.colors, jobColor(j, len(s.Shop.Jobs)))
		p.labels = append(p.labels, []string{job.Name, lastWord(job.Name)})
		if len(s.Shop.Jobs) <= mostNamed {
			p.names = append(p.names, called("job", job.Name))
		}
	}
	endings := map[string]bool{}
	for _, labels := range p.labels {
		endings[labels[1]] = true
	}
	if len(endings) < len(p.labels) {
		for j := range p.labels {
			p.labels[j] = p.labels[j][:1]
		}
	}
	return p
}

// called says what kind of thing a name stands for, if it is a mere number.
func called(kind, name string) string {
	if strings.ContainsFunc(name, unicode.IsLetter) {
		return name
	}
	return kind + " " + name
}

// lastWord is what a narrow bar has room for, such as the number in "bracket-103".
func lastWord(name string) string {
	return name[strings.LastIndexAny(name, " -_/.")+1:]
}

// jobColor goes round the hues by the golden angle, once there are more jobs than the colours that suit every eye.
func jobColor(index, jobs int) color.RGBA {
	if jobs <= len(hues) {
		return groupColor(index)
	}
	_, hue := math.Modf(0.58 + float64(index)*(math.Phi-1))
	shade := hsv.HSVA{H: hue, S: [...]float64{0.55, 0.25, 0.42}[index%3], V: [...]float64{0.95, 1, 0.8}[index%3], A: 1}
	return color.RGBAModel.Convert(shade).(color.RGBA)
}
