package gen

import "slices"

// samples draws a pipeline of the kind that Nextflow and Snakemake run. A few tasks prepare a reference. Then each
// sample passes through the same steps, which may read that reference, scatter, gather, or branch off into a check.
// One report collects the results and the checks.
func (s *graphBuilder) samples() {
	var references, reported []int32
	for range between(s.rng, 0, min(s.remaining/8, 5)) {
		references = append(references, s.stage(1, all(s.some(references, s.rng.IntN(2))))...)
	}
	count := s.width(1, s.remaining/4)
	tips := s.stage(count, all(nil))
	for s.remaining > 1 {
		step := func(width int) []int32 {
			width = min(width, s.remaining-1)
			own := shared(tips, width)
			reference := s.some(references, s.rng.IntN(2))
			return s.stage(width, func(i int) []int32 { return slices.Concat(own(i), reference) })
		}
		draw := s.rng.IntN(10)
		switch {
		case draw < 3:
			reported = append(reported, step(len(tips))...)
		case draw == 3 && len(tips) <= count:
			tips = step(count * between(s.rng, 2, 8))
		case draw < 6 && len(tips) > count:
			tips = step(count)
		case draw == 6:
			tips = step((len(tips) + 1) / 2)
		default:
			tips = step(len(tips))
		}
	}
	s.stage(1, all(slices.Concat(reported, tips)))
}

// mosaic draws what imaging and simulation pipelines do, for one to three independent parts: a task for each tile, more
// that compare neighbouring tiles, a fit over all those, a correction of each tile, and a short chain that joins them.
func (s *graphBuilder) mosaic() {
	var ends []int32
	for parts := between(s.rng, 1, 3); parts > 0 && s.remaining > 1; parts-- {
		tasks := s.remaining / parts
		count := max(tasks/between(s.rng, 4, 7), 1)
		tiles := s.stage(count, all(nil))
		pairs := s.stage(max(tasks-2*count-5, 1), func(i int) []int32 {
			return []int32{tiles[i%count], tiles[(i+1+i/count)%count]}
		})
		fit := s.stage(1, all(s.stage(1, all(pairs))))
		tips := s.stage(count, func(i int) []int32 { return append([]int32{tiles[i]}, fit...) })
		for range 2 {
			tips = s.stage(1, all(tips))
		}
		ends = append(ends, tips...)
	}
	for s.remaining > 0 {
		ends = s.stage(1, all(ends))
	}
}
