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

type environment struct {
	defaults func() Settings
	about    About
}

var (
	registry     = map[string]environment{}
	registryLock sync.RWMutex
)

// Register makes an environment available by name. defaults returns new settings on each call. Register panics
// if the name is taken.
func Register(name string, defaults func() Settings) { RegisterAbout(name, defaults, About{}) }

// RegisterAbout is [Register] for an environment that describes itself.
func RegisterAbout(name string, defaults func() Settings, about About) {
	registryLock.Lock()
	defer registryLock.Unlock()
	if _, taken := registry[name]; taken {
		panic("envs: " + name + " is registered twice")
	}
	registry[name] = environment{defaults, about}
}

func registered(name string) environment {
	registryLock.RLock()
	defer registryLock.RUnlock()
	return registry[name]
}

// AboutOf returns an environment's description, which is empty if it gave none or is not registered.
func AboutOf(name string) About { return registered(name).about }

// Names lists the registered environments in order.
func Names() []string {
	registryLock.RLock()
	defer registryLock.RUnlock()
	return slices.Sorted(maps.Keys(registry))
}

// Defaults returns the default settings of a registered environment.
func Defaults(name string) (Settings, error) {
	defaults := registered(name).defaults
	if defaults == nil {
		return nil, fmt.Errorf("unknown environment %q: choose from %s", name, strings.Join(Names(), ", "))
	}
	return defaults(), nil
}
