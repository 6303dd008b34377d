package workflow

import (
	"errors"
	"strings"

	"github.com/ppotrain/ppotrain/gen"
	"github.com/ppotrain/ppotrain/internal/setting"
)

// Rules are what a schedule depends on, beside the workflow and its platform. The zero value bills money by the lease.
type Rules struct {
	Billing  Billing
	Cost     Cost
	Criteria Criteria
	// Overhead is added to every task's seconds, at any speed. The task holds its request meanwhile.
	Overhead float64
}

// NewInstance checks a workflow and prepares it for scheduling. The workflow must not change afterwards.
func (r Rules) NewInstance(w *gen.Workflow) (*Instance, error) {
	if err := errors.Join(r.validate(), w.Check()); err != nil {
		return nil, err
	}
	return r.newInstance(w)
}

func (r Rules) validate() error {
	const mostOverhead = 1e9
	return errors.Join(setting.Within("overhead", r.Overhead, 0, mostOverhead), r.checkCriteria())
}

// Cost says what the objective "cost" counts. It is a [flag.Value].
type Cost int

// The kinds of cost.
const (
	Money  Cost = iota // in the currency of the devices' prices
	Energy             // in watt-hours
)

func (c *Cost) String() string {
	if c != nil && *c == Energy {
		return "energy"
	}
	return "money"
}

// Set takes "money" or "energy".
func (c *Cost) Set(text string) error {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "money":
		*c = Money
	case "energy":
		*c = Energy
	default:
		return errors.New("expected money or energy")
	}
	return nil
}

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
