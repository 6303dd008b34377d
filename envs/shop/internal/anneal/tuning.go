package anneal

// These constants are the best of a search on generated shops, for several mixes of the objectives.
const (
	// The shares of the moves that stay on their machine, and that trade places. The rest go to another machine.
	shiftShare    = 0.33
	exchangeShare = 0.29
	// neutralShare is the share that is tried of the moves which are estimated to change nothing.
	neutralShare = 0.34
	// exchangeWidth is the time in which an operation looks for another to trade with, in its own durations.
	exchangeWidth = 2.0
	// reachBack is how much earlier than it starts an operation looks for a place, in mean durations.
	reachBack = 3.0

	// An estimate counts a delay for less than its price, since what the same move gains elsewhere may take it up.
	lossFactor = 0.63
	gainFactor = 0.86
	// steepness is the price of passing a latest start, over that of the end which is priced highest.
	steepness = 0.46

	// The first and last temperatures of a walk of the usual length, in units of a typical change.
	hot  = 0.23
	cold = 0.014
	// heatByLength is the power of a walk's length by which its first temperature grows.
	heatByLength = 0.25
	// leisurelyLength is the moves, for each pair of operations, below which a walk is colder in proportion.
	leisurelyLength = 0.5
	// operationsForAKeptMove is the size of shop for which a step keeps one more move.
	operationsForAKeptMove = 500.0
	// What each kind of price adds to the typical change.
	lateUnit     = 6.6
	flowUnit     = 6.1
	makespanUnit = 1.0
	loadUnit     = 1.0
	modeUnit     = 0.65

	// The shares of the machines that a peak is the mean of, at a walk's start and end.
	firstEndPeak  = 0.33
	lastEndPeak   = 0.0
	firstLoadPeak = 0.5
)
