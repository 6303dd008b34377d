package cli

import (
	"crypto/sha256"
	"flag"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/atomicfile"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/solve"
	"github.com/ppotrain/ppotrain/validate"
)

// The values of --reference-front that are not files.
const joinedFront, fixedFront = "joined", "fixed"

// referenceFront holds the flags that say which front hypervolume and IGD are measured against.
type referenceFront struct {
	source, save string
	fronts       validate.Fronts // nil until they are known
	passed       []validate.Passing
}

func (r *referenceFront) Flags(flags *flag.FlagSet) {
	flags.StringVar(&r.source, "reference-front", r.source,
		"`FRONT` to measure against: fixed, from the rules and search; joined, from this command's methods; "+
			"or a file from --save-front")
	flags.StringVar(&r.save, "save-front", "", "CSV `FILE` to write the reference front to")
}

// file returns the file that is read, if any.
func (r *referenceFront) file() string {
	if r.source == joinedFront || r.source == fixedFront {
		return ""
	}
	return r.source
}

// prepare reads or finds the fronts, unless they depend on the methods.
func (r *referenceFront) prepare(c *cli.Context, s *testbed, threads int) error {
	switch r.source {
	case joinedFront:
		return nil
	case fixedFront:
		e := s.evaluation(envs.Goals(len(s.objectives())), 0, threads)
		method, err := new(solve.Request).Bind(solve.Method{Name: solve.Reference}, e)
		if err != nil {
			return err
		}
		entries, err := answerAll(c, e, []row{{name: method.Name, runs: []validate.Method{method}}})
		if err == nil {
			r.fronts = e.BestKnown(entries, nil)
		}
		return err
	}
	fronts, warnings, err := validate.ReadFronts(r.source, s.objectives(), s.keys())
	if err != nil {
		return fault.Inputf("--reference-front: %w", err)
	}
	warnAll(warnings)
	r.fronts = fronts
	return nil
}

// settle joins the entries' fronts if there are none yet, and saves the fronts if that is asked for.
func (r *referenceFront) settle(
	s *testbed, e validate.Evaluation, entries []validate.Entry, optima [][]validate.Optimum,
) error {
	if r.fronts == nil {
		r.fronts = e.BestKnown(entries, optima)
	}
	r.checkPassed(e, entries)
	if r.save == "" {
		return nil
	}
	return atomicfile.WriteBytes(r.save, r.fronts.CSV(s.objectives(), s.keys()))
}

// checkPassed reports the methods that leave the reference far behind. A fixed front is then mended, and a file is not,
// since its figures are meant to be compared with others'.
func (r *referenceFront) checkPassed(e validate.Evaluation, entries []validate.Entry) {
	r.passed = e.Passings(r.fronts, entries)
	for _, p := range r.passed {
		notef("warning: the reference front is wrong on %d of %s: %s has up to %s times its hypervolume",
			len(p.Instances), count(len(e.Instances), "instance"), p.Method, decimals(p.Hypervolume, 2))
	}
	switch {
	case r.passed == nil:
	case r.source == fixedFront:
		e.Mend(r.fronts, entries, r.passed)
		notef("there it now includes these methods' solutions; to compare figures between commands, keep it with --save-front")
	default:
		notef("so IGD is no guide; make %s again with --reference-front joined --save-front", r.source)
	}
}

// describe completes "Hypervolume is relative to".
func (r *referenceFront) describe() string {
	switch {
	case r.source == joinedFront:
		return "the best known front, which joins the methods above"
	case r.source == fixedFront && r.passed != nil:
		return "a fixed front, joined with the methods above on the instances where they passed it by far"
	case r.source == fixedFront:
		return "a fixed front, from the rules and a short search, which a method may beat"
	case r.passed != nil:
		return "the front in " + r.source + ", which is wrong: a method passes it by far"
	}
	return "the front in " + r.source
}

// keys returns a text for each instance that follows from its numbers and from the rules, so that a saved front is
// never taken for another instance's. They are empty where instances cannot be stored.
func (s *testbed) keys() []string {
	keys := make([]string, len(s.instances))
	rules := s.unusualRules()
	delete(rules, "traces") // as in the keys that saved fronts already hold
	for i, k := range s.known {
		// The letter keeps a spreadsheet from reading a number.
		keys[i] = fmt.Sprintf("k%.8x", sha256.Sum256(fmt.Append(nil, k.Whole, rules)))
	}
	return keys
}
