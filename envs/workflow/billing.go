package workflow

import (
	"errors"
	"strings"
)

// Billing says what time on a device is paid for. It is a [flag.Value].
type Billing int

// The kinds of billing.
const (
	Lease Billing = iota // from the device's first start to its last finish
	Busy                 // only while it runs a task
)

func (b *Billing) String() string {
	if b != nil && *b == Busy {
		return "busy"
	}
	return "lease"
}

// Set takes "lease" or "busy".
func (b *Billing) Set(text string) error {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "lease":
		*b = Lease
	case "busy":
		*b = Busy
	default:
		return errors.New("expected lease or busy")
	}
	return nil
}
