package sim_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/envs/cluster/sim"
	"github.com/ppotrain/ppotrain/envs/cluster/traces"
)

func TestAWorkloadWithDurationsIsRefused(t *testing.T) {
	set, err := traces.Read("../testdata/traces", "")
	must(t, err)
	read := func(text string) error {
		path := filepath.Join(t.TempDir(), "workload.csv")
		must(t, os.WriteFile(path, []byte(text), 0o600))
		_, _, err := sim.ReadWorkload(path, set, sim.Config{Nodes: 1, GPUsPerNode: 2})
		return err
	}
	const columns = "name,time,application,num_replicas,batch_size,"
	texts := []string{"job_id;num_gpu;submit_time;duration\n0;1;0;500\n"}
	for _, name := range []string{
		"duration", "Duration (s)", "duration_hours", "run_time", "Runtime", "ElapsedRaw", "walltime", "end_time",
		"length_s", "JCT", "gpu_hours",
	} {
		texts = append(texts, "Our jobs\n"+columns+name+"\na,0,toy,1,10,500\n")
	}
	for _, text := range texts {
		if err := read(text); err == nil || !strings.Contains(err.Error(), "for profiled, elastic jobs") {
			t.Errorf("%q gave %v", text, err)
		}
	}
	must(t, read(columns+"note\nduration,0,toy,1,10,runtime\n"))
}
