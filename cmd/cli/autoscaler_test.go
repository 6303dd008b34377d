package cli

import (
	"fmt"
	"io"
	"math"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/ppotrain/ppotrain/fleet"
	"github.com/ppotrain/ppotrain/internal/reference"
	"github.com/ppotrain/ppotrain/place"
	"github.com/ppotrain/ppotrain/replay"
)

const standInBoot, standInIdle = 1500 * time.Millisecond, 2 * time.Second

// autoscaler stands in for a cloud, on the real clock. It shares no code with the simulator.
type autoscaler struct {
	sync.Mutex
	plan         *fleet.Spec
	machines     []*rentedMachine
	waiting      []*roomRequest
	began, ended time.Time
}

type rentedMachine struct {
	fleet.Pool   // its cores and memory are those that are free
	jobs         int
	since, freed time.Time
}

type roomRequest struct {
	kind          string
	cores, memory float64
	granted       chan *rentedMachine
}

// serve gives a job its room, and takes it back when the job closes its connection.
func (a *autoscaler) serve(job net.Conn) {
	defer func() { _ = job.Close() }()
	r := &roomRequest{granted: make(chan *rentedMachine, 1)}
	if _, err := fmt.Fscanln(job, &r.kind, &r.cores, &r.memory); err != nil {
		return // the job then fails
	}
	r.memory /= 1000
	a.change(func() { a.waiting = append(a.waiting, r) })
	m := <-r.granted
	time.Sleep(time.Until(m.since.Add(standInBoot)))
	fmt.Fprintln(job)
	_, _ = io.Copy(io.Discard, job)
	a.change(func() {
		m.jobs--
		m.Cores += r.cores
		m.Memory += r.memory
		m.freed = time.Now()
		a.ended = m.freed
	})
}

// change makes a change, and then grants all the requests that it can.
func (a *autoscaler) change(apply func()) {
	a.Lock()
	defer a.Unlock()
	if a.began.IsZero() {
		a.began = time.Now()
		for _, pool := range a.plan.Pools {
			for i := 0; i < pool.Cap && a.plan.Renting == replay.Throughout; i++ {
				a.machines = append(a.machines, &rentedMachine{Pool: pool, since: a.began})
			}
		}
	}
	apply()
	a.waiting = slices.DeleteFunc(a.waiting, func(r *roomRequest) bool {
		m := a.roomFor(r)
		if m != nil {
			m.jobs++
			m.Cores -= r.cores
			m.Memory -= r.memory
			r.granted <- m
		}
		return m != nil
	})
}

// end returns when a machine is given back, unless the run ends first.
func (a *autoscaler) end(m *rentedMachine) time.Time {
	if m.jobs > 0 || a.plan.Renting == replay.Throughout {
		return a.began.Add(time.Hour)
	}
	return m.freed.Add(standInIdle)
}

func (a *autoscaler) roomFor(r *roomRequest) *rentedMachine {
	up := 0
	for _, m := range a.machines {
		if m.Kind != r.kind || time.Now().After(a.end(m)) {
			continue
		}
		if m.Cores >= r.cores && m.Memory+1e-9 >= r.memory {
			return m
		}
		up++
	}
	for _, pool := range a.plan.Pools {
		if pool.Kind == r.kind && up < pool.Cap && pool.Cores >= r.cores && pool.Memory >= r.memory {
			a.machines = append(a.machines, &rentedMachine{Pool: pool, since: time.Now()})
			return a.machines[len(a.machines)-1]
		}
	}
	return nil
}

func (a *autoscaler) totals() (seconds, bill float64) {
	a.Lock()
	defer a.Unlock()
	for _, m := range a.machines {
		bill += m.Price * min(a.end(m).Sub(m.since), a.ended.Sub(m.since)).Hours()
	}
	return a.ended.Sub(a.began).Seconds(), bill
}

// The jobs sleep for seconds, so that a busy machine's delays stay well within the margin.
func TestRealSnakemakeUnderAnAutoscalerKeepsThePlansTimeAndBill(t *testing.T) {
	program := reference.Program(t, "PPOTRAIN_SNAKEMAKE", "Snakemake")
	snakefile, err := filepath.Abs(filepath.Join("testdata", "autoscaled.smk"))
	must(t, err)
	const samples = 8
	for _, scale := range []int{1, 4} {
		t.Run(fmt.Sprint("scale ", scale), func(t *testing.T) {
			t.Parallel()
			recorded, next := t.TempDir(), t.TempDir()
			run := func(dir string, args ...string) {
				// As on a cluster, Snakemake submits every job that is ready.
				args = append([]string{"-s", snakefile, "--cores", "100", "--resources", "mem_mb=1000000", "--scheduler", "greedy"}, args...)
				cmd := exec.CommandContext(t.Context(), program, args...)
				cmd.Dir, cmd.Env = dir, append(os.Environ(), "XDG_CACHE_HOME="+filepath.Join(dir, "cache"))
				expect(t, 0, cmd)
			}
			run(recorded, "--config", fmt.Sprint("samples=", samples/scale))

			platform, out := filepath.Join(next, "vms.csv"), filepath.Join(next, "plan.json")
			must(t, os.WriteFile(platform, fmt.Appendf(nil,
				"name,count,cores,memory_gb,price_per_hour,boot_s\nsmall,8,4,4,3.6,%g\nlarge,2,4,16,9,%[1]g\n", standInBoot.Seconds()), 0o600))
			expect(t, 0, ppotrain(t, fmt.Sprint("place --executor k8s --deadline 30 --export snakemake --scale ", scale, " --idle ", standInIdle),
				recorded, "--platform", platform, "--out", out))
			saved, err := place.ReadSaved(out)
			must(t, err)
			planned := saved.Front[0]

			listener, err := net.Listen("tcp", "127.0.0.1:0")
			must(t, err)
			defer func() { _ = listener.Close() }()
			cloud := &autoscaler{plan: planned.Fleet}
			go func() {
				for {
					job, err := listener.Accept()
					if err != nil {
						return
					}
					go cloud.serve(job)
				}
			}()
			run(next, "--profile", filepath.Join(next, "plan.snakemake"), "--config", fmt.Sprint("samples=", samples),
				fmt.Sprint("port=", listener.Addr().(*net.TCPAddr).Port))

			seconds, bill := cloud.totals()
			t.Logf("%s %s: planned %.1f s and %.4f; real %.1f s and %.4f", planned.Fleet.Renting, fleetText(planned.Fleet),
				planned.Time, planned.Cost, seconds, bill)
			if math.Abs(seconds/planned.Time-1) > 0.15 || math.Abs(bill/planned.Cost-1) > 0.15 || len(planned.Tasks) != 2*samples+2 {
				t.Errorf("the real run is more than 15%% off the plan, which has %d tasks", len(planned.Tasks))
			}
		})
	}
}
