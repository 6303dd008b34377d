package importer

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/reference"
)

// shopLine returns all of a shop on one line.
func shopLine(s *gen.Shop) string {
	var parts []string
	for j := range s.Jobs {
		job := &s.Jobs[j]
		parts = append(parts, fmt.Sprintf("%s<%v %v %v %s>", job.Name, job.Release, job.DueTime(), job.Weight, job.Family))
		for o, operation := range job.Operations {
			parts = append(parts, fmt.Sprintf("%s%v", job.OperationID(o), operation.Modes))
		}
	}
	parts = append(parts, fmt.Sprint(s.Machines, s.Setups))
	if !s.Origin.IsZero() {
		parts = append(parts, s.Origin.Format("from 2006-01-02 15:04Z07"))
	}
	return strings.TrimSpace(strings.Join(append(parts, s.TimeUnit, s.EnergyUnit), " "))
}

// readTables reads a folder that has the given names and contents, and returns the shop and its warnings, or the error.
func readTables(t *testing.T, options ShopOptions, files ...string) string {
	t.Helper()
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		if err := os.WriteFile(filepath.Join(dir, files[i]), []byte(files[i+1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	input, err := ReadShop(filepath.Join(dir, files[0]), options)
	result := fmt.Sprint("error: ", err)
	if err == nil {
		result = strings.Join(append([]string{shopLine(input.Shop)}, input.Warnings...), " ! ")
	}
	return strings.NewReplacer(filepath.Join(dir, files[0])+": ", "", dir+string(filepath.Separator), "").Replace(result)
}

func checkShops(t *testing.T, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		got := readTables(t, ShopOptions{}, "shop", c[0])
		if prefix, open := strings.CutSuffix(c[1], "..."); got != c[1] && (!open || !strings.HasPrefix(got, prefix)) {
			t.Errorf("%.400q\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}

const (
	fullShop = "A<2 40 2 red> A.0[{0 5 2} {1 3 4}] A.1[{1 4 0}] B<0 +Inf 1 blue> B.0[{0 6 1}] " +
		"[{saw 4 0.2 1 blue} {drill 3 0 0 }] [{blue red  3} {red blue saw 7}]"
	fullShopJSON = `{"operations": [
		{"job": "A", "operation": 0, "machine": "saw", "duration": 5, "cost": 2},
		{"job": "A", "operation": 0, "machine": "drill", "duration": 3, "cost": 4},
		{"job": "A", "operation": 1, "machine": "drill", "duration": 4, "cost": 0},
		{"job": "B", "operation": 0, "machine": "saw", "duration": 6, "cost": 1}],
	"jobs": [{"job": "A", "release": 2, "due": 40, "weight": 2, "family": "red"},
		{"job": "B", "due": null, "family": "blue"}],
	"machines": [{"machine": "saw", "power": 4, "idle_power": 0.2, "available": 1, "family": "blue"},
		{"machine": "drill", "power": 3}],
	"setups": [{"from": "blue", "to": "red", "duration": 3},
		{"from": "red", "to": "blue", "machine": "saw", "duration": 7}]}`
)

func TestAShopsTablesInEveryLayout(t *testing.T) {
	checkShops(t, [][2]string{
		{fullShopJSON, fullShop},
		{`Machines: {SAW: {power: 4, Idle power: 0.2, available: 1, family: Blue}, drill: {power: 3}}
Set-ups: [{from: BLUE, to: red, duration: 3}, {from: red, to: blue, machine: Saw, duration: 7}]
Jobs:
  - {name: A, release: 2, due date: 40, weight: 2, family: red, operations: [
      [{machine: saw, duration: 5, cost: 2}, {machine: drill, duration: 3, cost: 4}],
      {machine: drill, duration: 4, cost: 0}]}
  - {name: B, family: blue, operations: [{machine: saw, duration: 6, cost: 1}]}
`, fullShop},
		{importFixture(t, "nested-shop.json"),
			"0<0 +Inf 1 > 0.0[{0 3 0} {1 5 0}] 0.1[{1 2 0}] 1<0 +Inf 1 > 1.0[{1 3 0}] [{0 0 0 0 } {1 0 0 0 }] []"},
		{"jobs: {a: [{machine: m, duration: 1}], b: [{machine: m, duration: 2}]}\nmachines: [m]\nsetups: {a: {b: 3}}",
			"a<0 +Inf 1 > a.0[{0 1 0}] b<0 +Inf 1 > b.0[{0 2 0}] [{m 0 0 0 }] [{a b  3}]"},
		{`{"jobs": [[[0, 3], [1, 2]]], "machine": 1, "duration": 1}`, `error: line 1: unknown field "machine"...`},
		{"1 2\n0 5 1 4\n", "0<0 +Inf 1 > 0.0[{0 5 0}] 0.1[{1 4 0}] [{0 0 0 0 } {1 0 0 0 }] []"},
	})
	const operations = "Week 3\nJob;Operation;Machine;Duration;Cost;Release;Due;Weight;Family\n" +
		"A;0;saw;5;2;2;40;2;red\nA;0;drill;3;€4;;;;\nA;1;drill;4;0;2,0;40;2;red\nB;0;saw;6;1;;;;blue\n"
	const machines = "machine,power,idle_power,available,family\nsaw,4,0.2,1,blue\ndrill,3,,,\n"
	got := readTables(t, ShopOptions{}, "operations.csv", operations, "Machines.csv", machines,
		"set-ups.csv", "from,to,machine,duration\nblue,red,,3\nred,blue,saw,7\n")
	if got != fullShop {
		t.Errorf("CSV files gave %s", got)
	}
	got = readTables(t, ShopOptions{}, "operations.csv", operations, "machines.csv", machines,
		"setups.csv", "Changeovers, week 3, draft\nfrom / to,blue,red\nblue,-,3\nred,7,\n")
	if got != strings.Replace(fullShop, "blue saw 7", "blue  7", 1) {
		t.Errorf("a matrix of set-ups gave %s", got)
	}
}

func TestDatesAndUnitsInAShop(t *testing.T) {
	const want = "A<0 118800 1 > A.0[{0 5400 0}] B<7200 +Inf 1 > B.0[{0 600 0}] [{saw 0 0 0 }] [] from 2027-03-12 08:00Z s"
	rows := func(duration, a, b string) string {
		return "job;machine;" + duration + ";release;due\nA;saw;" + a + "\nB;saw;" + b + ";\n"
	}
	checkShops(t, [][2]string{
		{rows("duration", "1h30m;2027-03-12 08:00;2027-03-13 17:00", "10 min;2027-03-12T10:00:00"), want},
		{rows("Duration (min)", "90;12/03/2027 08:00;13/03/2027 17:00", "10;12/03/2027 10:00"), want},
		{rows("minutes", "90;3/12/27 8:00 AM;3/13/27 5:00 PM", "10;Mar 12, 2027 10am"), want},
		{rows("duration_h", "1,5;12.03.2027 08:00;2027-03-13", "10 min;12.3.2027 10:00"),
			strings.Replace(want, "118800", "144000", 1)},
		{rows("minutes", "90;2027-03-12 08:00+01:00;2027-03-13 16:00Z", "10;2027-03-12 10:00+01:00"),
			strings.Replace(want, "00Z", "00+01", 1)},
		{rows("minutes", "90;12/03/2027;12/04/2027", "10;12/03/2027"), `error: line 2: release: "12/03/2027" is ambiguous...`},
		{rows("minutes", "90;13/03/2027;03/14/2027", "10;0"), `error: line 2: due: "03/14/2027" has its day and month in another...`},
		{rows("duration", "90;2027-03-12;2027-03-13", "10;2027-03-12"), `error: line 2: duration: "90" is ambiguous, since it has no unit...`},
		{rows("minutes", "90;0;45000", "10;0"), `error: line 2: due: "45000" is ambiguous, since it has no unit...`},
		{rows("minutes", "90;2027-03-12;2027-03-13", "10;"), `error: line 2: release: "2027-03-12" is a date, but nothing says when...`},
		{rows("minutes", "90;2027-03-12 08:00Z;2027-03-13", "10;0"), `error: line 2: due: "2027-03-13" and "2027-03-12 08:00Z" at line 2 are ambiguous...`},
		{rows("duration", "90;46461,25;46462,5", "10;46461,25"), `error: line 2: release: "46461,25" is ambiguous, since it may be a spreadsheet's...`},
		{rows("duration", "90;0;43200", "10;46800"), "A<0 43200 1 > A.0[{0 90 0}] B<46800 +Inf 1 >..."},
		{`{"machines": 1.0, "jobs": [[{"machine": 0, "duration": 3}]]}`, "0<0 +Inf 1 > 0.0[{0 3 0}]..."},
		{rows("duration", "90;0;soon", "10;0"), `error: line 2: due: "soon" is not a date...`},
		{"start: 2027-03-12 08:00\ntime_unit: min\nmachines: [{machine: m, power: 7.2 kW, idle_power_w: 3600}]\n" +
			"operations: [{job: A, machine: m, duration: 2, release: 2027-03-01, due: 2027-03-12 07:00}]",
			"A<0 -3600 1 > A.0[{0 120 0}] [{m 0.002 0.001 0 }] [] from 2027-03-12 08:00Z s kWh"},
		{"machines: [{machine: m, power: 7 kW}]\noperations: [{job: A, machine: m, duration: 2}]",
			"error: line 1: power has a unit, but the times have none..."},
	})
	got := readTables(t, ShopOptions{Start: "2027-03-12 08:00", TimeUnit: "min"}, "shop",
		rows("duration", "90;;2027-03-13 17:00", "10;120"))
	if got != want {
		t.Errorf("options gave %s", got)
	}
}

func TestFaultsInAShopsTables(t *testing.T) {
	with := func(old, changed string) string { return strings.Replace(fullShopJSON, old, changed, 1) }
	checkShops(t, [][2]string{
		{with(`"B", "due"`, `"C", "due"`), `error: line 7: unknown job "C", which has no operation; the jobs are "A", "B"`},
		{with(`"B", "due"`, `"A", "due"`), `error: line 7: job "A" is listed twice; see also line 6`},
		{with(`"drill", "power"`, `"dril", "power"`), `error: line 9: unknown machine "dril", which no operation names...`},
		{with(`"drill", "power"`, `"saw", "power"`), `error: line 9: machine "saw" is listed twice; see also line 8`},
		{with(`"drill", "duration": 4`, `"dril", "duration": 4`), `error: line 4: unknown machine "dril": the table...`},
		{with(`"saw", "duration": 7`, `"sow", "duration": 7`), `error: line 11: the set-up from "red" to "blue": it names the unknown machine "sow"`},
		{with(`"to": "red"`, `"to": "pink"`), `error: line 10: a set-up names the unknown family "pink"; the jobs and machines have "blue", "red"`},
		{with(`null, "family": "blue"`, `null, "family": "bleu"`), `error: line 7: job "B": unknown family "bleu"...`},
		{with(`1, "family": "blue"`, `1, "family": "teal"`), `error: line 8: machine "saw": unknown family "teal"...`},
		{with(`"red", "to": "blue", "machine": "saw"`, `"blue", "to": "red"`), `error: line 11: the set-up from "blue" to "red": it is listed twice`},
		{with(`"cost": 4`, `"cost": 4, "due": 41`), `error: line 6: job "A" has the due "40" here, but "41" at line 3; a job has one`},
		{with(`"drill", "duration": 3`, `"saw", "duration": 5`), `error: line 3: operation "A.0" has two costs on machine saw`},
		{with(`"release": 2`, `"release": -2`), "error: line 6: release is -2..."},
		{with(`"weight": 2`, `"weight": -2`), "error: line 6: weight is -2..."},
		{with(`"power": 4`, `"power": -4`), "error: line 8: power is -4..."},
		{with(`"duration": 7`, `"duration": -7`), "error: line 11: duration is -7..."},
		{with(`"cost": 2`, `"cost": -2`), "error: line 2: cost is -2..."},
		{with(`"weight"`, `"wieght"`), `error: line 6: unknown field "wieght"...`},
		{with(`"setups"`, `"setpus"`), `error: line 10: unknown field "setpus"...`},
		{with(`, "cost": 0`, ``), fullShop + " ! line 4: the row has no cost, though others do..."},
		{with(`, "power": 3`, ``), strings.Replace(fullShop, "drill 3", "drill 0", 1) + " ! line 9: the machine has no power..."},
		{"job,machine,duration\na,saw,1\nb,saw.,2\n", `error: line 3: the machines "saw." and "saw" differ only...`},
		{"job,machine,duration\na,saw,1\nb,ｓａｗ,2\n", `error: line 3: the machines "ｓａｗ" and "saw" differ only...`},
		{`{operations: [{job: gear, machine: m, duration: 1h}], jobs: [{job: gaer, release: 2027-03-15 06:00}]}`, `error: line 1: unknown job "gaer"...`},
		{`{operations: [{job: a, machine: m, duration: 1, family: RED}, {job: b, machine: m, duration: 1, family: red}],
			setups: [{from: red, to: red, duration: 2}]}`, "a<0 +Inf 1 red> a.0[{0 1 0}] b<0 +Inf 1 red>..."},
		{"job,machine,duration\ngear,m,1\nGear,m,2\n", `error: line 3: the jobs "Gear" and "gear" differ only in letter case...`},
		{"job,machine,duration\n\u00e9,m,1\ne\u0301,m,2\n", "\u00e9<0 +Inf 1 > \u00e9.0[{0 1 0}] \u00e9.1[{0 2 0}] [{m 0 0 0 }] []"},
		{"job,operation,machine,duration\n1,1,1,5\n1,2,1,-3\n", "error: line 3: duration is -3..."},
	})
	_, err := Load(inputFile(t, "shop.json", fullShopJSON), Options{})
	if err == nil || !strings.Contains(err.Error(), "which a workflow cannot hold") {
		t.Errorf("as a workflow, a shop with due dates gave %v", err)
	}
}

func TestReferenceShops(t *testing.T) {
	for _, name := range []string{"jobshop/mk01.fjs", "jobshop/mk10.txt", "jobshop/ta01.txt"} {
		input, err := ReadShop(reference.Data(t, name), ShopOptions{})
		if err != nil || importTotals(input.Shop.Workflow()) != referenceImports[name] ||
			!reflect.DeepEqual(input.Shop.Workflow(), input.Workflow) {
			t.Errorf("%s: the shop differs from the workflow, or %v", name, err)
		}
	}
	names := []string{"shops/cost/0928.csv"}
	for i := range 12 {
		names = append(names, fmt.Sprintf("shops/due/due%02d.json", i+1))
	}
	for _, name := range names {
		if input, err := ReadShop(reference.Data(t, name), ShopOptions{}); err != nil || input.Warnings != nil || input.Shop.IsClassic() {
			t.Errorf("%s: got %v, %v", name, input, err)
		}
	}
}

func TestAnExportInAShopsFolderDoesNotHideTheShop(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"operations.csv", "plan.jobs.csv"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("job,machine,duration\na,m,1\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	input, err := ReadShop(dir, ShopOptions{})
	if err != nil || input.Shop.Operations() != 1 {
		t.Errorf("read %+v, %v", input, err)
	}
}

func TestAStreamMayPassAWorkflowsLimits(t *testing.T) {
	const jobs = gen.MaxTasks + 1
	padding := strings.Repeat(" ", 33<<20/jobs) // past the limit of a task list
	var asJSON, asCSV strings.Builder
	asJSON.WriteString(`{"operations": [`)
	asCSV.WriteString("job,machine,duration,release\n")
	for job := range jobs {
		if job > 0 {
			asJSON.WriteString(",")
		}
		fmt.Fprintf(&asJSON, `%s{"job": %d, "machine": 0, "duration": 2}`, padding, job)
		fmt.Fprintf(&asCSV, "%d,0,2,%s%d\n", job, padding, job)
	}
	asJSON.WriteString("]}")
	for _, text := range []string{asJSON.String(), asCSV.String()} {
		path := filepath.Join(t.TempDir(), "stream")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		input, err := ReadShop(path, ShopOptions{})
		if err != nil {
			t.Fatal(err)
		}
		if input.Shop.Operations() != jobs || input.Workflow != nil {
			t.Errorf("%.20q: got %d operations, and a workflow: %t", text, input.Shop.Operations(), input.Workflow != nil)
		}
	}
}

func TestAShopPastItsLimitIsRefused(t *testing.T) {
	text := `{"operations": [{"job": 0, "machine": 0, "duration": 2}` + strings.Repeat(",0", shopLimits.Values+1) + "]}"
	_, _, err := ParseShop([]byte(text), ShopOptions{})
	if err == nil || !strings.Contains(err.Error(), "passes the limit of 30000000 values") {
		t.Errorf("got %v", err)
	}
}
