package pareto_test

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os/exec"
	"reflect"
	"slices"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/pareto"
	"github.com/ppotrain/ppotrain/internal/reference"
)

const pymooScript = `
import json, sys
import numpy as np
from pymoo.indicators.hv import HV
from pymoo.util.nds.non_dominated_sorting import NonDominatedSorting
answers = []
for case in json.load(sys.stdin):
    points = np.array(case["Points"], float)
    layers = [sorted(map(int, layer)) for layer in NonDominatedSorting().do(points)]
    answers.append({"Volume": float(HV(ref_point=np.array(case["Corner"], float))(points)), "Layers": layers})
print(json.dumps(answers))
`

type volumeCase struct {
	Points [][]float64
	Corner []float64
}

// drawCase draws points near a sphere, so that many are not dominated. Some lie beyond the corner, and on a grid many tie.
func drawCase(objectives, count int, grid bool, rng *rand.Rand) (c volumeCase) {
	for i := range objectives {
		c.Corner = append(c.Corner, 0.95*math.Pow10(i))
	}
	for range count {
		unit := envs.SpreadWeights([]float64{rng.Float64(), rng.Float64(), rng.Float64()}[:objectives-1]...).Weights
		var point []float64
		for i := range objectives {
			value := math.Sqrt(unit.At(i)) * (1 + 0.1*rng.Float64())
			if grid {
				value = math.Round(6*value) / 6
			}
			point = append(point, value*math.Pow10(i))
		}
		c.Points = append(c.Points, point)
	}
	return c
}

func TestHypervolumeAndLayersAgreeWithPymoo(t *testing.T) {
	python, rng := reference.Program(t, "PPOTRAIN_PYMOO", "a Python that has pymoo"), rand.New(rand.NewPCG(1, 1))
	var cases []volumeCase
	for i := range 60 {
		cases = append(cases, drawCase(2+i%3, 1+rng.IntN(300), i%2 == 0, rng))
	}
	input, err := json.Marshal(cases)
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), python, "-c", pymooScript)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), t.Output()
	output, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	var answers []struct {
		Volume float64
		Layers [][]int
	}
	if err := json.Unmarshal(output, &answers); err != nil {
		t.Fatal(err)
	}
	for i, c := range cases {
		var points []envs.Objectives
		for _, values := range c.Points {
			points = append(points, envs.ObjectivesOf(values...))
		}
		got, want := pareto.Hypervolume(points, envs.ObjectivesOf(c.Corner...)), answers[i].Volume
		if math.Abs(got-want) > 1e-12*want {
			t.Errorf("%d points in %d objectives: the hypervolume is %v, and pymoo's %v", len(points), len(c.Corner), got, want)
		}
		layers := pareto.SortFronts(points)
		for _, layer := range layers {
			slices.Sort(layer)
		}
		if !reflect.DeepEqual(layers, answers[i].Layers) {
			t.Errorf("case %d: the layers are %v, and pymoo's %v", i, layers, answers[i].Layers)
		}
	}
}
