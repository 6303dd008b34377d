package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/reference"
	"github.com/ppotrain/ppotrain/validate"
)

func TestLaTeXCompilesWhateverTheNames(t *testing.T) {
	program := reference.Program(t, "PPOTRAIN_LATEX", "latex or pdflatex")
	r := compareReport{Data: "my_runs/100%", Instances: 2, Objectives: envs.TimeAndCost()}
	r.Metric = validate.ByHypervolume
	for _, name := range []string{"lr_3e-4", "50%", "a&b", `\input{x}`, "[a]", "*#1 $2 ~^<|>", "größe"} {
		r.Rows = append(r.Rows, validate.Row{Name: name})
		r.Pairs = append(r.Pairs, validate.Pair{A: name, B: name, Difference: -1, Interval: [2]float64{-2, -1}, P: 3.6e-15})
	}
	var tables strings.Builder
	must(t, r.print(&tables, "latex"))
	if want := `50\% & 50\% & 0 & 0 & 0 & $-$1.0000 & {[}$-$2.0000, $-$1.0000{]} & $3.6\times10^{-15}$ \\`; !strings.Contains(tables.String(), want) {
		t.Errorf("no line is %s in\n%s", want, &tables)
	}
	cmd := exec.CommandContext(t.Context(), program, "-interaction=nonstopmode", "-halt-on-error", "paper.tex")
	cmd.Dir = t.TempDir()
	paper := "\\documentclass{article}\n\\begin{document}\n" + tables.String() + "\\end{document}\n"
	must(t, os.WriteFile(filepath.Join(cmd.Dir, "paper.tex"), []byte(paper), 0o600))
	if log, _ := expect(t, 0, cmd); !strings.Contains(log, "Output written") {
		t.Error(log)
	}
}
