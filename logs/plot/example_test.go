package plot_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/logs/plot"
)

// Draw a run that has logged two updates and no validation. A stored run would come from [logs.Read].
func Example() {
	run := &logs.Run{Folder: "demo", Weights: []logs.History{{
		Code: "55", Scope: envs.At(envs.TimeWeight(0.5)), Updates: []logs.Update{{Update: 1, Return: -40}, {Update: 2, Return: -35}},
	}}}
	dir, err := os.MkdirTemp("", "report")
	if err != nil {
		log.Fatal(err)
	}
	count, err := plot.Write(context.Background(), dir, run)
	pictures, listErr := fs.Glob(os.DirFS(dir), plot.FiguresFolder+"/*.svg")
	if err := errors.Join(err, listErr, os.RemoveAll(dir)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(count, pictures)
	// Output: 3 [plots/diagnostics.svg plots/losses.svg plots/return.svg]
}
