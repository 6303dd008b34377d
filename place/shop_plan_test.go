package place_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/gen/importer"
	"github.com/ppotrain/ppotrain/place"
)

// twoJobs runs b and then, after a set-up, a on the saw. A unit is the seconds in one of its numbers.
func twoJobs(t *testing.T, head string, unit float64) place.ShopPlan {
	t.Helper()
	shop, _, err := importer.ParseShop([]byte(head+`
operations:
  - {job: =a, operation: cut, machine: saw, duration: 30, cost: 5, due: 80}
  - {job: =a, operation: coat, machine: paint, duration: 25, cost: 1}
  - {job: b, operation: cut, machine: saw, duration: 20, cost: 2, release: 5}
  - {job: b, operation: coat, machine: paint, duration: 5, cost: 1}
setups: [{from: b, to: =a, machine: saw, duration: 10}]`), importer.ShopOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return place.ShopPlan{Shop: shop, Tasks: []envs.Assignment{
		{Device: "saw", Setup: 10 * unit, Start: 35 * unit, Finish: 65 * unit}, {Device: "paint", Start: 65 * unit, Finish: 90 * unit},
		{Device: "saw", Start: 5 * unit, Finish: 25 * unit}, {Device: "paint", Start: 25 * unit, Finish: 30 * unit},
	}}
}

func TestAShopsTablesAreInItsOwnTerms(t *testing.T) {
	for _, c := range []struct {
		head             string
		unit             float64
		jobs, operations string
	}{
		{"", 1, "job,start,finish,due,lateness,late,release,weight,family\n'=a,35,90,80,10,true,0,1,\nb,5,30,,,false,5,1,\n",
			"machine,job,operation,setup,start,finish,cost\nsaw,b,cut,0,5,25,2\nsaw,'=a,cut,10,35,65,5\npaint,b,coat,0,25,30,1\n"},
		{"time_unit: h", 3600, "job,start_min,finish_min,due_min,lateness_min,late,release_min,weight,family\n'=a,2100,5400,4800,600,true,",
			"machine,job,operation,setup_min,start_min,finish_min,cost\nsaw,b,cut,0,300,1500,2\n"},
		{"time_unit: min\nstart: 2027-03-15 23:00", 60,
			"job,start,finish,due,lateness_min,late,release,weight,family\n'=a,2027-03-15 23:35,2027-03-16 00:30,2027-03-16 00:20,10,true,",
			"machine,job,operation,setup_min,start,finish,cost\nsaw,b,cut,0,2027-03-15 23:05,2027-03-15 23:25,2\n"},
		{"time_unit: s\nstart: 2027-03-15T23:00Z", 1,
			"job,start,finish,due,lateness_min,late,release,weight,family\n'=a,2027-03-15 23:00:35Z,",
			"machine,job,operation,setup_min,start,finish,cost\nsaw,b,cut,0,2027-03-15 23:00:05Z,"},
	} {
		plan := twoJobs(t, c.head, c.unit)
		jobs, operations := string(plan.JobsCSV()), string(plan.OperationsCSV())
		if !strings.HasPrefix(jobs, c.jobs) || !strings.HasPrefix(operations, c.operations) {
			t.Errorf("with %q the tables are\n%s\n%s", c.head, jobs, operations)
		}
	}
}

func TestAShopsCriticalPathCrossesASetup(t *testing.T) {
	if got := twoJobs(t, "", 1).Critical(); !slices.Equal(got, []bool{true, true, true, false}) {
		t.Errorf("the critical tasks are %v", got)
	}
}
