// Package logs writes and reads what a run leaves in its folder, apart from checkpoints and resume state.
//
// A [Writer] appends one weight's rows as training goes. [Read] loads a whole run, finished or not.
package logs
