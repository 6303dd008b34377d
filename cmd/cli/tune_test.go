package cli

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"
)

// tinySimulator takes a number n, and gives the time 12 / n at the cost n. "spawn LOCK" starts a child that holds a
// lock, and both wait.
func tinySimulator() {
	var err error
	n, notNumber := strconv.ParseFloat(os.Args[1], 64)
	switch {
	case notNumber == nil:
		fmt.Printf("time: %v\ncost: %v\n", 12/n, n)
	case os.Args[1] == "spawn":
		err = exec.Command(os.Args[0], "hold", os.Args[2]).Run()
	case os.Args[1] == "hold":
		lock := flock.New(os.Args[2])
		err = errors.Join(lock.Lock(), os.WriteFile(os.Args[2]+".held", nil, 0o600))
		time.Sleep(time.Minute)
		err = errors.Join(err, lock.Unlock())
	default:
		err = fmt.Errorf("=cannot read %s", os.Args[1])
	}
	log.SetFlags(0)
	if err != nil {
		log.Fatal(err)
	}
}

func TestNoChildOutlivesAnInterrupt(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send an interrupt")
	}
	for _, words := range []string{"tune --parallel 2", "pareto --env simulator --threads 2"} {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, "spec.yaml"), []byte("command: [tinysim, spawn, '{spec}/{n}']\nknobs: {n: {range: [1, 99]}}\ntime: {key: time}"), 0o600))
		cmd := ppotrain(t, words+" --spec spec.yaml")
		cmd.Dir = dir
		must(t, cmd.Start())
		ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
		var held []string
		for ; len(held) < 2 && ctx.Err() == nil; time.Sleep(time.Millisecond) {
			held, _ = filepath.Glob(filepath.Join(dir, "*.held"))
		}
		must(t, ctx.Err(), cmd.Process.Signal(os.Interrupt))
		if status := exitStatus(cmd.Wait()); status != exitInterrupted {
			t.Errorf("%s: the exit status is %d", words, status)
		}
		for _, path := range held {
			lock := flock.New(strings.TrimSuffix(path, ".held"))
			_, err := lock.TryLockContext(ctx, time.Millisecond)
			must(t, err, lock.Unlock())
		}
		cancel()
		if records, _ := filepath.Glob(filepath.Join(dir, "runs", "cache", "*.json")); len(records) > 0 {
			t.Errorf("%s: an interrupted run is in the cache: %v", words, records)
		}
	}
}

func TestTheExampleSimulatorRuns(t *testing.T) {
	dir := t.TempDir()
	stdout, _ := expect(t, 0, ppotrain(t, "tune --spec ../../examples/simulator/spec.yaml --method grid --budget 3 --plot=false --cache", dir, "--out", filepath.Join(dir, "out.csv")))
	if !strings.Contains(stdout, "replicas  cores  cache  batch  eviction") {
		t.Errorf("there is no front in\n%s", stdout)
	}
}
