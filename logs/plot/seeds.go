package plot

import (
	"fmt"
	"image/color"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot/plotter"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/chart"
	"github.com/ppotrain/ppotrain/logs"
)

// variant is the runs that differ only in their seed. It stands in a figure as its first, under a name for them all.
type variant struct {
	run
	seeds []run
}

// variantsOf joins the runs of one --seeds.
func variantsOf(runs []run) (variants []variant) {
	for _, r := range runs {
		if i := slices.IndexFunc(variants, func(v variant) bool { return areSeeds(v.Run, r.Run) }); i >= 0 {
			variants[i].seeds = append(variants[i].seeds, r)
		} else {
			variants = append(variants, variant{r, []run{r}})
		}
	}
	var parents []*logs.Run
	for _, v := range variants {
		parents = append(parents, &logs.Run{Folder: v.Folder})
		if len(v.seeds) > 1 {
			parents[len(parents)-1].Folder = logs.Folder(filepath.Dir(string(v.Folder)))
		}
	}
	for i, parent := range named(parents) {
		v := &variants[i]
		v.colour = chart.Category(i)
		if len(v.seeds) > 1 {
			v.name = fmt.Sprintf("%s, %d seeds", parent.name, len(v.seeds))
		}
	}
	return variants
}

// firstSeed names the variant where only one of its seeds is drawn.
func (v variant) firstSeed() string {
	if len(v.seeds) == 1 {
		return v.short()
	}
	return chart.Shortened(strings.TrimSuffix(v.name, fmt.Sprintf(", %d seeds", len(v.seeds))), longestLabel) + ", first seed"
}

func areSeeds(a, b *logs.Run) bool {
	parentA, nameA := filepath.Split(filepath.Clean(string(a.Folder)))
	parentB, nameB := filepath.Split(filepath.Clean(string(b.Folder)))
	flags := a.Settings.Migrated()
	if parentA != parentB || !strings.HasPrefix(nameA, "seed-") || !strings.HasPrefix(nameB, "seed-") || a.Settings.Flags == nil {
		return false
	}
	flags["seed"] = b.Settings.Flags["seed"]
	return maps.Equal(flags, b.Settings.Migrated()) && validatedOn(a) == validatedOn(b)
}

// leaders returns each variant as one run.
func leaders(variants []variant) (runs []run) {
	for _, v := range variants {
		runs = append(runs, v.run)
	}
	return runs
}

// histories calls visit for each seed that has a weight.
func (v variant) histories(weight envs.Scope, visit func(run, *logs.History)) {
	for _, r := range v.seeds {
		for _, h := range r.Histories() {
			if h.Scope == weight {
				visit(r, &h)
			}
		}
	}
}

// bandColour lets other bands show through.
func bandColour(c color.Color) color.Color {
	pale := color.NRGBAModel.Convert(c).(color.NRGBA)
	pale.A = 0x38
	return pale
}

// addBand draws the range of some seeds' curves, and returns their mean. Both cover the updates that all have logged.
func (f *figure) addBand(p *chart.Panel, s chart.Style, curves []plotter.XYs) (mean plotter.XYs) {
	if len(curves) == 1 {
		return curves[0]
	}
	values := map[float64][]float64{}
	for _, point := range slices.Concat(curves...) {
		values[point.X] = append(values[point.X], point.Y)
	}
	var low, high plotter.XYs
	for _, x := range slices.Sorted(maps.Keys(values)) {
		if ys := values[x]; len(ys) == len(curves) {
			mean = append(mean, plotter.XY{X: x, Y: stat.Mean(ys, nil)})
			low = append(low, plotter.XY{X: x, Y: slices.Min(ys)})
			high = append(high, plotter.XY{X: x, Y: slices.Max(ys)})
		}
	}
	slices.Reverse(high)
	f.Add(p, "", chart.Style{Fill: bandColour(s.Line.Color)}, append(low, high...))
	f.explainBand()
	return mean
}

func (f *figure) explainBand() {
	const note = " A line is the mean of its seeds, and the band their range."
	f.Explain("range of the seeds", paleLine(chart.Grey))
	f.caption = strings.TrimSuffix(f.caption, note) + note
}

func paleLine(c color.Color) chart.Style {
	s := chart.Line(chart.Grey)
	s.Line.Color = bandColour(c)
	s.Line.Width = 6
	return s
}

// meanFront returns the variant with the mean of its seeds' best checkpoints, at the weights that all have, and the
// seeds' own points for each of those.
func (v variant) meanFront() (mean run, spread [][]envs.Objectives) {
	mean = run{new(*v.Run), v.name, v.colour}
	mean.Front = nil
	for _, point := range v.Front {
		var own []envs.Objectives
		var sum logs.Score
		for _, r := range v.seeds {
			if i := slices.IndexFunc(r.Front, func(p logs.Point) bool { return p.Code == point.Code }); i >= 0 {
				own = append(own, r.Front[i].Objectives)
				sum = logs.Score{Objectives: sum.Plus(r.Front[i].Objectives), Objective: sum.Objective + r.Front[i].Objective}
			}
		}
		if n := float64(len(v.seeds)); len(own) == len(v.seeds) {
			point.Score = logs.Score{Objectives: sum.Divided(n), Objective: sum.Objective / n}
			mean.Front = append(mean.Front, point)
			spread = append(spread, own)
		}
	}
	return mean, spread
}

// addCross draws the range of some seeds' totals in each of two objectives, through their mean.
func (f *figure) addCross(p plane, c color.Color, mean envs.Objectives, seeds []envs.Objectives) {
	left, right, bottom, top := plotter.XYRange(p.xys(seeds))
	middle := p.xy(mean)
	f.Add(p.Panel, "", paleLine(c), plotter.XYs{{X: left, Y: middle.Y}, {X: right, Y: middle.Y}})
	f.Add(p.Panel, "", paleLine(c), plotter.XYs{{X: middle.X, Y: bottom}, {X: middle.X, Y: top}})
	f.explainBand()
}
