// Package warningtest lets a test read what package warning writes.
package warningtest

import (
	"log"
	"strings"
)

// During returns the warnings that f gives. Tests that call it cannot run in parallel.
func During(f func()) string {
	var text strings.Builder
	defer log.SetOutput(log.Writer())
	log.SetOutput(&text)
	f()
	return text.String()
}
