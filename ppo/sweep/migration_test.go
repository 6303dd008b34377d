package sweep

import (
	"maps"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/logs"
)

func TestARunThatLacksANewSettingResumesWithTheValueThatItHad(t *testing.T) {
	command := func(dir string, updates int, flags map[string]string) error {
		s, o := small(t)
		var err error
		s.Env, o.Dir, o.Updates = "placement", dir, updates
		o.PlacementUpdates = []int{3} // a run that stops there logs one too
		s.Problem, err = envs.Defaults(s.Env)
		must(t, err, setting.Apply(map[string]string{"jobs": "3", "devices": "4", "capacity": "3"}, s))
		must(t, setting.Apply(flags, s))
		_, err = Train(t.Context(), s, o, envs.At(envs.TimeWeight(0)))
		return err
	}
	whole, resumed, recent := t.TempDir(), t.TempDir(), t.TempDir()
	old := map[string]string{"tie-share": "0"}
	must(t, command(whole, 6, old), command(resumed, 3, old))
	stored, err := logs.Folder(resumed).ReadSettings()
	delete(stored.Flags, "tie-share")
	must(t, err, logs.Folder(resumed).WriteSettings(stored))

	if err := command(resumed, 6, map[string]string{"tie-share": "0.5"}); !fault.IsInput(err) {
		t.Errorf("another value of the new setting gave %v; want a refusal", err)
	}
	must(t, command(resumed, 6, nil), command(recent, 6, nil))
	if !maps.Equal(outcome(t, whole), outcome(t, resumed)) || maps.Equal(outcome(t, whole), outcome(t, recent)) {
		t.Error("the old run must end as it would have, and a new one must use the new default")
	}
	for dir, want := range map[string]string{resumed: "0", recent: "0.25"} {
		s, err := ReadSettings(logs.Folder(dir))
		must(t, err)
		if got := setting.Text(s)["tie-share"]; got != want {
			t.Errorf("the setting reads as %s; want %s", got, want)
		}
	}
}
