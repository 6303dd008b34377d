// Package sweep trains a policy for each of several weights in a run folder, and resumes after any stop.
//
// [Pareto] trains the base weight 5/5 and fine-tunes the others from it; [Train] trains one weight. Called again
// with the same settings, each continues where it stopped and ends with the bytes of an unbroken run.
package sweep
