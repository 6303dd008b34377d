// Package simulator makes an environment of a command-line simulator.
// Importing the package registers the environment under [Name].
//
// A YAML spec names the knobs, the files that they go into, the command, and where time and cost are in its results.
// ASTRA-sim 1.0 needs no spec. [Settings.Open] reads all of that into a [Simulator], whose [Space] lists the knobs.
// A [Point] gives each knob a value. [Simulator.Run] runs one, in a folder of its own and under a time limit, and
// keeps every [Result] in a cache on disk, failures included.
//
// A [Game] turns a space into episodes: each step sets the next knob, and a [Judge] scores the finished point.
// A [Problem] is the game whose judge runs the simulator. Package tune searches a space under a budget of runs.
package simulator
