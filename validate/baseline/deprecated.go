package baseline

import (
	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/validate"
)

// ruled stands for an instance that has rules of its own and does not list them.
type ruled struct {
	envs.Instance
	envs.Ruled
}

// Quick returns the deterministic rules, with fifo, tiresias and optimus.
//
// Deprecated: use [Rules].
func Quick() []validate.Method { return Rules(ruled{}) }

// Methods returns every baseline, or an error that names each field that is out of range by its flag.
//
// Deprecated: use [Config.Validate] and [Config.For].
func (c *Config) Methods() ([]validate.Method, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	return c.For(ruled{}), nil
}

// Names lists every baseline.
//
// Deprecated: use [Config.For].
func Names() []string { return validate.Names(new(Config).For(ruled{})) }
