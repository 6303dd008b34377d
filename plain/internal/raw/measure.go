package raw

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"

	"github.com/ppotrain/ppotrain/envs"
)

const (
	// Scales are measured on so many instances, or on as few as fewestInstances once their episodes pass measuredRows.
	measuredInstances, fewestInstances = 16, 3
	measuredRows                       = 500_000
	measuredEpisodes                   = 6 // on each instance
	// previewedRows is the most options that all of a step's candidates may have on average, for them to be previewed.
	previewedRows, previewedWidth = 100, 16
)

// sample gathers the values of some features.
type sample struct {
	values   [][]float64 // by column
	squares  []float64   // of the distances from each step's mean
	compared int         // rows that shared their step with another
}

func (s *sample) add(features []float32, rows int) {
	width := len(features) / rows
	if s.values == nil {
		s.values = make([][]float64, width)
		s.squares = make([]float64, width)
	}
	for c := range width {
		for row := range rows {
			s.values[c] = append(s.values[c], float64(features[row*width+c]))
		}
		if rows > 1 {
			s.squares[c] += float64(rows) * stat.PopVariance(s.values[c][len(s.values[c])-rows:], nil)
		}
	}
	if rows > 1 {
		s.compared += rows
	}
}

func (s *sample) columns() (columns []column) {
	for c, values := range s.values {
		mean, deviation := stat.PopMeanStdDev(values, nil)
		deviation = firstUsable(mean, deviation, math.Abs(mean), 1)
		within := firstUsable(mean, math.Sqrt(s.squares[c]/float64(s.compared)), deviation)
		var sizes []float64
		for _, v := range values {
			if math.Abs(v) > tiniest {
				sizes = append(sizes, math.Abs(v))
			}
		}
		small, large := 1.0, 1.0
		if len(sizes) > 0 {
			slices.Sort(sizes)
			small, large = sizes[len(sizes)/20], sizes[len(sizes)*19/20]
		}
		columns = append(columns, column{
			Mean: float32(mean), Deviation: float32(rounded(deviation)), Within: float32(rounded(within)),
			Small: float32(rounded(small)), Large: float32(rounded(large)),
		})
	}
	return columns
}

// tiniest is the least size whose inverse is of any use in single precision.
const tiniest = 1e-30

// firstUsable returns the first spread that is more than the rounding of numbers near a mean, or else the last.
func firstUsable(mean float64, spreads ...float64) float64 {
	for _, spread := range spreads {
		if spread > max(1e-9*math.Abs(mean), tiniest) {
			return spread
		}
	}
	return spreads[len(spreads)-1]
}

func rounded(v float64) float64 {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', 3, 64), 64) // it was just written
	return short
}

// survey is one measuring of a problem.
type survey struct {
	*problem
	candidateWidth, optionWidth      int
	previews                         bool
	node, candidate, option, preview sample
	totals                           [envs.MaxObjectives][]float64
	initial                          envs.Objectives // the totals at the start, summed
	variances                        envs.Objectives // of the totals on one instance, summed
	steps, rows, offered             int             // offered is about how many options all candidates had
	mostOffered                      [2]int
}

// measure plays random episodes on some instances, of which it asks for no more than it needs.
func (p *problem) measure(ctx context.Context, count int, instanceAt func(index int) (Instance, error)) (*scales, error) {
	first, err := instanceAt(0)
	if err != nil {
		return nil, err
	}
	trial := &survey{problem: p, candidateWidth: unknown, optionWidth: unknown}
	rng := rand.New(rand.NewPCG(1, 1))
	if err := trial.play(ctx, first, rng); err != nil {
		return nil, err
	}
	s := &survey{problem: p, candidateWidth: trial.candidateWidth, optionWidth: trial.optionWidth}
	s.previews = trial.candidate.compared > 0 && trial.offered <= previewedRows*trial.steps && s.optionWidth <= previewedWidth
	var instances []Instance
	for done := 0; done < min(count, measuredInstances) && (done < fewestInstances || s.rows < measuredRows); done++ {
		instance, err := instanceAt(done)
		if err != nil {
			return nil, err
		}
		if err := s.take(ctx, instance, rng); err != nil {
			return nil, fmt.Errorf("instance %d: %w", done, err)
		}
		instances = append(instances, instance)
	}
	measured := s.scales(len(instances))
	if p.source.Scales != nil || len(p.chosen) == 1 {
		return measured, nil
	}
	return measured, p.measureUnits(ctx, measured, instances)
}

