package place

import (
	"strconv"

	"github.com/ppotrain/ppotrain/internal/table"
)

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
	for _, task := range p.critical {
		critical[task] = true
	}
	kinds := p.kinds()
	rows := [][]string{{"id", "group", "device", "kind", "cores", "memory_gb", "start_s", "finish_s", "critical"}}
	for t, task := range p.Workflow.Tasks {
		slot := p.Tasks[t]
		rows = append(rows, []string{
			table.AsText(task.ID), table.AsText(task.GroupName()), table.AsText(slot.Device), table.AsText(kinds[slot.Device]),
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
