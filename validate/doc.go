// Package validate runs methods on instances and measures their fronts.
//
// A [Method] is a policy or a baseline. [Evaluation.Evaluate] gives its answer for each instance, and
// [Evaluation.Compare] turns the answers of several methods into hypervolume, IGD, expected utility and their
// confidence intervals. [Evaluation.Study] tests their differences, instance by instance, against [Fronts] that can
// be saved.
package validate
