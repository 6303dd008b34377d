// Package tune searches a simulator's configurations under a budget of distinct runs.
//
// [Search] runs one of the [Methods] on a [Simulator], with the effort that a [Config] sets. It returns a [Trial] for
// each run, and [Front] picks those that no other dominates.
//
// Every method looks for the front of the objectives: a run is the better, the fewer others dominate it. If the
// simulator observes outputs for ArchGym's reward, a run is the better, the fewer have more of that. A search depends
// on its seed and its batch alone, so one that was stopped goes the same way again, through the simulator's cache.
package tune
