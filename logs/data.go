package logs

import "github.com/ppotrain/ppotrain/internal/table"

// The uses that a run has for an instance.
const (
	ForTraining   = "training"
	ForValidation = "validation"
)

// Datum is a row of data.csv: one of the user's own instances that a run has used. Whole and Tasks are those of its
// [envs.Identity].
type Datum struct{ Name, Use, Whole, Tasks string }

func (d *Datum) cells() []cell {
	return []cell{text("name", &d.Name), text("use", &d.Use), text("sha256", &d.Whole), text("tasks_sha256", &d.Tasks)}
}

// WriteData records the instances of a run that is given its own.
func (f Folder) WriteData(rows []Datum) error {
	safe := make([]Datum, len(rows))
	for i, row := range rows {
		safe[i] = Datum{table.AsText(row.Name), row.Use, row.Whole, row.Tasks}
	}
	return writeRows(f.log("data.csv"), safe)
}

// ReadData returns what WriteData recorded, if anything.
func (f Folder) ReadData(warn func(string)) ([]Datum, error) {
	return readRows[Datum](f.log("data.csv"), warn)
}
