package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

var fixtureRun = filepath.Join("testdata", "v1")

func TestCommandsKeepTheirFilesBehindAClosedPipe(t *testing.T) {
	spec, err := filepath.Abs(filepath.Join("..", "..", "examples", "simulator", "spec.yaml"))
	must(t, err)
	run, err := filepath.Abs(fixtureRun)
	must(t, err)
	video := filepath.Join(filepath.Dir(spec), "..", "video.yaml")
	_, agent := listening(t, "serve")
	grid := newTalliedGrid(t)
	expect(t, 0, grid.command(t))
	for cmd, files := range map[*exec.Cmd][]string{
		ppotrain(t, "cluster simulate --jobs 5 --out a.csv --plot a.png"):                         {"a.csv", "a.png"},
		ppotrain(t, "cluster profile --app synthetic-small --plot a.png"):                         {"a.png"},
		ppotrain(t, "place --moves 9 --out a.csv --plot a.png", video):                            {"a.csv", "a.png"},
		ppotrain(t, "eval --out a.csv --dir", run):                                                {"a.csv"},
		ppotrain(t, "gen --env cluster --count 1 --out a.npz"):                                    {"a.npz"},
		ppotrain(t, "tune --method random --budget 2 --out a.csv --spec", spec):                   {"a.csv", "a.best", "a.png"},
		ppotrain(t, "observe --episodes 1 --out a.csv --agent", agent):                            {"a.csv"},
		ppotrain(t, "bench rpc --episodes 1 --steps 2 --out a.json"):                              {"a.json"},
		ppotrain(t, "grid --report --plot a.png --dir", grid.path("out"), grid.path("grid.yaml")): {"a.png"},
	} {
		reader, writer, err := os.Pipe()
		must(t, err, reader.Close())
		cmd.Dir, cmd.Stdout, cmd.Stderr = t.TempDir(), writer, writer
		ended := cmd.Run()
		must(t, writer.Close())
		for _, name := range files {
			if _, err := os.Stat(filepath.Join(cmd.Dir, name)); err != nil {
				t.Errorf("%s ended with %v: %v", cmd.Args, ended, err)
			}
		}
	}
}

func TestEverySeedIsTrainedThoughNobodyReadsTheTables(t *testing.T) {
	dir := t.TempDir()
	cmd := ppotrain(t, "train --jobs 2 --updates 1 --seeds 1,2 --dir", dir)
	reader, writer, err := os.Pipe()
	must(t, err, reader.Close())
	cmd.Stdout = writer
	must(t, cmd.Run(), writer.Close())
	if found, _ := filepath.Glob(filepath.Join(dir, "*", "models", "w55.safetensors")); len(found) != 2 {
		t.Errorf("the checkpoints are %v", found)
	}
}
