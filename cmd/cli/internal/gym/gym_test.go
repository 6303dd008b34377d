package gym

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/envtest/toy"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/parallel"
)

const begin = `{"starts":[{"env":0,"seed":3,"instance":1,"time_weight":0.7}]}` + "\n"

func steps(count int) string { return strings.Repeat(`{"steps":[0,1]}`+"\n", count) }

func exchange(t *testing.T, settings *toy.Settings, options Options, requests string) ([]byte, error) {
	var out bytes.Buffer
	err := Serve(t.Context(), Source{Env: toy.Name, Problem: settings}, options, strings.NewReader(requests), &out)
	return out.Bytes(), err
}

// replies reads a transcript by its greeting alone, as a parent does.
func replies(t *testing.T, transcript []byte) (all []map[string][]byte) {
	t.Helper()
	in, hello := bufio.NewReader(bytes.NewReader(transcript)), greeting{}
	if line, err := in.ReadBytes('\n'); err != nil || json.Unmarshal(line, &hello) != nil || hello.Version != 1 {
		t.Fatalf("the greeting is %q: %v", line, err)
	}
	for line, err := in.ReadBytes('\n'); err == nil; line, err = in.ReadBytes('\n') {
		var header struct{ Bytes []int }
		if err := json.Unmarshal(line, &header); err != nil {
			t.Fatal(err)
		}
		reply := map[string][]byte{}
		for i, size := range header.Bytes {
			reply[hello.Arrays[i].Name] = make([]byte, size)
			if _, err := io.ReadFull(in, reply[hello.Arrays[i].Name]); err != nil {
				t.Fatal(err)
			}
		}
		all = append(all, reply)
	}
	return all
}

func first[T bool | int32 | float64](t *testing.T, data []byte) (value T) {
	t.Helper()
	if _, err := binary.Decode(data, binary.NativeEndian, &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func played(t *testing.T) envs.Solution {
	t.Helper()
	instance, _ := toy.Default().Generate(parallel.DatasetStream.Rand(3, 0, 1))
	second := envs.Rule(func(envs.Turn) (int, error) { return 1, nil })
	solution, err := envs.Play(t.Context(), second.Chooser(), envs.Game{Instance: instance, Goal: envs.TimeWeight(0.7)})
	if err != nil || len(solution.Steps) < 4 {
		t.Fatalf("%+v should have a graph that grows: %v", solution, err)
	}
	return solution
}

func TestAnEpisodeIsThatOfPlay(t *testing.T) {
	want := played(t)
	transcript, err := exchange(t, toy.Default(), Options{Envs: 1, Graph: true}, begin+steps(len(want.Steps)))
	if err != nil {
		t.Fatal(err)
	}
	all := replies(t, transcript)
	for i, step := range want.Steps {
		node, graph := first[int32](t, all[i]["candidate_nodes"]), first[int32](t, all[i]["node_counts"]) > 0
		if node != step.Node || graph != (i%3 == 0) || first[bool](t, all[i]["terminated"]) {
			t.Errorf("step %d offers node %d, want %d; it has a graph: %t", i, node, step.Node, graph)
		}
	}
	last := all[len(want.Steps)]
	got := envs.Objectives{Time: first[float64](t, last["time"]), Cost: first[float64](t, last["cost"])}
	if got != want.Objectives || !first[bool](t, last["terminated"]) || len(last["candidate_nodes"]) > 0 {
		t.Errorf("it ends with %+v, want %+v: %v", got, want.Objectives, last)
	}
}

func TestATruncatedEpisodeShowsTheStateThatItReached(t *testing.T) {
	capped := toy.Default()
	capped.Cap = 2
	whole, wholeErr := exchange(t, toy.Default(), Options{Envs: 1}, begin+steps(2))
	cut, cutErr := exchange(t, capped, Options{Envs: 1}, begin+steps(2))
	if err := errors.Join(wholeErr, cutErr); err != nil {
		t.Fatal(err)
	}
	got, want := replies(t, cut)[2], replies(t, whole)[2]
	truncated, terminated := first[bool](t, got["truncated"]), first[bool](t, got["terminated"])
	if !truncated || terminated || !slices.Equal(got["state"], want["state"]) {
		t.Errorf("got %v, and without the cap %v", got, want)
	}
}

// Every array of version 1 must keep its name and its bytes.
func TestVersion1IsStillSpoken(t *testing.T) {
	stored, readErr := os.ReadFile("testdata/v1.replies")
	transcript, err := exchange(t, toy.Default(), Options{Envs: 1, Graph: true}, begin+steps(3))
	if err := errors.Join(readErr, err); err != nil {
		t.Fatal(err)
	}
	got, want := replies(t, transcript), replies(t, stored)
	if len(got) != 4 || len(want) != 4 {
		t.Fatalf("there are %d replies, and %d stored ones", len(got), len(want))
	}
	for i := range want {
		for name, data := range want[i] {
			if own, found := got[i][name]; !found || !slices.Equal(own, data) {
				t.Errorf("reply %d: %s is %v, want %v", i, name, own, data)
			}
		}
	}
}

func TestAHeldEnvironmentStaysAsItIs(t *testing.T) {
	transcript, err := exchange(t, toy.Default(), Options{Envs: 1}, begin+steps(1)+`{"holds":[0]}`+"\n"+steps(1))
	plain, plainErr := exchange(t, toy.Default(), Options{Envs: 1}, begin+steps(2))
	if err != nil || plainErr != nil {
		t.Fatal(err, plainErr)
	}
	want := replies(t, plain)
	want = slices.Insert(want, 1, want[1])
	if got := replies(t, transcript); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBadRequests(t *testing.T) {
	for requests, want := range map[string]string{
		"step\n":                                  "request 1: expected a line of JSON",
		`{"step":[0,0]}`:                          `unknown field "step"`,
		`{}`:                                      "steps has 0 numbers; expected 2",
		steps(1):                                  "environment 0: it has no episode in progress",
		`{"starts":[{"env":1}]}`:                  "they are 0 to 0",
		`{"starts":[{"env":0},{"env":0}]}`:        "twice",
		`{"holds":[1]}`:                           "they are 0 to 0",
		`{"holds":[0]}`:                           "no episode to hold",
		`{"starts":[{"env":0}],"holds":[0]}`:      "twice",
		`{"starts":[{"time_weight":2}]}`:          "time_weight is 2",
		`{"starts":[{"budget_share":-1}]}`:        "budget_share is -1",
		`{"starts":[{"instance":-1}]}`:            "instance is -1",
		begin + `{"steps":[3,0]}`:                 "request 2: environment 0: candidate 3 with option 0 is not",
		begin + `{"steps":[0,-1]}`:                "not on offer",
		begin + steps(len(played(t).Steps)+1):     "no episode in progress",
		strings.Repeat(" ", maxRequestBytes+1000): "limit of 4 MiB",
	} {
		_, err := exchange(t, toy.Default(), Options{Envs: 1}, requests)
		if !fault.IsInput(err) || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.60q gives %v, want %q", requests, err, want)
		}
	}
}

func TestTheEndOfTheInputEndsASlowStep(t *testing.T) {
	slow := toy.Default()
	slow.BeforeStep = func(ctx context.Context) error {
		<-ctx.Done()
		return ctx.Err()
	}
	if _, err := exchange(t, slow, Options{Envs: 1}, begin+steps(1)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
