package placement

// MostOffered implements [envs.Sized]: a candidate for each job, and an option for each fog device and the cloud.
func (p *problem) MostOffered() (candidates, options int) {
	return p.settings.Generator.Jobs, p.settings.Generator.Devices + 1
}

// MostOffered implements [envs.Sized].
func (in *Instance) MostOffered() (candidates, options int) {
	return in.data.Jobs, len(in.data.Devices)
}

// MostOffered implements [envs.Sized].
func (limited) MostOffered() (candidates, options int) { return mostLeads, mostOffers }
