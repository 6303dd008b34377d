package serve_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	health "google.golang.org/grpc/health/grpc_health_v1"
	grpcstatus "google.golang.org/grpc/status"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/coordinate"
	"github.com/ppotrain/ppotrain/cmd/cli/internal/observe"
	"github.com/ppotrain/ppotrain/cmd/cli/internal/rpc"
	"github.com/ppotrain/ppotrain/cmd/cli/internal/serve"
	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/envtest/toy"
	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/internal/parallel"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/models"
	"github.com/ppotrain/ppotrain/ppo"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

const token = "sesame"

// running is an agent on a loopback port, with a client that has the token.
type running struct {
	*serve.Agent
	server *rpc.Server
	client *rpc.Client
}

func start(t *testing.T, served serve.Served, change func(*serve.Config)) running {
	t.Helper()
	config := serve.DefaultConfig()
	change(&config)
	agent, err := serve.NewAgent(t.Context(), config, served)
	must(t, err)
	server, err := agent.Listen(rpc.Access{Address: "127.0.0.1:0", Token: token})
	must(t, err)
	t.Cleanup(func() { must(t, server.Close(t.Context())) })
	client, err := rpc.Dialer{Token: token}.Dial(server.URL)
	must(t, err)
	return running{agent, server, client}
}

func untrained(t *testing.T, problem envs.Problem, conditioned bool) *models.Model {
	t.Helper()
	network := models.DefaultConfig()
	network.Hidden, network.Conditioned = 8, conditioned
	model, err := models.New(network, problem.Shape(), rand.New(rand.NewPCG(1, 1)))
	must(t, err)
	return model
}

// toySubject has the features 2, 1, 3 and 1.
func toySubject(t *testing.T) serve.Served {
	return serve.Served{Settings: logs.Settings{Env: toy.Name}, Problem: toy.Default(), Models: envs.PolicySet[*models.Model]{envs.At(envs.TimeWeight(0.5)): untrained(t, toy.Default(), false)}}
}

type answer struct {
	Code, Message, Episode string
	Option                 *int
	Used                   bool
	Front                  []struct {
		Time  float64
		Tasks []struct{ Device string }
	}
}

func (r running) send(t *testing.T, method string, body io.Reader, headers ...string) (a answer) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, r.server.URL+"/ppotrain.v1.Agent/"+method, body)
	must(t, err)
	request.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer " + token}}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	must(t, json.NewDecoder(response.Body).Decode(&a), response.Body.Close())
	return a
}

func (r running) post(t *testing.T, method, body string, headers ...string) answer {
	t.Helper()
	return r.send(t, method, strings.NewReader(body), headers...)
}

func (r running) awaitMetric(t *testing.T, name string, want float64) {
	t.Helper()
	for start := time.Now(); ; time.Sleep(2 * time.Millisecond) {
		if got, _ := coordinate.Metric(t.Context(), r.client, name); got == want {
			return
		} else if time.Since(start) > 30*time.Second {
			t.Fatalf("%s stays at %v, want %v", name, got, want)
		}
	}
}

const goodStep = `{"episode": "ID", "graph": {"features": [0, 1, 0, 1], "edges": [0, 1]}, "candidates": [1, 0], "features": [1, 2], "state": [0],
	"options": [{"features": [1, 2, 3]}, {"features": [1, 2, 3, 4, 5, 6]}]}`

