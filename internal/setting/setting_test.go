package setting

import (
	"flag"
	"strings"
	"testing"
)

type sample struct {
	count    int
	rate     float64
	speeds   []float64
	seeds    []uint64
	deadline Seconds
}

func (s *sample) Flags(flags *flag.FlagSet) {
	flags.Var(Value(&s.count), "count", "")
	flags.Var(Value(&s.rate), "rate", "")
	flags.Var(List(&s.speeds), "speeds", "")
	flags.Var(List(&s.seeds), "seeds", "")
	flags.Var(&s.deadline, "deadline", "")
}

func TestNumbersAsPeopleTypeThem(t *testing.T) {
	for _, c := range [][3]string{
		{"count", "2.0", "2"}, {"count", "1e3", "1000"}, {"count", "1.000", "is ambiguous"},
		{"count", "100,200,300", "expected one number"}, {"rate", "0,001", "0.001"}, {"rate", "1; 5", "expected a number"},
		{"speeds", "1,5", "1,5"}, {"speeds", "1,5; 2,5", "1.5,2.5"}, {"speeds", "1,5 2,5", "1,5,2,5"},
		{"speeds", "1 200; 3", "1,200,3"}, {"seeds", "1,2; 3", "1,2,3"}, {"seeds", "1.0, 2.0", "1,2"},
		{"deadline", "1-02:00:00", "26h0m0s"}, {"deadline", "1,5 h", "1h30m0s"}, {"deadline", "10:30", "is ambiguous"},
		{"deadline", "-1", "expected seconds"},
	} {
		s := new(sample)
		err := Apply(map[string]string{c[0]: c[1]}, s)
		if got := Text(s)[c[0]]; err == nil && got != c[2] || err != nil && !strings.Contains(err.Error(), " "+c[2]) {
			t.Errorf("--%s %q gave %s, %v; want %s", c[0], c[1], got, err, c[2])
		}
	}
}
