// Package simulator makes an environment of a command-line simulator.
//
// A YAML spec names the knobs, the files that they go into, the command, and where time and cost are in its results.
// An episode sets each knob in turn and then runs the simulator, in a folder of its own and under a time limit. Every
// run is kept in a cache on disk. ASTRA-sim 1.0 needs no spec. The package tune searches under a budget of runs.
//
// Importing the package registers the environment under [Name].
package simulator
