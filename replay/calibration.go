package replay

import (
	"cmp"
	"fmt"
	"io"
	"strconv"

	"github.com/ppotrain/ppotrain/internal/document"
	"github.com/ppotrain/ppotrain/internal/fault"
	"github.com/ppotrain/ppotrain/internal/quantity"
)

const (
	calibrationVersion  = 1
	maxCalibrationBytes = 1 << 20
)

var calibrationSchema = document.Schema{Keys: [][]string{
	{"format_version"}, {"overhead_s", "overhead"}, {"dispatch_s", "dispatch"}, {"store_mb_s", "store"},
}}

// WriteCalibration writes the constants as YAML.
func (e Engine) WriteCalibration(w io.Writer) error {
	text := func(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }
	_, err := fmt.Fprintf(w, `# The constants of a workflow engine, for ppotrain's --calibration.
format_version: %d
overhead_s: %s  # added to every task
dispatch_s: %s  # between the starts of two tasks
store_mb_s: %s  # of one store that all input passes through; 0 is none
`, calibrationVersion, text(e.Overhead), text(e.Dispatch), text(e.Bandwidth))
	return err
}

// ReadCalibration reads what [Engine.WriteCalibration] wrote, or a person typed. A constant that is left out is 0.
func ReadCalibration(path string) (Engine, error) {
	root, _, err := document.Read(path, maxCalibrationBytes) // it warns only of lists, which are errors here
	if err != nil {
		return Engine{}, err
	}
	e, err := parseCalibration(root)
	if err != nil {
		return Engine{}, fmt.Errorf("%s: %w", path, err)
	}
	return e, nil
}

func parseCalibration(root *document.Node) (e Engine, err error) {
	if len(root.Fields) == 0 {
		return e, fmt.Errorf("line %d: expected YAML with overhead_s, dispatch_s and store_mb_s, as replay --fit "+
			"writes", root.Line)
	}
	// A newer version may have other fields, so the version comes first.
	if node := root.Get("formatversion"); node != nil {
		version, err := quantity.Whole[int](node.Text)
		if err != nil || version < 1 {
			return e, fmt.Errorf("line %d: format_version: found %.40q; expected %d",
				node.Line, node.Text, calibrationVersion)
		}
		if version > calibrationVersion {
			return e, fault.TooNew(version, calibrationVersion)
		}
	}
	record, err := calibrationSchema.Record(root)
	read := func(into *float64, name string, parse func(string) (float64, error)) (err error) {
		node := record.Value(name)
		if node.Kind == document.Null {
			return nil
		}
		*into, err = parse(node.Text)
		if err != nil {
			return fmt.Errorf("line %d: %s: %.40q %w", node.Line, name, node.Text, err)
		}
		err = e.Check()
		if err != nil {
			return fmt.Errorf("line %d: %w", node.Line, err)
		}
		return nil
	}
	err = cmp.Or(err, read(&e.Overhead, "overhead_s", quantity.Seconds),
		read(&e.Dispatch, "dispatch_s", quantity.Seconds),
		read(&e.Bandwidth, "store_mb_s", quantity.Float))
	return e, err
}
