package logs

import "github.com/ppotrain/ppotrain/internal/table"

// The uses that a run has for an instance.
const (
	ForTraining   = "training"
	ForValidation = "validation"
)

// Datum is a row of data.csv: one of the user's own instances that a run has used. The hashes are those of its
// [envs.Identity]. An older run has no Graph.
type Datum struct{ Name, Use, Whole, Tasks, Graph string }

func (d *Datum) cells() []cell {
	return []cell{
		text("name", &d.Name), text("use", &d.Use), text("sha256", &d.Whole), text("tasks_sha256", &d.Tasks),
		optional(text("graph_sha256", &d.Graph)),
	}
}

// WriteData records the instances of a run that is given its own.
func (f Folder) WriteData(rows []Datum) error {
	safe := make([]Datum, len(rows))
	for i, row := range rows {
		row.Name = table.AsText(row.Name)
		safe[i] = row
	}
	return writeRows(f.Objectives(), f.log("data.csv"), safe)
}

// ReadData returns what WriteData recorded, if anything.
func (f Folder) ReadData(warn func(string)) ([]Datum, error) {
	return readRows[Datum](f.Objectives(), f.log("data.csv"), warn)
}
