package importer

import (
	"slices"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/gen/internal/dag"
)

func TestPlatformsAsPeopleSaveThem(t *testing.T) {
	want := []dag.Device{{Name: "pi-0", Speed: 1.5, Price: 0.04, Bandwidth: 12.5, Latency: 0}, {Name: "pi-1", Speed: 1.5, Price: 0.04, Bandwidth: 12.5, Latency: 0}, {Name: "010-0", Speed: 8, Price: 1, Bandwidth: 125, Latency: 0.25}}
	for _, content := range []string{
		"name,count,speed,price_per_hour,bandwidth_mb_s,latency_s\npi,2,1.5,0.04,12.5,0\noff,0,1,1,1,1\n010,1,8,1,125,0.25\n",
		"\ufeffOur lab\r\n\r\nSpeed;Name;Count;Price per hour;Bandwidth (MB/s);Latency (s);Notes\r\n1,5;pi;2;0,04 €;12,5;;old\r\n8;010;;1 €;125;0,25\r\n",
		"devices:\n  - {name: pi, count: 2, speed: 1.5, price: $0.04, bandwidth: 100 Mbit/s}\n  - {name: 010, speed: 8, price: 1, bandwidth: 125, latency: 250 ms}\n",
		`[{"name": "pi", "count": 2, "speed": 1.5, "price_per_hour": 0.04, "bandwidth_mb_s": 12.5},
		  {"name": "010", "speed": 8, "price_per_hour": 1, "bandwidth_mb_s": 125, "latency_s": 0.25}]`,
	} {
		if got, err := ReadPlatform(inputFile(t, "platform", content)); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q gave %v, %v", content, got, err)
		}
	}
	if got, err := ReadPlatform(inputFile(t, "platform", "name,speed\na,2\n")); err != nil || !slices.Equal(got, []dag.Device{{Name: "a-0", Speed: 2, Price: 0, Bandwidth: 125, Latency: 0}}) {
		t.Errorf("the defaults gave %v, %v", got, err)
	}
}

func TestFaultsInPlatforms(t *testing.T) {
	for content, want := range map[string]string{
		"name,speed,cuont\na,1,\n":                 `line 1: unknown field "cuont"`,
		"- name: a\n  speed: 1\n  latency_ms: 5\n": `line 3: unknown field "latency_ms"`,
		"machines:\n- name: a\n":                   `line 1: unknown key "machines"`,
		"name,count\na,1\n":                        `line 2: device "a" has no speed`,
		"name,speed\n,1\n":                         "line 2: the device has no name",
		"name,speed\na,0\n":                        `line 2: device "a": speed is 0`,
		"name,speed\na,2 GHz\n":                    `line 2: device "a": speed: found "2 GHz"`,
		"name,speed,price\na,1,-1\n":               `line 2: device "a": price is -1`,
		"name,speed,price\na,1,1\nb,2,\n":          `line 3: only one of "a" and "b" has price_per_hour`,
		"name,speed,bandwidth\na,1,1 Gb/s\n":       `"1 Gb/s" could be bits or bytes`,
		"name,speed,count\na,1,1.5\n":              `line 2: device "a": count is 1.5`,
		"name,speed,count\na,1,1e18\n":             `line 2: device "a": count is 1e+18`,
		"name,speed,count\na,1,600\nb,1,600\n":     "line 3: the platform passes the limit of 1000 devices",
		"name,speed\na,1\nA,2\n":                   `line 3: duplicate name "A", which line 2 also has`,
		"name,speed\na,1\nb,2\nTotal,3\n":          "line 4: the row looks like the total",
		"name,speed\n":                             "the platform has no devices",
		"a,1,2\n":                                  "expected CSV with the header",
	} {
		path := inputFile(t, "platform", content)
		if _, err := ReadPlatform(path); err == nil || !strings.HasPrefix(err.Error(), path+": ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: want an error with %q, got %v", content, want, err)
		}
	}
}
