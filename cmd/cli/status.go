package cli

import (
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/logs"
)

func statusCommand() *cli.Command {
	return command(anyNumber, &cli.Command{
		Name:        "status",
		Usage:       "show each weight's progress and best score",
		Description: "It works on a run that is training, interrupted or finished.\n\nExample:\n  ppotrain status --dir runs/default_20_10",
		Flags:       []cli.Flag{dirsFlag(), jsonFlag()},
		Action:      status,
	})
}

type runStatus struct {
	Version int            `json:"format_version"`
	Dir     string         `json:"dir"`
	Env     string         `json:"env"`
	Seconds float64        `json:"seconds"`
	Weights []weightStatus `json:"weights"`
	Front   *weightStatus  `json:"front,omitempty"` // the front policy, once it has begun
	// Objectives names the totals time, cost, third and fourth.
	Objectives envs.ObjectiveList `json:"objectives"`
}

type weightStatus struct {
	Code    string           `json:"code"`
	State   string           `json:"state"`
	Update  int              `json:"update"`
	Updates int              `json:"updates"`
	Best    *logs.Validation `json:"best,omitempty"`
}

func status(c *cli.Context) error {
	_, runs, err := chosenRuns(c)
	if err != nil {
		return err
	}
	var all []runStatus
	for _, run := range runs {
		all = append(all, statusOf(run))
	}
	if c.Bool("json") {
		return printJSON(all)
	}
	for i, s := range all {
		fmt.Printf("%s: %s, trained for %s\n", s.Dir, s.Env, duration(s.Seconds))
		rows := [][]string{append([]string{"weight", "state", "updates", "best update"}, scoreTitles(s.Objectives, "")...)}
		if s.Front != nil {
			s.Weights = append(s.Weights, *s.Front)
		}
		for _, w := range s.Weights {
			row := []string{s.Objectives.Label(w.Code), w.State, "-", "-"}
			best := logs.Score{}
			if w.Best != nil {
				row[2] = fmt.Sprintf("%d/%d", w.Update, w.Updates)
				row[3] = strconv.Itoa(w.Best.Update)
				best = w.Best.Score
			}
			rows = append(rows, append(row, scoreCells(s.Objectives, best, w.Best != nil)...))
		}
		if err := printTable(os.Stdout, rows); err != nil {
			return err
		}
		if s.Front != nil {
			fmt.Println("the front policy's objective is minus its hypervolume over that of", logs.FrontYardstick(runs[i].FrontPolicy))
		}
	}
	return nil
}

func statusOf(run *logs.Run) runStatus {
	s := runStatus{Version: reportVersion, Dir: string(run.Folder), Env: run.Settings.Env, Seconds: run.Seconds()}
	s.Objectives = run.Objectives()
	for _, h := range run.Histories() {
		w := weightStatus{Code: h.Code, State: "unfinished", Update: h.Progress.Update}
		if len(h.Updates) > 0 {
			w.Update = max(w.Update, h.Updates[len(h.Updates)-1].Update)
		}
		w.Updates = max(w.Update, h.Progress.Updates)
		if h.Progress.Done && w.Update == h.Progress.Update {
			w.State = "done"
		}
		if best, found := h.Best(); found {
			w.Best = &best
		}
		if h.Scope == envs.Front {
			s.Front = &w
		} else {
			s.Weights = append(s.Weights, w)
		}
	}
	planned := envs.AtEach(envs.Goals(len(run.Objectives())))
	if run.Settings.Flags["conditioned"] == "true" {
		planned = []envs.Scope{envs.Conditioned}
	} else if len(s.Objectives) > 2 {
		planned = nil // it is no sweep
	}
	for _, weight := range planned {
		if !slices.ContainsFunc(run.Weights, func(h logs.History) bool { return h.Scope == weight }) {
			s.Weights = append(s.Weights, weightStatus{Code: weight.Code(), State: "not started"})
		}
	}
	return s
}
