package sweep

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	_ "github.com/ppotrain/ppotrain/envs/cluster"
	_ "github.com/ppotrain/ppotrain/envs/placement"
	_ "github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/logs"
)

func settingsWith(t *testing.T, env string, flags map[string]string) *Settings {
	t.Helper()
	s, err := DefaultSettings(env)
	must(t, err)
	must(t, setting.Apply(flags, s))
	return s
}

func TestTheMemoryEstimateIsBelowWhatARunHoldsAndNearIt(t *testing.T) {
	for env, flags := range map[string]map[string]string{
		"placement": {"jobs": "12", "envs": "100", "validation-count": "100"},
		"workflow":  {"tasks": "60,80", "envs": "100", "validation-count": "2", "encode-every": "20"},
		"cluster":   {"jobs": "20", "envs": "100", "validation-count": "2"},
	} {
		flags["hidden"], flags["gnn-layers"], flags["epochs"] = "8", "1", "1"
		s, o := settingsWith(t, env, flags), DefaultOptions(t.TempDir())
		var before, during runtime.MemStats
		o.Updates, o.Threads, o.Hooks.Updated = 1, 1, func(string, logs.Update) { readLive(&during) }
		readLive(&before)
		swept(t, s, o, BaseWeight)
		problem, err := s.Check()
		must(t, err)
		held := float64(during.HeapAlloc - before.HeapAlloc)
		if _, err := checkMemory(t.Context(), s, o, problem, held); err != nil {
			t.Errorf("%s: a run that fits in %.0f bytes is refused: %v", env, held, err)
		}
		if _, err := checkMemory(t.Context(), s, o, problem, held/2); !fault.IsInput(err) {
			t.Errorf("%s: a run of %.0f bytes in half of that gives %v", env, held, err)
		}
	}
}

func TestARefusalForMemoryNamesTheFlag(t *testing.T) {
	for want, flags := range map[string]map[string]string{
		"--validation-count 10000": {"jobs": "64", "validation-count": "10000"},
		"--envs 10000":             {"jobs": "24", "envs": "10000"},
		"--hidden 512":             {"jobs": "80", "envs": "1", "hidden": "512", "gnn-layers": "16"},
	} {
		s := settingsWith(t, "placement", flags)
		problem, err := s.Check()
		must(t, err)
		_, err = checkMemory(t.Context(), s, DefaultOptions("run"), problem, 1e9)
		if !fault.IsInput(err) || !strings.Contains(err.Error(), "1.0 GB is all there is") || !strings.Contains(err.Error(), "GB for "+want) {
			t.Errorf("%v: got %v", flags, err)
		}
	}
}

// On a machine with the memory, these instances are still too many to store.
func TestARunThatIsTooLargeIsRefusedBeforeAnythingIsWritten(t *testing.T) {
	s := settingsWith(t, "placement", map[string]string{"jobs": "64", "validation-count": "10000"})
	o := DefaultOptions(filepath.Join(t.TempDir(), "run"))
	_, err := Pareto(t.Context(), s, o)
	if _, missing := os.Stat(o.Dir); !fault.IsInput(err) || !strings.Contains(err.Error(), "--validation-count") || missing == nil {
		t.Errorf("got %v, and for the folder %v", err, missing)
	}
}

func TestEpisodesOfOtherMachinesAreNotCounted(t *testing.T) {
	s, o := settingsWith(t, "placement", map[string]string{"jobs": "24", "envs": "10000"}), DefaultOptions("run")
	problem, err := s.Check()
	must(t, err)
	o.delegated = true
	_, err = checkMemory(t.Context(), s, o, problem, 1e9)
	must(t, err)
}
