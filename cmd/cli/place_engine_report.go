package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/pictures"
	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/fleet"
	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/gen/importer"
	"github.com/ppotrain/ppotrain/internal/chart"
	"github.com/ppotrain/ppotrain/internal/process"
	"github.com/ppotrain/ppotrain/place"
	"github.com/ppotrain/ppotrain/replay"
)

// fleetReport tells of one of an engine's plans.
type fleetReport struct {
	*placeOptions
	*fleet.Point
	result *place.Result
	names  map[string]string // the processes' short ones
}

func (o *placeOptions) newFleetReport(r *place.Result, point *fleet.Point) fleetReport {
	var processes []string
	for _, p := range point.Spec.Processes {
		processes = append(processes, p.Name)
	}
	return fleetReport{o, point, r, pictures.ShortNames(processes)}
}

// printForEngine puts the answer on one screen. The rest follows with --details.
func (o *placeOptions) printForEngine(w io.Writer, r *place.Result, choice choice) error {
	f := o.newFleetReport(r, choice.Point)
	fmt.Fprintf(w, "%s: %s of %s\n", o.file, count(len(f.Tasks), "task"), countProcesses(len(f.Spec.Processes)))
	blocks := []pictures.Block{
		{Text: f.summary(planTitle(choice)), Rows: f.rent()},
		{Text: joinLines(f.oneType(), f.saving(), f.scaling(), f.faster())},
	}
	if choice.missed == nil {
		blocks = append(blocks, pictures.Block{Text: f.next()})
	}
	blocks = append(blocks, f.requests(o.details))
	if o.details {
		needs := pictures.Block{Text: joinLines(f.needs()...)}
		blocks = slices.Concat(blocks, f.particulars(choice.answer), []pictures.Block{needs, {Rows: f.front()}})
	}
	return printBlocks(w, o.shortened(blocks, terminalRows))
}

// describeForEngine tells of any plan on the page.
func (o *placeOptions) describeForEngine(r *place.Result, choice choice, plan *place.Plan) []pictures.Block {
	f := o.newFleetReport(r, plan.Point)
	name := "This plan"
	var saving string
	if plan.Point == choice.Point {
		name = planTitle(choice)
		saving = f.saving()
	}
	a := &answer{Answer: plan.Answer(), plan: plan}
	blocks := []pictures.Block{{Text: f.summary(name), Rows: f.rent()}, {Text: joinLines(f.oneType(), saving, f.scaling())}}
	return o.shortened(append(slices.Concat(blocks, f.particulars(a)), f.requests(true)), pageRows)
}

func planTitle(c choice) string {
	switch {
	case c.missed != nil:
		return "The nearest plan"
	case c.limited:
		return "The chosen plan"
	}
	return "The plan"
}

func countProcesses(n int) string {
	if n == 1 {
		return "1 process"
	}
	return strconv.Itoa(n) + " processes"
}