func (s *survey) take(ctx context.Context, instance Instance, rng *rand.Rand) error {
	if s.source.HasGraph {
		width := unknown
		if s.node.values != nil {
			width = len(s.node.values)
		}
		nodes, _, err := checkedGraph(ctx, instance, width)
		if err != nil {
			return err
		}
		s.node.add(nodes.Features, len(nodes.IDs))
	}
	for range measuredEpisodes {
		if err := s.play(ctx, instance, rng); err != nil {
			return err
		}
	}
	for i := range s.chosen {
		*s.variances.Field(i) += stat.Variance(s.totals[i][len(s.totals[i])-measuredEpisodes:], nil)
	}
	return nil
}

func (s *survey) play(ctx context.Context, instance Instance, rng *rand.Rand) error {
	g, err := guard(ctx, s.source, instance, Needs{EveryOption: s.previews}, s.candidateWidth, s.optionWidth)
	if err == nil {
		s.initial = s.initial.Plus(s.pick(g.State().Totals))
	}
	for err == nil && !g.done() {
		err = s.step(ctx, g, rng)
		if err != nil {
			err = fmt.Errorf("step %d: %w", g.steps+1, err)
		}
	}
	if err != nil {
		return err
	}
	s.candidateWidth, s.optionWidth = g.candidateWidth, g.optionWidth
	for i, objective := range s.chosen {
		s.totals[i] = append(s.totals[i], g.State().Totals[objective])
	}
	return nil
}

func (s *survey) step(ctx context.Context, g *guarded, rng *rand.Rand) error {
	candidates := &g.State().Candidates
	count := len(candidates.IDs)
	s.candidate.add(candidates.Features, count)
	if s.previews {
		var previews []float32
		for candidate := range count {
			options, err := g.Options(ctx, candidate)
			if err != nil {
				return err
			}
			previews = appendPreview(previews, options)
		}
		s.preview.add(previews, count)
	}
	candidate := rng.IntN(count)
	options, err := g.Options(ctx, candidate)
	if err != nil {
		return err
	}
	s.option.add(options.Features, len(options.IDs))
	s.mostOffered = [2]int{max(s.mostOffered[0], count), max(s.mostOffered[1], len(options.IDs))}
	s.steps++
	s.rows += count + len(options.IDs)
	s.offered += count * len(options.IDs)
	return g.Step(ctx, candidate, rng.IntN(len(options.IDs)))
}

// scales takes an objective's spread for its unit, unless the source gives one. Unlike its mean, that leaves out what no
// choice can change.
func (s *survey) scales(instances int) *scales {
	result := &scales{
		Version: scalesVersion, Objectives: s.objectives.Names(), MostOffered: s.mostOffered,
		Steps: rounded(float64(s.steps) / float64(instances*measuredEpisodes)),
		Node:  s.node.columns(), Candidate: s.candidate.columns(), Option: s.option.columns(), Preview: s.preview.columns(),
	}
	for i, objective := range s.chosen {
		const deviations = 4 // about the range of those episodes
		mean := stat.Mean(s.totals[i], nil)
		unit := rounded(firstUsable(mean, deviations*math.Sqrt(s.variances.At(i)/float64(instances)), math.Abs(mean), 1))
		result.Spreads = append(result.Spreads, unit)
		if s.source.Scales != nil {
			unit = s.source.Scales[objective]
		}
		result.Units = append(result.Units, unit)
		result.Growths = append(result.Growths, mean-s.initial.At(i)/float64(len(s.totals[i])))
	}
	return result
}
