// Package gen draws instances, stores them as npz datasets, and imports workflows, job shops and platforms.
//
// It holds data and no rules: the packages under envs give an instance its meaning.
package gen
