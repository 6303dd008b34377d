package shop_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/envtest"
	"github.com/ppotrain/ppotrain/envs/shop"
	"github.com/ppotrain/ppotrain/gen"
)

func settingsOf(t testing.TB, values map[string]string) *shop.Settings {
	t.Helper()
	settings, flags := shop.DefaultSettings(), flag.NewFlagSet("", flag.ContinueOnError)
	settings.Generator.Operations = []int{20, 40}
	settings.Flags(flags)
	for name, value := range values {
		if err := flags.Set(name, value); err != nil {
			t.Fatal(err)
		}
	}
	return settings
}

func TestShopsConform(t *testing.T) {
	for _, flags := range []map[string]string{
		{},
		{"objectives": "makespan,cost", "graphs": "versatile-shop", "setup-probability": "0"},
		{"objectives": "flow_time,workload,max_workload,energy", "graphs": "flexible-jobshop,jobshop"},
		{"objectives": "makespan", "features": "shop", "setup-probability": "0", "release-probability": "0"},
		{"tasks": "1"}, {"devices": "1"},
		{"online": "true", "stream-jobs": "8"},
		{"online": "true", "stream-jobs": "8", "noise": "0.3", "objectives": "flow_time,cost,makespan", "devices": "1,3"},
	} {
		t.Run(fmt.Sprint(flags), func(t *testing.T) { envtest.Run(t, settingsOf(t, flags)) })
	}
}

func TestEveryFeatureHasAName(t *testing.T) {
	problem, err := shop.DefaultSettings().Problem()
	if err != nil {
		t.Fatal(err)
	}
	names, err := envs.AboutOf(problem).Features()
	if err != nil {
		t.Fatal(err)
	}
	for kind, list := range map[string][]string{"node": names.Node, "candidate": names.Candidate, "option": names.Option, "state": names.State} {
		seen := map[string]bool{"": true}
		for i, name := range list {
			if seen[name] {
				t.Errorf("feature %d of a %s is called %q, which is empty or taken", i, kind, name)
			}
			seen[name] = true
		}
	}
}

func oneOperation() *gen.Shop {
	operation := gen.Operation{Name: "0", Modes: []gen.Mode{{Duration: 2}}}
	return &gen.Shop{
		Jobs: []gen.ShopJob{{Name: "a", Weight: 1, Operations: []gen.Operation{operation}}}, Machines: []gen.Machine{{Name: "m"}},
	}
}

func TestTheDefaultObjectivesAreThoseWithData(t *testing.T) {
	for want, change := range map[string]func(*gen.Shop){
		"makespan":           func(*gen.Shop) {},
		"makespan,cost":      func(s *gen.Shop) { s.Jobs[0].Operations[0].Modes[0].Cost = 1 },
		"tardiness,makespan": func(s *gen.Shop) { s.Jobs[0].Due = new(1.0) },
		"tardiness,energy": func(s *gen.Shop) {
			s.Jobs[0].Due = new(1.0)
			s.Machines[0].Power = 1
		},
	} {
		data := oneOperation()
		change(data)
		instance, err := shop.NewInstance(data, "")
		if err != nil {
			t.Fatal(err)
		}
		if got := instance.Describe().Objectives.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAnObjectiveWithNoDataNamesTheField(t *testing.T) {
	for objective, field := range map[string]string{"tardiness": `"due"`, "cost": `"cost"`, "energy": `"power"`} {
		_, err := shop.NewInstance(oneOperation(), objective)
		if err == nil || !strings.Contains(err.Error(), field) {
			t.Errorf("%s: got %v, which should name %s", objective, err, field)
		}
	}
}
