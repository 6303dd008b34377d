package importer

import (
	"slices"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/gen"
)

func TestPlatformsAsPeopleSaveThem(t *testing.T) {
	want := []gen.Device{{Name: "pi-0", Speed: 1.5, Price: 0.04, Bandwidth: 12.5, Latency: 0}, {Name: "pi-1", Speed: 1.5, Price: 0.04, Bandwidth: 12.5, Latency: 0}, {Name: "010-0", Speed: 8, Price: 1, Bandwidth: 125, Latency: 0.25}}
	for _, content := range []string{
		"name,count,speed,price_per_hour,bandwidth_mb_s,latency_s\npi,2,1.5,0.04,12.5,0\noff,0,1,1,1,1\n010,1,8,1,125,0.25\n",
		"\ufeffOur lab\r\n\r\nSpeed;Name;Count;Price per hour;Bandwidth (MB/s);Latency (s);Notes\r\n1,5;pi;2;0,04 €;12,5;;old\r\n8;010;;1 €;125;0,25\r\n",
		"devices:\n  - {name: pi, count: 2, speed: 1.5, price: $0.04, bandwidth: 100 Mbit/s}\n  - {name: 010, speed: 8, price: 1, bandwidth: 125, latency: 250 ms}\n",
		`[{"name": "pi", "count": 2, "speed": 1.5, "price_per_hour": 0.04, "bandwidth_mb_s": 12.5},
		  {"name": "010", "speed": 8, "price_per_hour": 1, "bandwidth_mb_s": 125, "latency_s": 0.25}]`,
	} {
		if got, err := readDevices(inputFile(t, "platform", content)); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q gave %v, %v", content, got, err)
		}
	}
	if got, err := readDevices(inputFile(t, "platform", "name,speed\na,2\n")); err != nil || !slices.Equal(got, []gen.Device{{Name: "a-0", Speed: 2, Price: 0, Bandwidth: 125, Latency: 0}}) {
		t.Errorf("the defaults gave %v, %v", got, err)
	}
}

func TestFaultsInPlatforms(t *testing.T) {
	for content, want := range map[string]string{
		"name,speed,cuont\na,1,\n":                  `line 1: unknown field "cuont"`,
		"- name: a\n  speed: 1\n  latency_ms: 5\n":  `line 3: unknown field "latency_ms"`,
		"machines:\n- name: a\n":                    `line 1: unknown key "machines"`,
		"name,count\na,1\n":                         `line 2: device "a" has no speed`,
		"name,speed\n,1\n":                          "line 2: the device has no name",
		"name,speed\na,0\n":                         `line 2: device "a": speed is 0`,
		"name,speed\na,2 GHz\n":                     `line 2: device "a": speed: found "2 GHz"`,
		"name,speed,price\na,1,-1\n":                `line 2: device "a": price is -1`,
		"name,speed,price\na,1,1\nb,2,\n":           `line 3: only one of "a" and "b" has price_per_hour`,
		"name,speed,bandwidth\na,1,1 Gb/s\n":        `"1 Gb/s" could be bits or bytes`,
		"name,speed,count\na,1,1.5\n":               `line 2: device "a": count is 1.5`,
		"name,speed,count\na,1,1e18\n":              `line 2: device "a": count is 1e+18`,
		"name,speed,count\na,1,600\nb,1,600\n":      "line 3: the platform passes the limit of 1000 devices",
		"name,speed\na,1\nA,2\n":                    `line 3: duplicate name "A", which line 2 also has`,
		"name,speed\na,1\nb,2\nTotal,3\n":           "line 4: the row looks like the total",
		"name,speed\n":                              "the platform has no devices",
		"name,cores,speed\na,1,2\nb,1,\n":           `only one of "a" and "b" has speed`,
		"name,cores\na,0\n":                         `line 2: device "a": cores is 0`,
		"name,cores,memory\na,1,16\n":               `memory: found "16"; expected a number with MB`,
		"name,speed,power_w\na,1,9\nb,1,\n":         `only one of "a" and "b" has power_w`,
		twoKinds + "- {from: a, to: c, latency: 1}": `line 5: a link goes from and to a kind or a device, but "c" is neither`,
		twoKinds + "- {from: a, to: b}":             "has neither bandwidth_mb_s nor latency_s",
		twoKinds + "- {from: a, to: b, latency: 1}\n- {from: a, to: b, latency: 2}": "line 5 has other figures",
		"a,1,2\n": "expected CSV with the header",
	} {
		path := inputFile(t, "platform", content)
		if _, err := readDevices(path); err == nil || !strings.HasPrefix(err.Error(), path+": ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: want an error with %q, got %v", content, want, err)
		}
	}
}

func TestMachines(t *testing.T) {
	want := []gen.Device{{
		Name: "vm-0", Speed: 1, Bandwidth: 125, Cores: 4, Memory: 16, Boot: 45, Minimum: 60, Increment: 1, Power: 60, Idle: 25,
	}}
	for _, content := range []string{
		"name,speed,cores,memory_gb,boot_s,minimum_s,increment_s,power_w,idle_w\nvm,1,4,16,45,60,1,60,25\n",
		"- {name: vm, vCPUs: 4000m, memory: 16000 MB, boot: 45s, minimum: 1 min, increment: 1, power: 0.06 kW, idle: 25 W}",
	} {
		if got, err := readDevices(inputFile(t, "platform", content)); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q gave %v, %v", content, got, err)
		}
	}
	list := inputFile(t, "tasks", "id,work,cores,memory,group\na-1,5,2,2Gi,\nb,1,,,merge\n")
	w, _, err := ReadWorkflow(list, want)
	tasks := []gen.Task{{ID: "a-1", Work: 5, Cores: 2, Memory: 2.147483648}, {ID: "b", Work: 1, Group: "merge"}}
	if err != nil || !slices.Equal(w.Tasks, tasks) {
		t.Errorf("got %v, %v", w, err)
	}
	want[0].Memory = 2
	if _, _, err := ReadWorkflow(list, want); err == nil || !strings.Contains(err.Error(), `line 2: task "a-1" asks for 2 cores`) {
		t.Errorf("a task that is too large gave %v", err)
	}
}

const twoKinds = "devices:\n- {name: a, count: 2, speed: 1, latency: 3}\n- {name: b, speed: 1}\nlinks:\n"

func TestLinks(t *testing.T) {
	got, _, err := LoadPlatform(inputFile(t, "platform", twoKinds+
		"- {from: a-1, to: b, bandwidth: 7}\n- {from: A, to: b, bandwidth: 10, latency: 1}\n- {from: b, to: a, latency: 2}\n"))
	want := []gen.Link{
		{From: 0, To: 2, Bandwidth: 10, Latency: 1}, {From: 1, To: 2, Bandwidth: 7},
		{From: 2, To: 0, Bandwidth: 125, Latency: 2}, {From: 2, To: 1, Bandwidth: 7, Latency: 3},
	}
	if err != nil || !slices.Equal(got.Links, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func readDevices(path string) ([]gen.Device, error) {
	platform, _, err := LoadPlatform(path)
	if err != nil {
		return nil, err
	}
	return platform.Devices, nil
}
