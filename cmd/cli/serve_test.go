package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/coordinate"
	"github.com/ppotrain/ppotrain/cmd/cli/internal/rpc"
	"github.com/ppotrain/ppotrain/cmd/cli/internal/wire"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/reference"
	"github.com/ppotrain/ppotrain/logs"
)

// listening starts a server, on a free port unless the arguments say otherwise, and returns its URL.
func listening(t *testing.T, words string, args ...string) (*exec.Cmd, string) {
	t.Helper()
	cmd := ppotrain(t, strings.Replace(words+" ", " ", " --listen 127.0.0.1:0 ", 1), args...)
	stdout, err := cmd.StdoutPipe()
	must(t, err, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the end of the test kills it, unless it has been waited for
	line, err := bufio.NewReader(stdout).ReadString('\n')
	must(t, err)
	return cmd, strings.TrimSpace(strings.TrimPrefix(line, "listening on "))
}

func dial(t *testing.T, url string) *rpc.Client {
	t.Helper()
	client, err := rpc.Dialer{}.Dial(url)
	must(t, err)
	return client
}

func readText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

func TestServedPlacementsAreThoseOfEval(t *testing.T) {
	dir := t.TempDir()
	data, evaluated, observed := filepath.Join(dir, "validation.npz"), filepath.Join(dir, "eval.csv"), filepath.Join(dir, "observe.csv")
	expect(t, 0, ppotrain(t, tinyRun+" --updates 2 --dir", dir))
	expect(t, 0, ppotrain(t, "eval --weights 010 --dir", dir, "--out", evaluated))
	agent, url := listening(t, "serve", "--dir", dir)
	expect(t, 0, ppotrain(t, "observe --time-weight 0 --agent", url, "--data", data, "--out", observed))
	seconds := regexp.MustCompile(`(?m),[^,]*(,[^,]*)$`)
	want := seconds.ReplaceAllString(readText(t, evaluated), "$1")
	if got := seconds.ReplaceAllString(readText(t, observed), "$1"); got != want || strings.Count(want, "\n") != 4 {
		t.Errorf("the steps give\n%s\nand eval\n%s", got, want)
	}

	instances, err := gen.ReadPlacements(data)
	must(t, err)
	for i, instance := range instances {
		sent := &wire.Placement{Jobs: int32(instance.Jobs), Work: instance.Work}
		for _, e := range instance.Edges {
			sent.Edges = append(sent.Edges, e.From, e.To)
		}
		for _, d := range instance.Devices {
			sent.Devices = append(sent.Devices, &wire.FogDevice{Speed: d.Speed, Cost: d.Cost, Latency: d.Latency})
		}
		answer, err := wire.NewAgentClient(dial(t, url), url).Solve(t.Context(), &wire.SolveRequest{Instance: &wire.SolveRequest_Placement{Placement: sent}, TimeWeight: new(0.0)})
		must(t, err)
		var devices []string
		for _, task := range answer.GetFront()[0].GetTasks() {
			devices = append(devices, task.GetDevice())
		}
		if row := strings.Split(want, "\n")[1+i]; !strings.HasSuffix(row, ","+strings.Join(devices, " ")) {
			t.Errorf("Solve gives %v, and eval %s", devices, row)
		}
	}
	if runtime.GOOS != "windows" {
		must(t, agent.Process.Signal(syscall.SIGTERM), agent.Wait())
	}
}

func TestTrainingThroughObserversSurvivesKillsWithTheLocalBytes(t *testing.T) {
	const flags = " --jobs 6 --devices 10 --envs 8 --hidden 8 --updates 9 --validate-every 2 --validation-count 4 --dir"
	local, remote := t.TempDir(), t.TempDir()
	expect(t, 0, ppotrain(t, "train"+flags, local))
	agent, url := listening(t, "serve --learn"+flags, remote)
	var observers []*exec.Cmd
	for range 4 {
		observers = append(observers, ppotrain(t, "observe --agent", url))
		must(t, observers[len(observers)-1].Start())
	}
	awaitRound := func(round float64) {
		for client, start := dial(t, url), time.Now(); time.Since(start) < time.Minute; time.Sleep(time.Millisecond) {
			if done, _ := coordinate.Metric(t.Context(), client, "ppotrain_rounds_total"); done >= round {
				return
			}
		}
		t.Fatalf("round %v never came", round)
	}
	awaitRound(1)
	must(t, observers[0].Process.Kill())
	awaitRound(4)
	must(t, agent.Process.Kill())
	if exitStatus(agent.Wait()) == 0 || exitStatus(observers[0].Wait()) == 0 {
		t.Fatal("training was over before the kills")
	}
	expect(t, 0, ppotrain(t, "serve --learn"+flags, remote, "--listen", strings.TrimPrefix(url, "http://")))
	if readText(t, logs.Folder(remote).Model("55")) != readText(t, logs.Folder(local).Model("55")) {
		t.Error("the checkpoint differs from that of local training")
	}
	for _, observer := range observers[1:] { // one that was backing off may have missed the end
		_ = observer.Process.Kill()
		_ = observer.Wait()
	}
}

func TestAnObserverTeachesAndPlaysThreeObjectives(t *testing.T) {
	const flags = " --env workflow --objectives time,cost,energy --weight 2,1,1 --tasks 5,6 --envs 8 --hidden 8 --updates 2" +
		" --validation-count 2 --dir"
	local, remote := t.TempDir(), t.TempDir()
	expect(t, 0, ppotrain(t, "train"+flags, local))
	_, url := listening(t, "serve --learn --stay"+flags, remote)
	expect(t, 0, ppotrain(t, "observe --agent", url))
	const code = "t0.5_0.25_0.25"
	if readText(t, logs.Folder(remote).Model(code)) != readText(t, logs.Folder(local).Model(code)) {
		t.Error("the checkpoint differs from that of local training")
	}
	if stdout, _ := expect(t, 0, ppotrain(t, "observe --episodes 1 --weight 2,1,1 --agent", url)); !strings.Contains(stdout, ", energy ") {
		t.Errorf("the observer printed %s", stdout)
	}
	if _, stderr := expect(t, 2, ppotrain(t, "observe --time-weight 0.5 --agent", url)); !strings.Contains(stderr, "give weights") {
		t.Errorf("a time weight gave %s", stderr)
	}
}

func TestAClusterAgentSolvesAWorkload(t *testing.T) {
	dir := t.TempDir()
	expect(t, 0, ppotrain(t, "train --env cluster --jobs 2 --hidden 8 --updates 0 --validation-count 1 --dir", dir))
	_, url := listening(t, "serve", "--dir", dir)
	jobs := []*wire.Job{{Name: "only", Time: 100, Application: "synthetic-small"}}
	answer, err := wire.NewAgentClient(dial(t, url), url).Solve(t.Context(), &wire.SolveRequest{Instance: &wire.SolveRequest_Workload{Workload: &wire.Workload{Jobs: jobs}}})
	must(t, err)
	schedule := answer.GetFront()[0]
	if stints := schedule.GetTasks(); stints[0].GetStart() != 120 || stints[0].GetGpus() < 1 || stints[len(stints)-1].GetFinish() != 100+schedule.GetTime() {
		t.Errorf("the schedule is %v", schedule)
	}
}

func TestStockClients(t *testing.T) {
	request := filepath.Join("..", "..", "examples", "request.json")
	for variable, args := range map[string]func(url string) []string{
		"PPOTRAIN_CURL": func(url string) []string {
			return []string{"--noproxy", "*", "-H", "Content-Type: application/json", "-d", "@" + request, url + "/ppotrain.v1.Agent/Solve"}
		},
		"PPOTRAIN_GRPCURL": func(url string) []string {
			return []string{"-plaintext", "-d", readText(t, request), strings.TrimPrefix(url, "http://"), "ppotrain.v1.Agent/Solve"}
		},
	} {
		t.Run(variable, func(t *testing.T) {
			program := reference.Program(t, variable, "that program")
			_, url := listening(t, "serve")
			stdout, _ := expect(t, 0, exec.CommandContext(t.Context(), program, args(url)...))
			var answer struct {
				Front []struct{ Tasks []struct{ ID string } }
			}
			if err := json.Unmarshal([]byte(stdout), &answer); err != nil || fmt.Sprint(answer) != "{[{[{split} {left} {right} {join}]}]}" {
				t.Errorf("got %s: %v", stdout, err)
			}
		})
	}
}

func TestThePythonObserverTeachesTheAgentItsEnvironment(t *testing.T) {
	program, dir := reference.Program(t, "PPOTRAIN_PYTHON", "a Python"), t.TempDir()
	t.Setenv(rpc.TokenVariable, "sesame")
	_, url := listening(t, "serve --learn --stay --env external --features 1,1,3,1 --envs 12 --updates 8 --validation-count 8 --dir", dir)
	observe := func(args ...string) (stdout string) {
		args = append([]string{filepath.Join("..", "..", "examples", "observer.py"), url}, args...)
		stdout, _ = expect(t, 0, exec.CommandContext(t.Context(), program, args...))
		return stdout
	}
	observe()
	run, err := logs.Read(logs.Folder(dir))
	must(t, err)
	if before, after := run.Weights[0].Validations[0], run.Front[0]; after.Objective > 0.7*before.Objective {
		t.Errorf("the objective went from %v to %v", before.Objective, after.Objective)
	}
	if stdout := observe(); !strings.HasPrefix(stdout, "20 episodes") {
		t.Errorf("once it had learnt, the agent gave %s", stdout)
	}
	observe("3")
	if got, err := coordinate.Metric(t.Context(), dial(t, url), `ppotrain_episodes_total{outcome="truncated"}`); got != 20 {
		t.Errorf("with a cap on the steps, %v episodes were cut short: %v", got, err)
	}
}

// An agent with --stay may go from learning to serving between two calls, and never say that it has finished.
func TestThePythonObserverStopsWhenALearningAgentBeginsToServe(t *testing.T) {
	program := reference.Program(t, "PPOTRAIN_PYTHON", "a Python")
	agent := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer := `{"code": "invalid_argument", "message": "the observer played on"}`
		switch path.Base(r.URL.Path) {
		case "Describe":
			answer = `{"learning": true}`
		case "Begin":
			answer = `{"episode": "served", "time_weight": 0.5}`
		case "End":
			answer = `{}`
		default:
			w.WriteHeader(http.StatusBadRequest)
		}
		_, _ = fmt.Fprint(w, answer)
	}))
	defer agent.Close()
	stdout, _ := expect(t, 0, exec.CommandContext(t.Context(), program, filepath.Join("..", "..", "examples", "observer.py"), agent.URL))
	if !strings.HasPrefix(stdout, "0 episodes") {
		t.Errorf("got %s", stdout)
	}
}

func TestTheCoordinatorUsesRunningProcesses(t *testing.T) {
	_, agent := listening(t, "serve --untrained --jobs 3 --batch=false")
	_, first := listening(t, "observe --agent", agent)
	_, second := listening(t, "observe --agent", agent)
	stdout, _ := expect(t, 0, ppotrain(t, "bench rpc --json --episodes 3 --env placement --agent", agent, "--observers-at", first+","+second))
	var r rpcReport
	must(t, json.Unmarshal([]byte(stdout), &r))
	if r.Steps != 2*3*9 || r.Batched || r.Observers != 2 || r.AgentLatency.P50 > r.ObserverLatency.P50 || r.ObserverLatency.P50 > r.ObserverLatency.P95 {
		t.Errorf("got %s", stdout)
	}
}
