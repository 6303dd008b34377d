package logs_test

import (
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/logs"
)

// Log two validations of one weight, and read back the run's front.
func Example() {
	dir, err := os.MkdirTemp("", "run")
	if err != nil {
		log.Fatal(err)
	}
	folder := logs.Folder(dir)
	if err := folder.WriteSettings(logs.Settings{Env: "placement", Flags: map[string]string{}}); err != nil {
		log.Fatal(err)
	}
	w, err := logs.OpenWriter(folder, "55", logs.Beginning(), func(warning string) { log.Print(warning) })
	if err != nil {
		log.Fatal(err)
	}
	good := logs.Score{Objectives: envs.Objectives{Time: 40, Cost: 20}, Objective: 30}
	worse := logs.Score{Objectives: envs.Objectives{Time: 50, Cost: 20}, Objective: 35}
	err = errors.Join(
		w.Validation(logs.Validation{Update: 10, Score: good, BestUpdate: 10}),
		w.Validation(logs.Validation{Update: 20, Score: worse, BestUpdate: 10}),
		w.Close())
	if err != nil {
		log.Fatal(err)
	}

	run, err := logs.Read(folder)
	if err := errors.Join(err, os.RemoveAll(dir)); err != nil {
		log.Fatal(err)
	}
	for _, p := range run.Front {
		fmt.Printf("weight %s, update %d: time %g, cost %g\n", p.Code, p.Update, p.Time, p.Cost)
	}
	// Output: weight 55, update 10: time 40, cost 20
}