func joinLines(lines ...string) string {
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

func (f fleetReport) cost(cost float64) string { return inCost(cost, f.result.Workflow.Rules()) }

func (f fleetReport) summary(name string) string {
	lines := []string{fmt.Sprintf("%s takes %s and costs %s.", name, inSeconds(f.Time), f.cost(f.Cost))}
	if s := f.Spread; !f.rules.Certain() {
		text := fmt.Sprintf("With runtimes off by up to %s, 95%% of %s end within %s and cost at most %s",
			percent(s.Noise), count(s.Replays, "replay"), wholeSeconds(s.Time.P95), f.cost(s.Cost.P95))
		if s.OnTime != nil {
			text += "; " + onTime(*s.OnTime) + " are on time"
		}
		lines = append(lines, text+".")
	}
	if f.rules.Spot {
		lines = append(lines,
			fmt.Sprintf("Each spot machine is taken away %s times an hour (--interruptions), so %s tasks of a run begin again, on average.",
				significant(f.rules.Interruptions), digits(f.Spread.Retries, 2)))
	}
	way := map[replay.Renting]string{
		replay.Throughout: "Rent these from the run's start to its end:",
		replay.Autoscale:  "Let an autoscaler rent these, and give back each that has been idle for " + duration(f.rules.Idle) + ":",
		replay.PerTask:    "Each task gets a machine of its own, of these:",
	}
	return joinLines(append(lines, way[f.Spec.Renting])...)
}

// rent has a row for each kind of machine, and their total.
func (f fleetReport) rent() [][]string {
	const hour = 3600
	given := func(v float64) string { return unlessZero(v, digits(v, 4)) }
	machines := "at most"
	if f.Spec.Renting == replay.Throughout {
		machines = "machines"
	}
	rows := [][]string{{"rent", machines, "cores", "GB for tasks", "per hour", "hours", "price", "Wh", "tasks"}}
	var total fleet.Lease
	for _, pool := range f.Spec.Pools {
		var sum fleet.Lease
		var seconds float64
		for _, l := range f.Leases {
			if l.Kind == pool.Kind {
				seconds += l.End - l.Start
				sum.Price += l.Price
				sum.Energy += l.Energy
				sum.Tasks += l.Tasks
			}
		}
		most := strconv.Itoa(pool.Cap)
		hours := given(seconds / hour)
		if f.Spec.Renting == replay.PerTask && f.rules.MaxCores == 0 && f.job.Workflow.Offers != nil {
			most = ""
		}
		if f.result.Workflow.Rules().Billing == workflow.Busy {
			hours = "" // only a part of them is paid for
		}
		rows = append(rows, []string{
			chart.Printable(pool.Kind), most, given(pool.Cores), given(pool.Memory), significant(pool.Price), hours,
			roundedUp(sum.Price), given(sum.Energy), strconv.Itoa(sum.Tasks),
		})
		total.Price += sum.Price
		total.Energy += sum.Energy
	}
	if len(f.Spec.Pools) > 1 {
		rows = append(rows, []string{"total", "", "", "", "", "", roundedUp(total.Price), given(total.Energy), strconv.Itoa(len(f.Tasks))})
	}
	return withoutEmptyColumns(rows)
}

func fleetText(plan *fleet.Spec) string {
	var pools []string
	for _, pool := range plan.Pools {
		pools = append(pools, fmt.Sprintf("%d × %s", pool.Cap, chart.Shortened(pool.Kind, 60)))
	}
	return strings.Join(pools, ", ")
}

func (f fleetReport) oneType() string {
	simple := f.result.Fleet.OneType
	switch simple {
	case nil:
		return "No one type of machine holds every task."
	case f.Point:
		return "That is the best fleet of one type."
	}
	text := fmt.Sprintf("The best fleet of one type is %s, rented throughout. It takes %s and costs %s",
		fleetText(simple.Spec), wholeSeconds(simple.Time), f.cost(simple.Cost))
	switch {
	case !simple.Meets():
		text += ", and misses the limits"
	case simple.Cost >= f.Cost || f.Point != f.result.Fleet.Chosen:
	case f.rules.Executor == fleet.GoogleBatch:
		text += "; that needs another --executor"
	case f.rules.Renting != "":
		text += "; --renting throughout plans for that"
	}
	return text + "."
}

func (f fleetReport) saving() string {
	cut := f.job.observed
	if cut == nil || f.Point != f.result.Fleet.Chosen {
		return ""
	}
	text := fmt.Sprintf("With requests cut to what tasks used (--requests observed), a plan takes %s and costs about %s",
		wholeSeconds(cut.Time), f.cost(cut.Cost))
	switch saved := 1 - cut.Cost/f.Cost; {
	case !cut.Meets():
		text += ", and misses the limits"
	case !f.Meets():
		text += ", and meets the limits"
	case saved >= 0.005:
		text += fmt.Sprintf(": %.0f%% less", 100*saved)
	}
	return text + "."
}

func (f fleetReport) scaling() string {
	if f.rules.Scale == 1 {
		return ""
	}
	samples := fleet.FindSamples(f.job.Workflow)
	text := fmt.Sprintf("--scale %d repeats the work of each process that has several tasks.", f.rules.Scale)
	if n := len(samples.Names); n > 0 {
		text = fmt.Sprintf("--scale %d makes %s of the run's %d (%s).", f.rules.Scale, count(n*f.rules.Scale, "sample"), n,
			f.someOf(samples.Names, 3))
	}
	if len(samples.Shared) == 0 {
		return text + " It took no process for shared."
	}
	return text + " It took these for shared, and runs them as recorded: " + f.someOf(samples.Shared, terminalRows) + "."
}

// someOf joins at most some names, those of processes in short.
func (f fleetReport) someOf(names []string, most int) string {
	var shown []string
	for _, name := range names[:min(len(names), most)] {
		shown = append(shown, chart.Shortened(cmp.Or(f.names[name], name), 60))
	}
	if len(names) > most {
		shown = append(shown, "...")
	}
	return strings.Join(shown, ", ")
}

// faster names two points of the front, if no limit has said how fast the run must be.
func (f fleetReport) faster() string {
	quicker := slices.DeleteFunc(slices.Clone(f.result.Fleet.Front), func(p *fleet.Point) bool { return p.Time > 0.95*f.Time })
	if f.given() || len(quicker) == 0 {
		return ""
	}
	var offers []string
	for _, p := range slices.Compact([]*fleet.Point{quicker[2*len(quicker)/3], quicker[len(quicker)/3]}) {
		offers = append(offers, wholeSeconds(p.Time)+" for "+f.cost(p.Cost))
	}
	return "Faster plans cost more, such as " + strings.Join(offers, " or ") + ". Give a --deadline, or list them with --details."
}

// next is the command that the user needs now.
func (f fleetReport) next() string {
	switch {
	case slices.Contains(f.exports, importer.Nextflow):
		path := f.exportFiles(importer.Nextflow)[0].Path
		return "Next, set up what the file's first lines list, and run:\n  nextflow run PIPELINE -c " + process.Quote(path)
	case slices.Contains(f.exports, importer.Snakemake):
		return "Next, set up what the profile's first lines list, and run:\n  snakemake --profile " + process.Quote(f.profileFolder())
	}
	if f.rules.Executor == "" {
		return "Next, export it, with --executor if you know yours:\n  " + f.exportCommand(f.pick)
	}
	return "Next, export it:\n  " + f.exportCommand(f.pick)
}

func (f fleetReport) needs() (lines []string) {
	for _, line := range f.Spec.Needs(f.rules.Rules) {
		lines = append(lines, chart.Printable(line))
	}
	return lines
}

// requests holds what each process asked for against what it used, those that waste the most first.
func (f fleetReport) requests(all bool) pictures.Block {
	const few = 4
	if !hasUse(f.job.uses) {
		return pictures.Block{}
	}
	var declared, used gen.Resources
	for _, u := range f.job.uses {
		declared.Cores += u.DeclaredHours.Cores
		declared.Memory += u.DeclaredHours.Memory
		used.Cores += u.UsedHours.Cores
		used.Memory += u.UsedHours.Memory
	}
	waste := func(u fleet.Use) float64 {
		return (u.DeclaredHours.Cores-u.UsedHours.Cores)/(declared.Cores+tiny) +
			(u.DeclaredHours.Memory-u.UsedHours.Memory)/(declared.Memory+tiny)
	}
	uses := slices.SortedStableFunc(slices.Values(f.job.uses), func(a, b fleet.Use) int { return cmp.Compare(waste(b), waste(a)) })
	var sums []string
	if declared.Cores > 0 {
		sums = append(sums, fmt.Sprintf("%s of the %s core-hours", digits(used.Cores, 3), digits(declared.Cores, 3)))
	}
	if declared.Memory > 0 {
		sums = append(sums, fmt.Sprintf("%s of the %s GB-hours", digits(used.Memory, 3), digits(declared.Memory, 3)))
	}
	text := "The record does not say what the tasks requested, so the plan goes by what they used"
	if sums != nil {
		text = "The recorded tasks used " + strings.Join(sums, " and ") + " that they requested"
	}
	if !all && len(uses) > few {
		uses = uses[:few]
		text += " (--details lists every process)"
	}
	rows := [][]string{{"process", "tasks", "cores requested", "used", "GB requested", "used"}}
	for _, u := range uses {
		rows = append(rows, []string{
			chart.Shortened(f.names[u.Process], 60), strconv.Itoa(u.Tasks),
			known(u.Declared.Cores), known(u.Used.Cores), known(u.Declared.Memory), known(u.Used.Memory),
		})
	}
	return pictures.Block{Text: text + ":", Rows: withoutEmptyColumns(rows)}
}

func known(v float64) string { return unlessZero(v, digits(v, 3)) }

// particulars are each process's requests and kinds, the critical path and the spread.
func (f fleetReport) particulars(a *answer) []pictures.Block {
	rows := [][]string{{"process", "tasks", "cores", "GB", "runs on"}}
	for _, p := range f.Spec.Processes {
		rows = append(rows, []string{
			chart.Shortened(f.names[p.Name], 60), strconv.Itoa(p.Tasks), known(p.Cores), known(p.Memory),
			chart.Printable(strings.Join(p.Kinds, ", ")),
		})
	}
	blocks := []pictures.Block{{Text: "The plan gives each process:", Rows: withoutEmptyColumns(rows)}, {Text: a.critical(f.names)}}
	if f.rules.Certain() {
		return blocks
	}
	recorded := fmt.Sprintf("At the recorded runtimes it takes %s and costs %s.", inSeconds(f.Recorded.Time), f.cost(f.Recorded.Cost))
	return append(blocks, pictures.Block{Text: recorded}, spreadBlock(f.Spread))
}

// front lists the plans by the numbers that --pick takes.
func (f fleetReport) front() [][]string {
	rows := [][]string{{"plan", "time", "cost", "on time", "renting", "machines"}}
	for i, p := range f.result.Fleet.Points() {
		share := ""
		machines := fleetText(p.Spec)
		if p.Spread.OnTime != nil {
			share = onTime(*p.Spread.OnTime)
		}
		if p == f.Point {
			machines += "  <- this one"
		}
		rows = append(rows, []string{strconv.Itoa(i + 1), roundedUp(p.Time), roundedUp(p.Cost), share, string(p.Spec.Renting), machines})
	}
	return withoutEmptyColumns(rows)
}
