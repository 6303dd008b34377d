package dispatch

// These constants are the best of a search on generated shops, by the hypervolume of each rule's front.
const (
	// What a unit of each kind of price adds to the price of an operation's finishing a unit later.
	lateDelay     = 1.5
	flowDelay     = 1.0
	makespanDelay = 1.3
	// In the choice of a machine, how much of the duration and the set-up counts again, for the others that they delay.
	durationDelay = 1.1
	setupDelay    = 0.32
	// makespanLoad is the share of the makespan's price that the largest load bears.
	makespanLoad = 0.5
	// setupWait is how much of a set-up counts as a later start, in the choice of an operation.
	setupWait = 1.0

	// Patience is how long a machine may wait for a more urgent job, in mean durations. Start is the urgency that a unit
	// of that takes away, and lead is the time that the rest of a job is expected to take, over its work.
	eddPatience  = 0.5
	eddStart     = 8.0
	mddPatience  = 0.75
	mddStart     = 9.0
	mddLead      = 1.0
	atcsPatience = 1.3
	atcsStart    = 2.5
	atcsLead     = 1.0
	// atcsSlack is one over the usual look-ahead factor, and atcsRest is the share of a job's later work that counts.
	atcsSlack = 0.2
	atcsRest  = 0.55
)
