package place

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/ppotrain/ppotrain/internal/table"
)

// Nextflow returns a configuration file that sends each group, as a process, to its kinds of machine.
func (p *Plan) Nextflow() []byte {
	text := p.preface("//", "nextflow run PIPELINE -c THIS_FILE")
	text = append(text, "// Executors with queues read queue, and Google Batch reads machineType. AWS Batch and Azure Batch take\n"+
		"// only one name: of several, keep the first.\nprocess {\n"...)
	for _, route := range p.exportedRoutes() {
		// A selector is a regular expression, which a leading ! negates.
		selector := strings.ReplaceAll(regexp.QuoteMeta(route.Group), "!", `\!`)
		kinds := groovyString(strings.Join(route.kinds(), ","))
		text = fmt.Appendf(text, "    withName: %s {\n        queue = %s\n        machineType = %[2]s\n    }\n", groovyString(selector), kinds)
	}
	return append(text, "}\n"...)
}

// exportedRoutes put first the kinds that all of a group's tasks fit, for the executors that take only one.
func (p *Plan) exportedRoutes() []Route {
	misfits, kinds := map[[2]string]int{}, map[string]int32{}
	for _, device := range p.timetable.Devices {
		kinds[p.Workflow.Devices[device].Kind()] = device
	}
	for t, task := range p.Workflow.Tasks {
		for kind, device := range kinds {
			if math.IsInf(p.Workflow.Duration(t, int(device)), 1) {
				misfits[[2]string{task.GroupName(), kind}]++
			}
		}
	}
	routes := p.Routes()
	for _, r := range routes {
		slices.SortStableFunc(r.Kinds, func(a, b Share) int {
			return cmp.Compare(misfits[[2]string{r.Group, a.Kind}], misfits[[2]string{r.Group, b.Kind}])
		})
	}
	return routes
}

// groovyString quotes text singly, so that nothing in it is interpolated.
func groovyString(text string) string {
	quoted := []byte{'\''}
	for _, r := range text {
		escape := strings.IndexRune("\\'\n\r", r)
		switch {
		case escape >= 0:
			quoted = append(quoted, '\\', `\'nr`[escape])
		case unicode.IsPrint(r):
			quoted = append(quoted, string(r)...)
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				quoted = fmt.Appendf(quoted, `\u%04x`, unit)
			}
		}
	}
	return string(append(quoted, '\''))
}

var (
	ruleName  = regexp.MustCompile(`^[\pL_][\pL\d_]*$`)
	notInName = regexp.MustCompile(`[^\w.-]`)
)

// Snakemake returns the config.yaml of a profile that has the plan's cores and memory, and sends each group, as a
// rule, to its kinds of machine.
//
// Snakemake may evaluate a resource as Python, or hand it to a shell, and its versions differ in how one is quoted.
// So a kind keeps only the characters that need no quotes. The warnings tell of that, and of groups that are no rules.
func (p *Plan) Snakemake() (profile []byte, warnings []string) {
	var cores, memory, widest float64
	for _, task := range p.Workflow.Tasks {
		widest = max(widest, task.CoresHeld())
	}
	for _, r := range p.Rentals() {
		cores, memory = cores+cmp.Or(r.Spec.Cores, widest), memory+cmp.Or(r.Spec.Memory, math.Inf(1))
		if name := notInName.ReplaceAllString(r.Kind, "_"); name != r.Kind {
			warnings = append(warnings, fmt.Sprintf("the profile calls the kind %.80q %.80s", r.Kind, name))
		}
	}
	profile = fmt.Appendf(p.preface("#", "snakemake --profile THIS_FOLDER"), "cores: %.0f\n", math.Ceil(cores))
	if !math.IsInf(memory, 1) {
		profile = fmt.Appendf(profile, "resources:\n  - mem_mb=%.0f\n", memory*1000)
	}
	var entries, others []string
	for _, route := range p.exportedRoutes() {
		if !ruleName.MatchString(route.Group) {
			others = append(others, route.Group)
			continue
		}
		kinds := route.kinds()
		for i, kind := range kinds {
			kinds[i] = notInName.ReplaceAllString(kind, "_")
		}
		entries = append(entries, route.Group+":slurm_partition="+strings.Join(kinds, ","), route.Group+":machine_type="+kinds[0])
	}
	if len(entries) > 0 {
		profile = append(profile, "# machine_type takes one kind, and so has the first.\nset-resources:\n"...)
	}
	for _, entry := range entries {
		profile = fmt.Appendf(profile, "  - %q\n", entry)
	}
	if len(others) > 0 {
		warnings = append(warnings, fmt.Sprintf(
			"the profile leaves out the groups that cannot be the names of rules: %d, such as %.80q", len(others), others[0]))
	}
	return profile, slices.Compact(warnings)
}

// preface is a comment that says how to use a file, and what to rent.
func (p *Plan) preface(mark, command string) []byte {
	text := fmt.Appendf(nil, "%s Written by ppotrain place. Use it with: %s\n%[1]s The plan rents these, in seconds from its beginning:\n", mark, command)
	for _, r := range p.Rentals() {
		// Groovy reads an escape even in a comment.
		name := strings.Map(func(r rune) rune {
			if r == '\\' || !unicode.IsPrint(r) {
				return '?'
			}
			return r
		}, r.Device)
		text = fmt.Appendf(text, "%s   %s from %.0f to %.0f\n", mark, name, math.Floor(max(r.Start, 0)), math.Ceil(r.End))
	}
	return text
}

// MachinesCSV returns the bill, with a row for each machine. What the platform does not give is empty.
func (p *Plan) MachinesCSV() []byte {
	rows := [][]string{{"device", "kind", "cores", "memory_gb", "start_s", "end_s", "price_per_hour", "price", "energy_wh", "tasks"}}
	for _, r := range p.Rentals() {
		rows = append(rows, []string{
			table.AsText(r.Device), table.AsText(r.Kind), ifGiven(r.Spec.Cores), ifGiven(r.Spec.Memory), number(r.Start), number(r.End),
			number(r.Spec.Price), number(r.Price), ifGiven(r.Energy), strconv.Itoa(r.Tasks),
		})
	}
	return table.Encode(rows)
}

// TasksCSV returns the timetable, with a row for each task.
func (p *Plan) TasksCSV() []byte {
	critical := make([]bool, len(p.Tasks))
	for _, task := range p.timetable.CriticalPath() {
		critical[task] = true
	}
	rows := [][]string{{"id", "group", "device", "kind", "cores", "memory_gb", "start_s", "finish_s", "critical"}}
	for t, task := range p.Workflow.Tasks {
		device, slot := p.Workflow.Devices[p.timetable.Devices[t]], p.timetable.Slots[t]
		rows = append(rows, []string{
			table.AsText(task.ID), table.AsText(task.GroupName()), table.AsText(device.Name), table.AsText(device.Kind()),
			number(task.CoresHeld()), ifGiven(task.Memory), number(slot.Start), number(slot.Finish), strconv.FormatBool(critical[t]),
		})
	}
	return table.Encode(rows)
}

func number(v float64) string { return strconv.FormatFloat(v, 'g', 12, 64) }

func ifGiven(v float64) string {
	if v == 0 {
		return ""
	}
	return number(v)
}
