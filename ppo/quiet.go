package ppo

import "slices"

// An episode is quiet if it has next to nothing to teach, as most have once a policy has converged. An update ends its
// playing early if its first episodes are all quiet, and a minibatch learns from a sample of its quiet ones.
const (
	// The first episodes are one in probeStride, and at least leastProbe. Unless they have leastProbeSteps, they could
	// too easily miss a rare choice that matters, and the others cost little anyway.
	probeStride, leastProbe, leastProbeSteps = 4, 10, 2000
	// A minibatch's sample has one in quietStride of its quiet steps, and at least as many as fill a microbatch.
	quietStride = 10
)

// probe returns how many episodes an update plays before it decides on the rest. That is all of them, unless the first
// few are a fair sample that can be judged by itself.
func (t *Trainer) probe() int {
	c := &t.config
	if _, single := t.scope.Goal(); !single || c.QuietAdvantage == 0 || c.Group > 1 || c.Imitation > 0 {
		return c.Envs
	}
	return min(max(c.Envs/probeStride, leastProbe), c.Envs)
}

// canEnd reports whether an update needs no more than its first episodes.
func canEnd(episodes []trajectory, c *Config) bool {
	advantages(episodes, c)
	findQuiet(episodes, c.QuietAdvantage)
	segments := cutSegments(episodes)
	loud := slices.ContainsFunc(segments, func(s segment) bool { return !s.encoding.quiet })
	return !loud && stepsOf(segments) >= leastProbeSteps
}

// sampleOf returns the first few of a minibatch's quiet segments, which the shuffle has made a random sample.
func sampleOf(quiet []segment) []segment {
	wanted := max(stepsOf(quiet)/quietStride, microbatchNodes)
	for i, s := range quiet {
		wanted -= s.steps.len()
		if wanted <= 0 {
			return quiet[:i+1]
		}
	}
	return quiet
}

// findQuiet marks the encodings on whose steps the advantages and the critics' misses have a root mean square below a
// bound.
func findQuiet(episodes []trajectory, bound float64) {
	for i := range episodes {
		t := &episodes[i]
		for j := range t.encodings {
			e := &t.encodings[j]
			var sizes moments
			for _, s := range t.steps[e.steps.start:e.steps.end] {
				for _, d := range s.decisions {
					sizes.add(d.advantage)
					sizes.add(s.target - d.value)
				}
			}
			e.quiet = sizes.squares < bound*bound*sizes.count
		}
	}
}
