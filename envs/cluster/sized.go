package cluster

// mostOffered is as in [envs.About]. A job is offered a pause and each size at two batches, and on the size that it
// holds it may also stay, at either batch.
func (p *Problem) mostOffered() (candidates, options int) {
	for _, a := range p.set.Applications() {
		options = max(options, 1+2*len(p.scalings.of(a).sizes)+2)
	}
	return maxCandidates, options
}
