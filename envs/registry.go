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

// PythonPrefix begins the name of an environment that is a user's class in Python.
const PythonPrefix = "python:"

type environment struct {
	defaults func() Settings
	rules    []string
}

var (
	registry     = map[string]environment{}
	registryLock sync.RWMutex
)

// Register makes an environment available by name. defaults returns new settings on each call. ruleFlags names the
// flags that still matter once the instances are given, such as a capacity, unlike those that shape generated ones.
// Register panics if the name is taken.
func Register(name string, defaults func() Settings, ruleFlags ...string) {
	registryLock.Lock()
	defer registryLock.Unlock()
	if _, taken := registry[name]; taken {
		panic("envs: " + name + " is registered twice")
	}
	registry[name] = environment{defaults, ruleFlags}
}

func registered(name string) environment {
	registryLock.RLock()
	defer registryLock.RUnlock()
	return registry[name]
}

// RuleFlags returns those that an environment was registered with. The caller must not change them.
func RuleFlags(name string) []string { return registered(name).rules }

// Names lists the registered environments in order.
func Names() []string {
	registryLock.RLock()
	defer registryLock.RUnlock()
	return slices.Sorted(maps.Keys(registry))
}

// Defaults returns the default settings of a registered environment.
func Defaults(name string) (Settings, error) {
	defaults := registered(name).defaults
	if class, found := strings.CutPrefix(name, PythonPrefix); found && defaults == nil {
		return nil, fmt.Errorf("the environment is the Python class %.40q, whose code runs only if the command names it: "+
			"add --env FILE.py:Class", class)
	}
	if defaults == nil {
		return nil, fmt.Errorf("unknown environment %q: choose from %s", name, strings.Join(Names(), ", "))
	}
	return defaults(), nil
}
