//go:build unix

package cluster_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
)

func TestAWorkloadIsReadWholeFromAPipe(t *testing.T) {
	const file = "../../examples/workload.csv"
	text, err := os.ReadFile(file)
	must(t, err)
	reader, writer, err := os.Pipe()
	must(t, err)
	defer func() { must(t, reader.Close()) }()
	_, err = writer.Write(text)
	must(t, err)
	must(t, writer.Close())

	problem, err := settingsOf(t, nil).Problem()
	must(t, err)
	want, err := envs.DatasetsOf(problem).ReadDataset(file)
	must(t, err)
	got, err := envs.DatasetsOf(problem).ReadDataset(fmt.Sprint("/dev/fd/", reader.Fd()))
	must(t, err)
	if len(got) != 1 || got[0].Scale() != want[0].Scale() {
		t.Errorf("the pipe gave %d workloads, and not the file's one", len(got))
	}
}
