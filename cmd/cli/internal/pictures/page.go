package pictures

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"image/color"
	"io"
	"math"
	"slices"

	"gonum.org/v1/plot"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/atomicfile"
	"github.com/ppotrain/ppotrain/place"
)

var (
	//go:embed page.html.tmpl
	pageSource string
	//go:embed page.js
	pageScript string
)

// Block is a paragraph, a table whose first row is its header, or both.
type Block struct {
	Text string     `json:",omitempty"`
	Rows [][]string `json:",omitempty"`
}

// Page is [Schedules] as one HTML file that needs no network, on which a click on a point shows its schedule.
type Page struct {
	*Schedules
	// Describe returns what to say of a schedule. The plan is nil unless it is a workflow's.
	Describe func(place.Schedule, *place.Plan) ([]Block, error)
	// Judge, unless it is nil, holds a schedule against the limits.
	Judge func(place.Schedule, *place.Plan) (Verdict, error)
	// Command, unless it is nil, returns the one that exports a schedule, by its number from 1. Zero is the shown one.
	Command func(number int) string
	// Rules go into a schedule's file. They may be nil.
	Rules *place.Rules
	// Missed says how near the schedules come, if none meets the limits.
	Missed string
}

// Verdict says whether a schedule meets the limits. Its text is empty if there are none.
type Verdict struct {
	Text   string
	Misses bool
}

// pageData is what page.js reads.
type pageData struct {
	Axes    []axis
	Bound   []envs.Objectives
	Looks   []pageLook // by kind of span
	IDs     []string   // of each task
	Colors  []int      // of each task
	Palette []string
	Groups  []string   // of each colour
	Labels  [][]string // of each colour
	// Origin is a dated shop's time 0 as its clocks show it, in the milliseconds of a date in UTC.
	Origin *int64
	Points []pagePoint
	Shown  int
	Rules  *place.Rules
}

type pageLook struct {
	spanLook
	Color           string
	Mark, ByPalette bool
}

type pagePoint struct {
	Values   []float64
	Unit     unit
	Ticks    []plot.Tick
	End      float64
	Deadline float64 // zero if there is none to show
	Rows     []row
	// Bars hold a task, its row, start and finish, its top and bottom in the row, and 1 if it is critical.
	Bars [][7]float64
	// Spans hold a kind, a row, a start and a finish, and a colour.
	Spans   [][5]float32
	Flow    []pageFlow `json:",omitempty"`
	Blocks  []Block
	Verdict Verdict
	Command string
	// Saved is the schedule as a file has it, but for its tasks, which the bars give.
	Saved place.Schedule
}

// pageFlow is a [flowChart].
type pageFlow struct {
	Title, Y string
	Whole    bool
	Series   []pageSeries
}

type pageSeries struct {
	Name, Color   string
	Marks, Dashed bool
	Points        [][2]float32
}

func newPageFlow(c flowChart) pageFlow {
	flow := pageFlow{Title: c.title, Y: c.y, Whole: c.whole}
	for _, s := range c.series {
		ink := color.RGBAModel.Convert(cmp.Or(s.style.Line.Color, s.style.Glyph.Color)).(color.RGBA)
		series := pageSeries{Name: s.name, Color: hexadecimal(ink), Marks: s.style.Line.Width == 0, Dashed: s.style.Line.Dashes != nil}
		for _, point := range s.points {
			series.Points = append(series.Points, [2]float32{float32(point.X), float32(point.Y)})
		}
		flow.Series = append(flow.Series, series)
	}
	return flow
}

// Write writes the page. Of a large front it takes evenly spaced schedules, so that the file stays within some MB.
func (p *Page) Write(path string) error {
	layout, err := template.New("page").Parse(pageSource)
	if err != nil {
		return err
	}
	data, err := p.data()
	if err != nil {
		return err
	}
	hash := sha256.Sum256([]byte(pageScript))
	page := struct {
		Title, Hash, Missed string
		Found               int
		Script              template.JS
		Data                *pageData
	}{p.Title, base64.StdEncoding.EncodeToString(hash[:]), p.Missed, len(p.Numbered()), template.JS(pageScript), data}
	return atomicfile.Write(path, func(w io.Writer) error { return layout.Execute(w, page) })
}

