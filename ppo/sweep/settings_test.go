package sweep

import (
	"flag"
	"maps"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/envtest/toy"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/logs"
)

// growing is the toy as a later release might have it: with a setting that changes its instances.
type growing struct {
	toy.Settings
	extra int
}

var hasGrown bool

func init() {
	envs.Register("growing", func() envs.Settings {
		g := &growing{Settings: toy.Settings{Items: 6, Paces: 2}}
		if hasGrown {
			g.extra = 3
		}
		return g
	})
}

func (g *growing) Flags(flags *flag.FlagSet) {
	if g.Settings.Flags(flags); hasGrown {
		flags.Var(setting.Added(setting.Value(&g.extra), "0"), "extra", "")
	}
}

func (g *growing) Problem() (envs.Problem, error) {
	return &toy.Settings{Items: g.Items + g.extra, Paces: g.Paces}, nil
}

func TestARunThatLacksANewSettingResumesWithItsOriginalValue(t *testing.T) {
	command := func(dir string, updates int, flags map[string]string) error {
		s, o := small(t)
		problem, err := envs.Defaults("growing")
		s.Env, s.Problem, o.Dir, o.Updates = "growing", problem, dir, updates
		must(t, err, setting.Apply(flags, s))
		_, err = Train(t.Context(), s, o, BaseWeight)
		return err
	}
	whole, resumed, recent := t.TempDir(), t.TempDir(), t.TempDir()
	hasGrown = false
	must(t, command(whole, 6, nil), command(resumed, 3, nil))
	hasGrown = true
	if err := command(resumed, 6, map[string]string{"extra": "5"}); !fault.IsInput(err) {
		t.Errorf("another value of the new setting gave %v; want a refusal", err)
	}
	must(t, command(resumed, 6, nil), command(recent, 6, nil))
	if !maps.Equal(outcome(t, whole), outcome(t, resumed)) || maps.Equal(outcome(t, whole), outcome(t, recent)) {
		t.Error("the old run must end as it would have, and a new one must use the new default")
	}
	for dir, want := range map[string]int{resumed: 0, recent: 3} {
		s, err := ReadSettings(logs.Folder(dir))
		if must(t, err); s.Problem.(*growing).extra != want {
			t.Errorf("the setting reads as %d; want %d", s.Problem.(*growing).extra, want)
		}
	}
}
