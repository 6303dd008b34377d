// Package fault marks the errors that the user's flags or files caused, for which commands exit with status 2.
package fault

import (
	"errors"
	"fmt"
)

type input struct{ error }

func (e input) Unwrap() error { return e.error }

// Input marks err as bad input. It returns nil for nil.
func Input(err error) error {
	if err == nil {
		return nil
	}
	return input{err}
}

// Inputf formats a bad-input error as fmt.Errorf does.
func Inputf(format string, args ...any) error { return input{fmt.Errorf(format, args...)} }

// IsInput reports whether err, or an error that it wraps, is bad input.
func IsInput(err error) bool { return errors.As(err, new(input)) }

// TooNew is the error for a stored format whose version is above this program's own.
func TooNew(version, own int) error {
	return Inputf("format version %d is newer than this program's %d; upgrade ppotrain", version, own)
}

// InFile puts a file's path before each of its warnings.
func InFile(path string, warnings []string) []string {
	var named []string
	for _, text := range warnings {
		named = append(named, path+": "+text)
	}
	return named
}
