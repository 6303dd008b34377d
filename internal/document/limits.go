package document

import (
	"bytes"
	"fmt"
)

const maxDepth = 32

var errTooDeep = fmt.Errorf("the nesting passes the limit of %d levels", maxDepth)

// Limits bound a document in JSON or CSV. YAML takes several times the memory, and so always has the usual limits.
type Limits struct {
	Bytes int
	// Values counts keys too, and each alias as all that it stands for.
	Values int
}

var usualLimits = Limits{Bytes: 32 << 20, Values: 3_000_000}

// checkText refuses what it can tell without parsing.
func (l Limits) checkText(text []byte) error {
	if err := l.checkBytes(len(text)); err != nil {
		return err
	}
	return l.checkValues(bytes.Count(text, []byte(",")) + bytes.Count(text, []byte("\n")))
}

func (l Limits) checkBytes(count int) error {
	if count > l.Bytes {
		return fmt.Errorf("the file passes the limit of %d MiB for this format", l.Bytes>>20)
	}
	return nil
}

func (l Limits) checkValues(count int) error {
	if count > l.Values {
		return fmt.Errorf("the file passes the limit of %d values", l.Values)
	}
	return nil
}
