package logs

import (
	"errors"

	"github.com/ppotrain/ppotrain/envs"
)

// Comparison sets the best checkpoint of a front policy, or of a conditioned one, beside other methods, on some of the
// validation instances.
type Comparison struct {
	Methods []Compared
	// Example holds one instance's fronts.
	Example []Reached
}

// Compared is a row of front.comparison.csv: a method's means for an instance.
type Compared struct {
	Method    string
	Instances int
	// Hypervolume is relative to that of all the methods' points together. Seconds are those of one core.
	Points, Hypervolume, Seconds float64
}

func (c *Compared) cells() []cell {
	return []cell{
		text("method", &c.Method), whole("instances", &c.Instances), number("points", &c.Points),
		number("hypervolume", &c.Hypervolume), number("seconds", &c.Seconds),
	}
}

// Reached is a row of front.example.csv: a point of a method's front for one instance.
type Reached struct {
	Method   string
	Instance int
	envs.Objectives
}

func (r *Reached) cells() []cell {
	return []cell{
		text("method", &r.Method), whole("instance", &r.Instance),
		firstTotal("", &r.Objectives), secondTotal("", &r.Objectives),
	}
}

func (f Folder) comparisonLogs(code string) (methods, example string) {
	return f.weightLog(code, "comparison.csv"), f.weightLog(code, "example.csv")
}

// WriteComparison records the comparison of the policy with a code.
func (f Folder) WriteComparison(code string, c Comparison) error {
	methods, example := f.comparisonLogs(code)
	return errors.Join(writeRows(f.Objectives(), methods, c.Methods), writeRows(f.Objectives(), example, c.Example))
}

func (f Folder) readComparison(code string, warn func(string)) (c Comparison, err error) {
	methods, example := f.comparisonLogs(code)
	c.Methods, err = readRows[Compared](f.Objectives(), methods, warn)
	if err != nil {
		return c, err
	}
	c.Example, err = readRows[Reached](f.Objectives(), example, warn)
	return c, err
}