func TestBadRequestsGetTheirCodeAndChangeNothing(t *testing.T) {
	r := start(t, toySubject(t), func(c *serve.Config) { c.MaxRequestMiB = 1 })
	id := r.post(t, "Begin", "{}").Episode
	for _, c := range []struct{ from, to, want string }{
		{"}]}", "}]", "invalid_argument"}, {`"state"`, `"stat"`, "invalid_argument unknown field"},
		{`[1, 2], "state"`, `[1, "NaN"], "state"`, "invalid_argument features has NaN"}, {"5, 6", `5, "-Infinity"`, "invalid_argument options.features has -Inf"},
		{"[0, 1, 0, 1]", "[0, 1, 0, 1e30]", "invalid_argument graph.features"}, {`"state"`, `"reward": "NaN", "state"`, "invalid_argument reward"},
		{"[0, 1, 0, 1]", "[0, 1, 0]", "invalid_argument rows of 2"}, {`"edges": [0, 1]`, `"edges": [0, 2]`, "invalid_argument leaves the graph"},
		{`"edges": [0, 1]`, `"edges": [0]`, "invalid_argument pairs"}, {"[1, 0]", "[1, 1]", "invalid_argument twice"},
		{"[1, 0]", "[1, -1]", "invalid_argument outside"}, {`[1, 0], "features": [1, 2]`, "[]", "invalid_argument no candidates"},
		{`{"features": [1, 2, 3]}, `, "", "invalid_argument one for each"}, {"[1, 2, 3]", "[]", "invalid_argument one or more rows"},
		{`"graph": {"features": [0, 1, 0, 1], "edges": [0, 1]},`, "", "invalid_argument needs the graph"},
		{"ID", "other", "not_found"}, {`"state"`, `"step": 1, "state"`, "failed_precondition at step 0"},
		{`"state"`, strings.Repeat(" ", 1<<20) + `"state"`, "resource_exhausted"},
		{"[0, 1, 0, 1]", "[" + strings.Repeat("0,", 1<<18+1) + "0]", "resource_exhausted 131072 rows"},
	} {
		a := r.post(t, "Step", strings.Replace(strings.Replace(goodStep, c.from, c.to, 1), "ID", id, 1))
		if code, words, _ := strings.Cut(c.want, " "); a.Code != code || !strings.Contains(a.Message, words) {
			t.Errorf("%.50s: got %+v, want %s", c.to, a, c.want)
		}
	}
	bomb := bytes.NewReader(packed(t, bytes.Repeat([]byte(" "), 8<<20)))
	step, episode := strings.Replace(goodStep, "ID", id, 1), `{"episode": "`+id+`"`
	got := fmt.Sprint([]string{
		r.send(t, "Step", bomb, "Content-Encoding", "gzip").Code,
		r.post(t, "Step", step, "Authorization", "").Code, r.post(t, "Step", step, "Authorization", "Bearer sesam").Code,
		r.post(t, "Begin", `{"time_weight": 0.7}`).Code, r.post(t, "Begin", `{"time_weight": "NaN"}`).Code,
		r.post(t, "Choose", episode+`, "options": {"features": [1, 2, 3]}}`).Code, r.post(t, "End", episode+`, "result": {}}`).Code,
		r.post(t, "Solve", `{"placement": {}}`).Code,
		r.post(t, "Step", step).Code, r.post(t, "Step", step).Code,
		r.post(t, "End", episode+`, "result": {"time": "Infinity"}}`).Code, r.post(t, "End", episode+`, "result": {}}`).Code, r.post(t, "End", episode+"}").Code,
	})
	if want := "[resource_exhausted unauthenticated unauthenticated invalid_argument invalid_argument failed_precondition failed_precondition " +
		"failed_precondition  failed_precondition invalid_argument  not_found]"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestADeadObserversEpisodeIsFreedAndOverloadCanBeRetried(t *testing.T) {
	full := start(t, toySubject(t), func(c *serve.Config) { c.MaxEpisodes = 1 })
	id := full.post(t, "Begin", "{}").Episode
	full.post(t, "Step", strings.Replace(goodStep, "ID", id, 1))
	full.awaitMetric(t, "ppotrain_episode_bytes", 2*2*8*4)
	if code := full.post(t, "Begin", "{}").Code; code != "unavailable" {
		t.Errorf("a second episode got %q", code)
	}
	full.post(t, "End", `{"episode": "`+id+`"}`)
	if full.post(t, "Begin", "{}").Code != "" {
		t.Error("there is no room after an episode has ended")
	}
	full.awaitMetric(t, "ppotrain_episode_bytes", 0)

	forgetful := start(t, toySubject(t), func(c *serve.Config) { c.Idle = 0.02 })
	id = forgetful.post(t, "Begin", "{}").Episode
	forgetful.awaitMetric(t, `ppotrain_episodes_total{outcome="expired"}`, 1)
	if code := forgetful.post(t, "KeepAlive", `{"episode": "`+id+`"}`).Code; code != "not_found" {
		t.Errorf("an expired episode got %q", code)
	}
}

func TestRequestsBeyondTheLimitAreRefusedAtOnce(t *testing.T) {
	r := start(t, toySubject(t), func(c *serve.Config) { c.MaxRequests = 1 })
	var writer *io.PipeWriter
	held := make(chan answer)
	holdThePlace := func() {
		var unfinished *io.PipeReader
		unfinished, writer = io.Pipe()
		go func() { held <- r.send(t, "Describe", unfinished) }()
	}
	holdThePlace()
	for code := ""; code != "unavailable"; {
		select {
		case a := <-held:
			// It lost the race for the one place, which only a refusal can mean.
			must(t, writer.Close())
			if a.Code != "unavailable" {
				t.Fatalf("before its end, the slow request got %+v", a)
			}
			holdThePlace()
		case <-time.After(50 * time.Millisecond):
			code = r.post(t, "Describe", "{}").Code
		}
	}
	_, err := writer.Write([]byte("{}"))
	must(t, err, writer.Close())
	if a := <-held; a.Code != "" {
		t.Errorf("the slow request got %+v", a)
	}
}

func TestADrainLetsOpenEpisodesFinish(t *testing.T) {
	r := start(t, toySubject(t), func(*serve.Config) {})
	id, drained := r.post(t, "Begin", "{}").Episode, make(chan error)
	connection, err := grpc.NewClient(strings.TrimPrefix(r.server.URL, "http://"),
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy())
	must(t, err)
	probe := func(service string) string { // as Kubernetes does, with no token
		answer, err := health.NewHealthClient(connection).Check(t.Context(), &health.HealthCheckRequest{Service: service})
		return fmt.Sprint(answer.GetStatus(), "/", grpcstatus.Code(err))
	}
	if got := fmt.Sprintln(probe(""), probe("ppotrain.v1.Agent"), probe("other")); got != "SERVING/OK SERVING/OK UNKNOWN/NotFound\n" {
		t.Errorf("the probes got %s", got)
	}
	go func() { drained <- r.Drain(r.server) }()
	for status := 0; status != http.StatusServiceUnavailable; r.post(t, "KeepAlive", `{"episode": "`+id+`"}`) {
		response, err := http.Get(r.server.URL + "/healthz") // with no token
		must(t, err)
		status = response.StatusCode
		must(t, response.Body.Close())
	}
	if begun, stepped := r.post(t, "Begin", "{}"), r.post(t, "Step", strings.Replace(goodStep, "ID", id, 1)); begun.Code != "unavailable" || stepped.Option == nil {
		t.Errorf("Begin got %+v, and Step %+v", begun, stepped)
	}
	if got := probe(""); got != "NOT_SERVING/OK" {
		t.Errorf("during the drain, the probe got %s", got)
	}
	r.post(t, "End", `{"episode": "`+id+`", "result": {}}`)
	must(t, connection.Close(), <-drained)
}

func TestBatchedObserversGetALocalPlayersChoices(t *testing.T) {
	settings := workflow.DefaultSettings()
	settings.Generator.Tasks = []int{5, 25}
	problem, _ := settings.Problem()
	own := envs.PolicySet[*models.Model]{envs.Conditioned: untrained(t, problem, true), envs.At(envs.TimeWeight(1)): untrained(t, problem, false)}
	for _, batch := range []bool{true, false} {
		r := start(t, serve.Served{Problem: problem, Models: own, EncodeEvery: 7}, func(c *serve.Config) { c.Batch, c.BatchWait, c.Threads = batch, 0.002, 1 })
		must(t, parallel.Each(t.Context(), 8, 40, func(ctx context.Context, _, i int) error {
			o, weight := observe.New(r.client), envs.TimeWeight(float64(i%5)/4)
			instance, _ := problem.Generate(rand.New(rand.NewPCG(2, uint64(i))))
			o.Weight = new(weight.Weights.Time)
			agent, err := o.Describe(ctx)
			got, playErr := o.Play(ctx, agent, func(*rand.Rand) (envs.Instance, error) { return instance, nil })
			want, localErr := envs.Play(ctx, ppo.NewPlayer(cmp.Or(own[envs.At(weight)], own[envs.Conditioned]), 7), envs.Game{Instance: instance, Goal: weight})
			if !reflect.DeepEqual(got.Solution, want) {
				t.Errorf("instance %d: served %v, and local %v", i, got.Choices, want.Choices)
			}
			return errors.Join(err, playErr, localErr)
		}))
		requests, _ := coordinate.Metric(t.Context(), r.client, "ppotrain_batch_size_sum")
		if batches, _ := coordinate.Metric(t.Context(), r.client, "ppotrain_batch_size_count"); (batches < requests) != batch {
			t.Errorf("with batching %t, %v requests took %v passes", batch, requests, batches)
		}
	}
}

func TestSolve(t *testing.T) {
	r := startSolver(t)
	const good = `{"workflow": {"tasks": [{"id": "a", "durations": {"slow": 5}, "output_bytes": 9e9}, {"id": "b", "work": 800, "input_bytes": {"a": 1e6}}],
		"devices": [{"name": "slow", "speed": 1, "price_per_hour": 1, "bandwidth_mb_s": 1}, {"name": "fast", "speed": 8, "pricePerHour": 20}]}}`
	if got := fmt.Sprint(r.post(t, "Solve", good).Front); got != "[{106 [{slow} {fast}]} {805 [{slow} {slow}]}]" {
		t.Errorf("the front is %s", got)
	}
	// As in a file, a task with work may also run where it has no duration.
	either := `{"time_weight": 1, ` + strings.Replace(good[1:], `"output_bytes": 9e9`, `"work": 8`, 1)
	if got := fmt.Sprint(r.post(t, "Solve", either).Front); got != "[{101 [{fast} {fast}]}]" {
		t.Errorf("with work and a duration, the schedule is %s", got)
	}
	for _, c := range []struct{ from, to, want string }{
		{`{"workflow"`, `{"time_weight": 1, "workflow"`, " [{106 "}, {`{"workflow"`, `{"time_weight": 0, "workflow"`, " [{805 "},
		{`{"a": 1e6}`, `{"c": 1}`, `invalid_argument task "b" has the unknown parent "c"`}, {`"output_bytes"`, `"parents": ["b"], "output_bytes"`, "invalid_argument "},
		{"800", `"NaN"`, "invalid_argument "}, {`"speed": 8`, `"speed": 0`, "invalid_argument "}, {`{"slow": 5}`, `{"sloe": 5}`, "invalid_argument "},
		{`"tasks"`, `"billing": "hourly", "tasks"`, `invalid_argument billing is "hourly"`},
		{`{"workflow"`, `{"samples": 2000000000, "workflow"`, "resource_exhausted "}, {good, "{}", "invalid_argument "},
	} {
		a := r.post(t, "Solve", strings.Replace(good, c.from, c.to, 1))
		if got := fmt.Sprintf("%s %s%v", a.Code, a.Message, a.Front); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: got %s, want %s", c.to, got, c.want)
		}
	}
	if code := r.post(t, "Solve", `{"episodes": 9999, `+good[1:], "Connect-Timeout-Ms", "1").Code; code != "deadline_exceeded" {
		t.Errorf("a deadline gave %q", code)
	}
}
