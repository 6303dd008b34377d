package gen

import (
	"bytes"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gen/internal/npz"
	"github.com/ppotrain/ppotrain/internal/reference"
)

func TestGeneratorFollowsItsDistributions(t *testing.T) {
	g := DefaultPlacementGenerator()
	g.Jobs, g.Devices, g.Work = 100, 999, []int{3, 6}
	p := g.Generate(rand.New(rand.NewPCG(1, 1)))
	if err := p.Validate(); err != nil {
		t.Fatal(err)
	}
	chain, extra := 0, 0
	for _, e := range p.Edges {
		if e.From+1 == e.To && e.To%100 != 0 {
			chain++
		} else if e.From <= e.To-2 {
			extra++
		}
	}
	if chain != 9900 || chain+extra != len(p.Edges) || math.Abs(float64(extra)-2000) > 150 {
		t.Errorf("%d edges: %d in chains and %d extra", len(p.Edges), chain, extra)
	}
	kinds := map[envs.Device]bool{}
	for _, d := range p.Devices {
		kinds[d] = true
	}
	if slices.Min(p.Work) != 3 || slices.Max(p.Work) != 5 || len(kinds) != 30 || p.Devices[999] != (envs.Device{Speed: 4, Cost: 20, Latency: 50}) {
		t.Errorf("work from %g to %g, %d kinds of device, the cloud %v", slices.Min(p.Work), slices.Max(p.Work), len(kinds), p.Devices[999])
	}
}

func decode(content []byte) ([]Placement, error) {
	archive, err := npz.Open(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, err
	}
	return decodePlacements(archive)
}

func TestRoundTrip(t *testing.T) {
	g := DefaultPlacementGenerator()
	g.Jobs, g.Speeds = 11, []float32{0.1, 3} // 121 tasks, so a matrix spans two of the reader's blocks
	rng := rand.New(rand.NewPCG(1, 1))
	want := []Placement{g.Generate(rng), g.Generate(rng), g.Generate(rng)}
	var file bytes.Buffer
	if err := WritePlacements(&file, 3, func(i int) (Placement, error) { return want[i], nil }); err != nil {
		t.Fatal(err)
	}
	if got, err := decode(file.Bytes()); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("the instances changed: %v", err)
	}
	// Damage anywhere is noticed, or lies in a part of the zip file that does not matter.
	for at := range file.Len() {
		damaged := slices.Clone(file.Bytes())
		damaged[at] ^= 0x10
		if got, err := decode(damaged); err == nil && !reflect.DeepEqual(got, want) {
			t.Fatalf("a changed bit in byte %d was misread", at)
		}
	}
}

// placements-v2.npz is what version 2 wrote of these instances.
func TestWhatThePublishedLayoutCannotHoldIsKept(t *testing.T) {
	inf := math.Inf(1)
	want := []Placement{{
		Jobs: 2, Starts: []int32{0, 1}, Work: []float64{0.5, 2, 3}, Edges: []envs.Edge{{From: 0, To: 2}, {From: 1, To: 2}},
		Devices: []envs.Device{{Speed: 0.1, Cost: 1}, {Speed: 4, Cost: 20, Latency: 50}},
		Demands: []float64{0, 1.5, 2}, Capacities: []float64{2.5, inf},
	}, {
		Jobs: 1, Starts: []int32{0}, Work: []float64{7}, Devices: []envs.Device{{Speed: 1}, {Speed: 2}, {Speed: 3}},
		Demands: []float64{1}, Capacities: []float64{inf, 4, inf},
	}}
	var file bytes.Buffer
	if err := WritePlacements(&file, 2, func(i int) (Placement, error) { return want[i], nil }); err != nil {
		t.Fatal(err)
	}
	if got, err := decode(file.Bytes()); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	if got, err := ReadPlacements(filepath.Join("testdata", "placements-v2.npz")); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("the stored file gives %+v, %v", got, err)
	}
}

type array struct {
	key    string
	shape  []int
	values []float64
}

// tiny is one instance with no batch axis and no load column, whose last task has three predecessors.
func tiny() []array {
	return []array{
		{"times", []int{2, 2}, []float64{1, 2.5, 0, 4}},
		{"adj", []int{4, 4}, []float64{1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 0, 0, 1, 7, 1, 1}},
		{"feat", []int{2, 3}, []float64{1, 2, 3, 4, 0, 6}},
	}
}

