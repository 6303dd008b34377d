package serve_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"strconv"
	"strings"
	"sync"
	"testing"

	"connectrpc.com/connect"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/serve"
	"github.com/ppotrain/ppotrain/cmd/cli/internal/wire"
	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/logs"
)

func startSolver(t *testing.T) running {
	problem, _ := workflow.DefaultSettings().Problem()
	served := serve.Served{Settings: logs.Settings{Env: workflow.Name}, Problem: problem, BuiltIn: true, Models: toySubject(t).Models}
	return start(t, served, func(*serve.Config) {})
}

func packed(t *testing.T, data []byte) []byte {
	var out bytes.Buffer
	packer := gzip.NewWriter(&out)
	_, err := packer.Write(data)
	must(t, err, packer.Close())
	return out.Bytes()
}

func field(number protowire.Number, content ...byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), content)
}

func TestARequestThatDecodesToTooMuchIsRefused(t *testing.T) {
	const many = 1_500_000
	r := startSolver(t)
	for _, c := range []struct {
		name, method, encoding string
		body                   []byte
	}{
		{"options", "Step", "proto", bytes.Repeat(field(8), many)},
		{"options", "Step", "json", []byte(`{"options": [` + strings.Repeat("{},", many) + "{}]}")},
		{"tasks", "Solve", "proto", field(1, bytes.Repeat(field(1), many)...)},
		{"edges, one at a time", "Step", "proto", bytes.Repeat(field(4, field(2, 0)...), 20_000)},
	} {
		a := r.send(t, c.method, bytes.NewReader(packed(t, c.body)), "Content-Type", "application/"+c.encoding, "Content-Encoding", "gzip")
		if a.Code != "resource_exhausted" || !strings.HasPrefix(a.Message, "decoding the request would take") {
			t.Errorf("%s in %s: got %+v", c.name, c.encoding, a)
		}
	}
	if a := r.post(t, "Step", `{"`+strings.Repeat("x", 1<<20)+`": 1}`); a.Code != "invalid_argument" || len(a.Message) > 2000 {
		t.Errorf("a long field name got %s, with a message of %d bytes", a.Code, len(a.Message))
	}
	r.awaitMetric(t, "ppotrain_request_bytes", 0)
}

func TestRequestsShareTheMemoryAndSmallOnesAreAlwaysAnswered(t *testing.T) {
	// Each of these could unpack to the largest request, which is held three times over. Ten fit into the 256 MiB.
	const fitting, arrived, each = 10, 9000, 3*(8<<20+9000) - 64<<10
	r, unfinished := startSolver(t), []*io.PipeWriter(nil)
	var held sync.WaitGroup
	for range fitting {
		body, writer := io.Pipe()
		held.Go(func() { r.send(t, "Step", body, "Content-Encoding", "gzip") })
		_, err := writer.Write(make([]byte, arrived))
		must(t, err)
		unfinished = append(unfinished, writer)
	}
	r.awaitMetric(t, "ppotrain_request_bytes", fitting*each)
	large := packed(t, []byte("{"+strings.Repeat(" ", 7<<20)+"}"))
	describe := func() string { return r.send(t, "Describe", bytes.NewReader(large), "Content-Encoding", "gzip").Code }
	if large, small := describe(), r.post(t, "Describe", "{}").Code; large != "unavailable" || small != "" {
		t.Errorf("with the memory taken, a large request got %q and a small one %q", large, small)
	}
	for _, writer := range unfinished {
		must(t, writer.Close())
	}
	held.Wait()
	r.awaitMetric(t, "ppotrain_request_bytes", 0)
	if describe() != "" {
		t.Error("the large request is still refused")
	}
}

func TestNamesAndRepliesAreBounded(t *testing.T) {
	r := startSolver(t)
	solve := func(tasks int, id, device string, totalsOnly bool) (*wire.SolveResponse, error) {
		w := &wire.Workflow{Devices: []*wire.Device{{Name: device, Speed: 1, PricePerHour: 3600}}}
		for i := range tasks {
			w.Tasks = append(w.Tasks, &wire.Task{Id: id + strconv.Itoa(i), Work: 1, Parents: []string{id + strconv.Itoa(i-1)}})
		}
		w.Tasks[0].Parents = nil
		return wire.NewAgentClient(r.client, r.client.URL).Solve(t.Context(),
			&wire.SolveRequest{Instance: &wire.SolveRequest_Workflow{Workflow: w}, TimeWeight: new(1.0), TotalsOnly: totalsOnly})
	}
	long, escaped := strings.Repeat("x", 4097), strings.Repeat("\x01", 4096) // JSON takes six bytes for each of those
	for _, c := range []struct {
		tasks            int
		id, device, want string
	}{
		{2, "", long, "devices[0].name has 4097 bytes"},
		{2, long, "d", "tasks[0].id has 4098 bytes"},
		{4000, "", escaped, "without totals_only"},
	} {
		_, err := solve(c.tasks, c.id, c.device, false)
		if connect.CodeOf(err) != connect.CodeResourceExhausted || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %.200v, want %s", err, c.want)
		}
	}
	answer, err := solve(4000, "", escaped, true)
	must(t, err)
	if s := answer.GetFront()[0]; s.GetTime() != 4000 || s.GetCost() != 4000 || len(s.GetTasks()) > 0 {
		t.Errorf("the totals are %v and %v, with %d tasks", s.GetTime(), s.GetCost(), len(s.GetTasks()))
	}
	r.awaitMetric(t, "ppotrain_request_bytes", 0)
}

func TestEveryMethodOfTheSchemaIsServed(t *testing.T) {
	r, methods := startSolver(t), wire.File_ppotrain_v1_ppotrain_proto.Services().ByName("Agent").Methods()
	for i := range methods.Len() {
		if a := r.post(t, string(methods.Get(i).Name()), `{"unheard_of": 1}`); a.Code != "invalid_argument" {
			t.Errorf("%s: got %+v", methods.Get(i).Name(), a)
		}
	}
}
