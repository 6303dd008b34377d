package gen

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func checkedDiamond() *Workflow {
	return &Workflow{
		Tasks:        []Task{{ID: "d", Work: 1}, {ID: "b", Work: 2}, {ID: "c"}, {ID: "a", Work: 4}},
		Dependencies: []Dependency{{1, 0, 5}, {2, 0, 0}, {3, 1, 1}, {3, 2, 1}},
		Devices:      []Device{ShopDevice("x"), ShopDevice("y")},
		Durations:    []float64{1, Forbidden, 2, 2, Forbidden, 0, 4, 4},
	}
}

func TestCheckNamesEachFault(t *testing.T) {
	if err := checkedDiamond().Check(); err != nil {
		t.Fatal(err)
	}
	depend := func(parent, child int32) func(*Workflow) {
		return func(w *Workflow) { w.Dependencies = append(w.Dependencies, Dependency{Parent: parent, Child: child}) }
	}
	for want, spoil := range map[string]func(*Workflow){
		"no tasks":                             func(w *Workflow) { w.Tasks = nil },
		"no devices":                           func(w *Workflow) { w.Devices = nil },
		"limit of 100000 tasks":                func(w *Workflow) { w.Tasks = make([]Task, MaxTasks+1) },
		"limit of 2000000 dependencies":        func(w *Workflow) { w.Dependencies = make([]Dependency, maxDependencies+1) },
		"limit of 1000 devices":                func(w *Workflow) { w.Devices = make([]Device, 1001) },
		"30000 tasks times 1000 devices":       func(w *Workflow) { w.Tasks, w.Devices = make([]Task, 30000), make([]Device, 1000) },
		"task at index 1 has no id":            func(w *Workflow) { w.Tasks[1].ID = " " },
		`0 and 2 have the same id, "d"`:        func(w *Workflow) { w.Tasks[2].ID = "d" },
		`task "b": work is NaN`:                func(w *Workflow) { w.Tasks[1].Work = math.NaN() },
		`task "b": work is -1`:                 func(w *Workflow) { w.Tasks[1].Work = -1 },
		"device at index 1 has no name":        func(w *Workflow) { w.Devices[1].Name = "" },
		`the same name, "x"`:                   func(w *Workflow) { w.Devices[1].Name = "x" },
		`device "y": speed is 0`:               func(w *Workflow) { w.Devices[1].Speed = 0 },
		`device "y": bandwidth is 0`:           func(w *Workflow) { w.Devices[1].Bandwidth = 0 },
		`device "y": price is -2`:              func(w *Workflow) { w.Devices[1].Price = -2 },
		`device "y": latency is +Inf`:          func(w *Workflow) { w.Devices[1].Latency = math.Inf(1) },
		"has 0 durations; 4 tasks":             func(w *Workflow) { w.Durations = []float64{} },
		`"b" on device "y": the duration is -`: func(w *Workflow) { w.Durations[3] = -2 },
		`no device can run "d", "c"`:           func(w *Workflow) { w.Durations[0], w.Durations[5] = Forbidden, Forbidden },
		`task "b" to task "d" is NaN bytes`:    func(w *Workflow) { w.Dependencies[0].Bytes = math.NaN() },
		`task "b": cores is -1`:                func(w *Workflow) { w.Tasks[1].Cores = -1 },
		`"y": it draws 5 W when idle`:          func(w *Workflow) { w.Devices[1].Idle = 5 },
		"joins devices 1 and -1":               func(w *Workflow) { w.Links = []Link{{1, -1, 1, 0}} },
		`"x" to "y": bandwidth is 0`:           func(w *Workflow) { w.Links = []Link{{0, 1, 0, 0}} },
		`"x" to "y": it is listed twice`:       func(w *Workflow) { w.Links = []Link{{0, 1, 1, 0}, {0, 1, 2, 0}} },
		`"d" asks for 8 cores and 2 GB, and fits no machine; the largest that may run it, "x", has 4 cores`: func(w *Workflow) {
			w.Tasks[0].Cores, w.Tasks[0].Memory, w.Devices[0].Cores = 8, 2, 4
		},
		"joins tasks 4 and 0":             depend(4, 0),
		"joins tasks 0 and -1":            depend(0, -1),
		`"c" depends on itself`:           depend(2, 2),
		`"d" depends on task "b" twice`:   depend(1, 0),
		`cycle: "d" -> "a" -> "b" -> "d"`: depend(0, 3),
	} {
		w := checkedDiamond()
		spoil(w)
		if err := w.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
}

func TestCheckShortensALongCycle(t *testing.T) {
	w := &Workflow{Devices: DefaultPlatform()}
	for i := range int32(MaxTasks) {
		w.Tasks = append(w.Tasks, Task{ID: strconv.Itoa(int(i))})
		w.Dependencies = append(w.Dependencies, Dependency{Parent: i, Child: i + 1})
	}
	w.Dependencies[MaxTasks-1].Child = 1
	const want = `the dependencies form a cycle: "1" -> "2" -> "3" -> "4" -> "5" -> "6" -> "7" -> (99991 more) -> "99999" -> "1"`
	if err := w.Check(); err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
	w.Dependencies = w.Dependencies[:MaxTasks-1]
	if w.Check() != nil {
		t.Errorf("the open chain: %v", w.Check())
	}
}

func TestDefaultPlatformChargesForSpeed(t *testing.T) {
	kinds := slices.CompactFunc(DefaultPlatform(), func(a, b Device) bool { return a.Speed == b.Speed })
	for i, slow := range kinds[:len(kinds)-1] {
		if fast := kinds[i+1]; fast.Speed <= slow.Speed || fast.Price/fast.Speed <= slow.Price/slow.Speed {
			t.Errorf("%s is not both faster and dearer than %s", fast.Name, slow.Name)
		}
	}
}

func TestGroupNames(t *testing.T) {
	for id, want := range map[string]string{"align-12": "align", "bwa2_7": "bwa2", "merge": "merge", "12": "12", "a_": "a_"} {
		if got := (Task{ID: id}).GroupName(); got != want {
			t.Errorf("%q is in the group %q, want %q", id, got, want)
		}
	}
}
