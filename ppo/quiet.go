package ppo

import "slices"

// An episode is quiet if it has next to nothing to teach, as most have once a policy has converged. An update ends its
// playing early if its first episodes are all quiet, and a minibatch learns from a sample of its quiet ones.
const (
	// The first episodes are one in probeStride, and at least leastProbe.
	probeStride, leastProbe = 4, 10
	// quietStride is how many quiet segments of a minibatch one of them stands for.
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

func allQuiet(episodes []trajectory, c *Config) bool {
	advantages(episodes, c)
	findQuiet(episodes, c.QuietAdvantage)
	return !slices.ContainsFunc(cutSegments(episodes), func(s segment) bool { return !s.encoding.quiet })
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