func (p *Page) data() (*pageData, error) {
	colors := p.palette()
	d := &pageData{Axes: p.axes(), Colors: colors.ofTask, Groups: colors.names, Labels: colors.labels, Rules: p.Rules}
	d.Bound = p.bound(d.Axes)
	for kind, look := range spanLooks {
		d.Looks = append(d.Looks, pageLook{look, hexadecimal(look.color), spanKind(kind) == due, spanKind(kind) == inProgress})
	}
	for _, task := range p.Shown.Tasks {
		d.IDs = append(d.IDs, task.ID)
	}
	for _, c := range colors.colors {
		d.Palette = append(d.Palette, hexadecimal(c))
	}
	if p.Shop != nil && !p.Shop.Origin.IsZero() {
		_, offset := p.Shop.Origin.Zone()
		d.Origin = new(p.Shop.Origin.UnixMilli() + 1000*int64(offset))
	}
	for i, listed := range p.listed() {
		if p.isShown(listed.Schedule) {
			d.Shown = i
		}
		point, err := p.point(listed.Schedule)
		if err != nil {
			return nil, err
		}
		if p.Command != nil && (listed.number > 0 || !point.Verdict.Misses) {
			point.Command = p.Command(listed.number)
		}
		d.Points = append(d.Points, point)
	}
	return d, nil
}

func (p *Page) isShown(s place.Schedule) bool {
	return s.Objectives == p.Shown.Objectives && s.Point == p.Shown.Point
}

// numbered is a schedule with its number from 1. That is zero for a shown one that has none.
type numbered struct {
	place.Schedule
	number int
}

// listed returns the shown schedule, both ends of the front and some between, from the fastest on. An engine's plans are
// few, and all are listed.
func (p *Page) listed() []numbered {
	const bars, most = 100_000, 150
	all := p.Numbered()
	count := min(max(bars/max(len(p.Shown.Tasks), 1), 2), most, len(all))
	if p.Fleet != nil && len(all)*len(p.Shown.Tasks) <= 3*bars {
		count = len(all)
	}
	listed := []numbered{{p.Shown, 1 + slices.IndexFunc(all, p.isShown)}}
	for i := range count {
		index := i * (len(all) - 1) / max(count-1, 1)
		if !p.isShown(all[index]) {
			listed = append(listed, numbered{all[index], index + 1})
		}
	}
	slices.SortStableFunc(listed, func(a, b numbered) int { return cmp.Compare(a.Time, b.Time) })
	return listed
}

func (p *Page) point(schedule place.Schedule) (point pagePoint, err error) {
	t, err := p.timeline(schedule)
	if err != nil {
		return point, err
	}
	values := t.Array()
	point = pagePoint{
		Values: values[:len(p.Objectives)], Unit: t.unit, Ticks: t.ticks, End: t.end(), Deadline: t.deadline, Rows: t.rows,
	}
	for _, s := range t.spans {
		point.Spans = append(point.Spans, [5]float32{
			float32(s.Kind), float32(s.Row), float32(s.Start), float32(s.Finish), float32(s.Color),
		})
	}
	for _, b := range t.bars {
		task := t.Tasks[b.task]
		cells := [7]float64{float64(b.task), float64(b.row), task.Start, task.Finish, brief(b.top), brief(b.bottom)}
		if b.critical {
			cells[6] = 1
		}
		point.Bars = append(point.Bars, cells)
	}
	for _, c := range p.flowCharts(t) {
		point.Flow = append(point.Flow, newPageFlow(c))
	}
	point.Saved = schedule
	if t.plan != nil { // a shop's tasks have more than their bars tell
		point.Saved.Tasks = nil
	}
	if p.Judge != nil {
		point.Verdict, err = p.Judge(schedule, t.plan)
		if err != nil {
			return point, err
		}
	}
	point.Blocks, err = p.Describe(schedule, t.plan)
	return point, err
}

// brief keeps the digits of a share that a screen can show.
func brief(share float64) float64 { return math.Round(1e4*share) / 1e4 }

func hexadecimal(c color.RGBA) string { return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B) }