func encode(t testing.TB, comment string, arrays []array) []byte {
	t.Helper()
	var file bytes.Buffer
	w := npz.NewWriter(&file, comment)
	for _, a := range arrays {
		npz.Write(w, a.key, a.shape, a.values)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestKeysAndShapesThatMeanTheSame(t *testing.T) {
	want := []Placement{{
		Jobs: 2, Work: []float64{1, 2.5, 0, 4},
		Edges:   []envs.Edge{{From: 0, To: 1}, {From: 0, To: 3}, {From: 1, To: 3}, {From: 2, To: 3}},
		Devices: []envs.Device{{Speed: 1, Cost: 2, Latency: 3}, {Speed: 4, Latency: 6}},
	}}
	for _, keys := range [][]string{{"times", "adj", "feat"}, {"arr_0", "arr_1", "arr_2"}, {"Times", "ADJ", "arr_2"}} {
		arrays := append(tiny(), array{"seed", nil, []float64{1}})
		for i, key := range keys {
			arrays[i].key = key
		}
		slices.Reverse(arrays)
		if got, err := decode(encode(t, "", arrays)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("keys %v gave %+v, %v", keys, got, err)
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for want, spoil := range map[string]func([]array){
		`array "feat" is missing`:                             func(a []array) { a[2].key = "other" },
		`instance 0: array "times": task 1: work is -1`:       func(a []array) { a[0].values[1] = -1 },
		`instance 0: array "feat": device 1: speed is 0`:      func(a []array) { a[2].values[3] = 0 },
		`instance 0: array "feat": device 0: latency is +Inf`: func(a []array) { a[2].values[2] = math.Inf(1) },
		`array "adj": instance 0: entry [0][2] is above`:      func(a []array) { a[1].values[2] = 1 },
		`array "adj": instance 0: entry [1][0] is NaN`:        func(a []array) { a[1].values[4] = math.NaN() },
		`array "adj": shape [2 8] does not fit`:               func(a []array) { a[1].shape = []int{2, 8} },
		`array "feat": its count of instances is 2`:           func(a []array) { a[2].shape = []int{2, 1, 3} },
		`array "feat": shape [3 2] should end in 3 or 4`:      func(a []array) { a[2].shape = []int{3, 2} },
		`array "times": shape [4] should have three axes`:     func(a []array) { a[0].shape = []int{4} },
		`array "times": shape [0 2 2] is empty`:               func(a []array) { a[0] = array{"times", []int{0, 2, 2}, nil} },
		`array "adj": more than one key`:                      func(a []array) { a[2].key = "Adj" },
		`100002 devices are beyond the limits`:                func(a []array) { a[2] = array{"feat", []int{100_002, 3}, make([]float64, 300_006)} },
	} {
		arrays := tiny()
		spoil(arrays)
		if _, err := decode(encode(t, "", arrays)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
}

func TestNewerVersionIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new.npz")
	if err := os.WriteFile(path, encode(t, versionPrefix+"3", tiny()), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := ReadPlacements(path); err == nil || !strings.Contains(err.Error(), "new.npz: format version 3 is newer") {
		t.Errorf("got %v", err)
	}
}

func TestReferenceVariantsMeanTheSame(t *testing.T) {
	dir := reference.Data(t, "placement/variants")
	want, err := ReadPlacements(filepath.Join(dir, "clean.npz"))
	paths, _ := filepath.Glob(filepath.Join(dir, "*.npz"))
	if err != nil || len(paths) < 2 {
		t.Fatalf("%d files, %v", len(paths), err)
	}
	for _, path := range paths {
		if got, err := ReadPlacements(path); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s differs: %v", path, err)
		}
	}
}

func FuzzArchive(f *testing.F) {
	f.Add(encode(f, "", tiny()))
	f.Fuzz(func(t *testing.T, content []byte) { checkDecoded(t, content) })
}

// FuzzArrays gets past the zip file's checksums, by choosing the shapes and values of a sound archive.
func FuzzArrays(f *testing.F) {
	f.Add(uint8(1), uint8(2), uint8(4), uint8(3), []byte{1, 0, 0, 0, 0})
	f.Add(uint8(2), uint8(1), uint8(1), uint8(4), []byte{3})
	f.Fuzz(func(t *testing.T, count, jobs, tasks, columns uint8, values []byte) {
		s, j, n, c := int(count%3), int(jobs%4), int(tasks%10), int(columns%6)
		arrays := []array{{key: "times", shape: []int{s, j, j}}, {key: "adj", shape: []int{s, n, n}}, {key: "feat", shape: []int{s, 2, c}}}
		values, next := append(values, 1), 0
		for i, a := range arrays {
			for range s * a.shape[1] * a.shape[2] {
				arrays[i].values, next = append(arrays[i].values, float64(int8(values[next%len(values)]))), next+1
			}
		}
		checkDecoded(t, encode(t, "", arrays))
	})
}

func checkDecoded(t *testing.T, content []byte) {
	all, err := decode(content)
	if (err == nil) == (len(all) == 0) {
		t.Fatalf("got %d instances and the error %v", len(all), err)
	}
	for _, p := range all {
		if err := p.Validate(); err != nil {
			t.Fatalf("an invalid instance was accepted: %v", err)
		}
	}
}
