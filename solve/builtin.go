package solve

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/models"
)

// Builtin is the source that stands for the built-in policy that suits the instances.
const Builtin = "builtin"

// IsBuiltin reports whether a source is [Builtin] or a name after [models.BuiltinPrefix], and no file has that name.
func IsBuiltin(source string) bool {
	_, err := os.Stat(source)
	return err != nil && (source == Builtin || strings.HasPrefix(source, models.BuiltinPrefix))
}

// SuitedBuiltin returns the full name of the built-in policy that suits some instances.
func SuitedBuiltin(instances ...envs.Instance) (string, error) {
	first := envs.Describe(instances[0])
	if first.Builtin == "" {
		return "", errors.New("there is a built-in policy only for the environments workflow and shop")
	}
	if slices.ContainsFunc(instances, func(in envs.Instance) bool { return envs.Describe(in).Builtin != first.Builtin }) {
		return "", fmt.Errorf("no one built-in policy suits all the instances; name one, as in %s%s, or a run",
			models.BuiltinPrefix, first.Builtin)
	}
	return models.BuiltinPrefix + first.Builtin, nil
}

type builtinKey struct {
	name, env string
	shape     envs.Shape
}

// builtins keeps the built-in policies that have been decoded, since that takes longer than a short episode.
var builtins = struct {
	sync.Mutex
	loaded map[builtinKey]*Policies
}{loaded: map[builtinKey]*Policies{}}

// builtin needs no instance, since no built-in policy is a front policy.
func (t Target) builtin(name string) *Policies {
	key := builtinKey{name, t.Env, t.Shape}
	builtins.Lock()
	defer builtins.Unlock()
	if builtins.loaded[key] == nil {
		builtins.loaded[key] = Target{Env: t.Env, Shape: t.Shape}.checkpoint(name)
	}
	return new(*builtins.loaded[key])
}
