package plot

import (
	"bytes"
	"encoding/xml"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/logs"
)

// fakeRun has a weight for each point, with one update.
func fakeRun(name string, points ...envs.Objectives) *logs.Run {
	r := &logs.Run{Folder: logs.Folder(name), Graph: []logs.Edge{{From: 0, To: 1}}}
	for i, p := range points {
		weight, score := envs.TimeWeight(float64(10-i)/10), logs.Score{Objectives: p}
		r.Weights = append(r.Weights, logs.History{
			Code: weight.Code(), Scope: envs.At(weight), Updates: []logs.Update{{Update: 1}}, Validations: []logs.Validation{{Score: score}},
			Baselines: []logs.Baseline{{Method: "single", Score: score}}, Placements: []logs.Placement{{Task: 0}, {Task: 1, Device: 3}, {Task: 2}},
		})
		r.Front = append(r.Front, logs.Point{Code: weight.Code(), Validation: logs.Validation{Score: score}, Baselines: r.Weights[i].Baselines})
	}
	return r
}

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestEveryFigureInEveryFormatWithHostileNames(t *testing.T) {
	dir, same := t.TempDir(), envs.Objectives{Time: 5, Cost: 5}
	count, err := Write(t.Context(), dir,
		fakeRun("=<img src=x>&\x01é漢", envs.Objectives{Time: 1, Cost: 9}, envs.Objectives{Time: 2, Cost: 9}), fakeRun("same", same, same), fakeRun("empty"))
	pictures, _ := filepath.Glob(filepath.Join(dir, FiguresFolder, "*.png"))
	if err != nil || count != 8 || len(pictures) != count {
		t.Fatalf("%d figures, %d pictures, %v", count, len(pictures), err)
	}
	for _, path := range pictures {
		stem := strings.TrimSuffix(path, "png")
		if config, err := png.DecodeConfig(bytes.NewReader(read(t, path))); err != nil || config.Width < 1000 {
			t.Errorf("%s: width %d, %v", path, config.Width, err)
		}
		svg := read(t, stem+"svg")
		if err := xml.Unmarshal(svg, new(struct{})); err != nil || bytes.Contains(svg, []byte("NaN")) || !bytes.HasPrefix(read(t, stem+"pdf"), []byte("%PDF")) {
			t.Errorf("%ssvg or pdf is malformed: %v", stem, err)
		}
	}
	front := string(read(t, dir, FiguresFolder, "front.csv"))
	for _, want := range []string{"\n'=<img src=x>&?é漢,ppo,100,1,9,0,0\n", "漢,ppo,91,2,9,0,1\n", "\nsame,ppo,91,5,5,0,0\n", "\nsame,single,91,5,5,0,0\n"} {
		if !strings.Contains(front, want) {
			t.Errorf("front.csv lacks %q:\n%s", want, front)
		}
	}
	report := string(read(t, dir, ReportFile))
	if strings.Contains(report, "<img src=x") || !strings.Contains(report, "&lt;img src=x&gt;") || strings.Count(report, `<img src="data:image/svg`) != count {
		t.Error("the report should hold the name as text, and every figure")
	}
}

func TestRunWithNothingLoggedGetsAReportAndNoFigures(t *testing.T) {
	dir := t.TempDir()
	if count, err := Write(t.Context(), dir, fakeRun("new")); err != nil || count != 0 || !bytes.Contains(read(t, dir, ReportFile), []byte("No weight has been validated")) {
		t.Errorf("%d figures, %v", count, err)
	}
}

func TestRunWithNoBaselineShowsNone(t *testing.T) {
	plain := fakeRun("plain", envs.Objectives{Time: 1, Cost: 9})
	plain.Front[0].Baselines, plain.Weights[0].Baselines = nil, nil
	for r, want := range map[*logs.Run]bool{plain: false, fakeRun("ruled", envs.Objectives{Time: 1, Cost: 9}): true} {
		dir := t.TempDir()
		if _, err := Write(t.Context(), dir, r); err != nil {
			t.Fatal(err)
		}
		for name, words := range map[string]string{"front.svg": "with every baseline", "validation.svg": "if in range"} {
			if bytes.Contains(read(t, dir, FiguresFolder, name), []byte(words)) != want {
				t.Errorf("%s: whether %s says %q should be %t", r.Folder, name, words, want)
			}
		}
	}
}

func TestVariantsShareOneInstanceAndAreNotNamedByPaths(t *testing.T) {
	var runs []*logs.Run
	for i, folder := range []string{"study/plain/run", "study/wide/run"} {
		r := fakeRun(folder, envs.Objectives{Time: 1, Cost: 9})
		r.Comparison.Example = []logs.Reached{
			{Method: "ppo", Instance: 3, Objectives: envs.Objectives{Time: float64(i), Cost: 1}},
			{Method: "heft", Instance: 3, Objectives: envs.Objectives{Time: 2, Cost: 2}},
		}
		runs = append(runs, r)
	}
	variants := variantsOf(named(runs))
	if variants[0].name != "plain run" || variants[1].name != "wide run" {
		t.Errorf("the runs are called %q and %q", variants[0].name, variants[1].name)
	}
	panels := frontsFigure(variants).Panels
	if len(panels) != 1 || len(panels[0].Series) != 3 {
		t.Fatalf("want one panel with the rule and both variants, got %+v", panels)
	}
	for i, s := range panels[0].Series[1:] {
		if s.Style.Line.Color != variants[i].colour || !s.Style.Steps {
			t.Errorf("variant %d is drawn as %+v", i, s.Style)
		}
	}
}

func TestALevelCurveGetsNoPanelAndTheFrontPolicysRises(t *testing.T) {
	r := fakeRun("run", envs.Objectives{Time: 1, Cost: 9})
	r.Weights[0].Validations = []logs.Validation{{}, {Update: 10}}
	r.FrontPolicy = &logs.History{Code: "front", Scope: envs.Front, Validations: []logs.Validation{
		{Score: logs.Score{Objective: -0.5}}, {Update: 40, Score: logs.Score{Objective: -1.25}, BestUpdate: 40},
	}}
	f := validationFigure(variantsOf(named([]*logs.Run{r})))
	if len(f.Panels) != 1 || f.Panels[0].Series[0].Points[1].Y != 1.25 || !strings.HasSuffix(f.caption, "never changed: 100.") {
		t.Errorf("there are %d panels under %q", len(f.Panels), f.caption)
	}
}
