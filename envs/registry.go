package envs

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
)

// Settings configure a Problem.
type Settings interface {
	// Flags declares a flag for each setting, with its present value as the default. A run stores each flag's
	// String, which Set must accept, and refuses to resume if one has changed.
	Flags(flags *flag.FlagSet)
	// Problem checks the settings and returns the problem that they describe.
	Problem() (Problem, error)
}

var registry = struct {
	sync.RWMutex
	defaults map[string]func() Settings
}{defaults: map[string]func() Settings{}}

// Register makes an environment available by name. defaults returns new settings on each call. Register panics
// if the name is taken.
func Register(name string, defaults func() Settings) {
	registry.Lock()
	defer registry.Unlock()
	if _, taken := registry.defaults[name]; taken {
		panic("envs: " + name + " is registered twice")
	}
	registry.defaults[name] = defaults
}

// Names lists the registered environments in order.
func Names() []string {
	registry.RLock()
	defer registry.RUnlock()
	return slices.Sorted(maps.Keys(registry.defaults))
}

// Defaults returns the default settings of a registered environment.
func Defaults(name string) (Settings, error) {
	registry.RLock()
	defaults, found := registry.defaults[name]
	registry.RUnlock()
	if !found {
		return nil, fmt.Errorf("unknown environment %q: choose from %s", name, strings.Join(Names(), ", "))
	}
	return defaults(), nil
}
