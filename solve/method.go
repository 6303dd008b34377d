package solve

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/validate"
	"github.com/ppotrain/ppotrain/validate/baseline"
)

// Method is a way to solve an instance.
type Method struct {
	// Name is one of the constants below, or that of a baseline.
	Name string
	// Search says that local search goes on from the method's solutions.
	Search bool
}

const (
	// Policy names the method in which a sweep's policies, or one for all weights, make every choice.
	Policy = "ppo"
	// FrontPolicy names the method in which a run's front policy does.
	FrontPolicy = "ppo-front"
	// FrontRule names the greedy rule in the front policy's place.
	FrontRule = "greedy-front"
	// Reference names the method whose front others are measured against by default. It is not for users to ask for.
	Reference = "reference"
	// AllRules names the method that joins the fronts of the quick rules. It is not for users to ask for either.
	AllRules = "rules"
	// All stands for every method that applies, without search.
	All = "all"
)

// String returns the method as --methods takes it and as results credit it.
func (m Method) String() string {
	if m.Search {
		return m.Name + validate.SearchSuffix
	}
	return m.Name
}

// Learnt reports whether the method needs a policy.
func (m Method) Learnt() bool { return m.Name == Policy || m.Name == FrontPolicy }

// Methods is a list of distinct methods, and the value of a flag.
type Methods []Method

// ParseMethods reads names such as "heft" and "ppo+search". [Methods.For] checks them.
func ParseMethods(names ...string) (methods Methods) {
	for _, text := range names {
		name, search := strings.CutSuffix(strings.ToLower(text), validate.SearchSuffix)
		methods = methods.With(Method{name, search})
	}
	return methods
}

// Set implements [flag.Value].
func (ms *Methods) Set(text string) error {
	*ms = ParseMethods(setting.Fields(text)...)
	return nil
}

// String implements [flag.Value].
func (ms Methods) String() string { return strings.Join(ms.Names(), ",") }

// Names returns each method's String.
func (ms Methods) Names() (names []string) {
	for _, m := range ms {
		names = append(names, m.String())
	}
	return names
}

// With returns the list with those of some more methods that it lacks.
func (ms Methods) With(more ...Method) Methods {
	for _, m := range more {
		if !slices.Contains(ms, m) {
			ms = append(slices.Clip(ms), m)
		}
	}
	return ms
}

// Has reports whether the list names a method, with or without search.
func (ms Methods) Has(name string) bool {
	return slices.ContainsFunc(ms, func(m Method) bool { return m.Name == name })
}

// For checks the list against the methods of an instance, and replaces [All] by those. Its error names --methods.
func (ms Methods) For(instance envs.Instance) (checked Methods, _ error) {
	known := Known(instance)
	if len(ms) == 0 {
		return nil, setting.Among("methods", nil, known.Names())
	}
	for _, m := range ms {
		switch {
		case m == Method{Name: All}:
			checked = checked.With(known...)
		case known.Has(m.Name):
			checked = checked.With(m)
		default:
			return nil, fmt.Errorf("--methods has %q, which does not apply here; choose from %s, %s; a method may be followed by %s",
				m, strings.Join(known.Names(), ", "), All, validate.SearchSuffix)
		}
	}
	return checked, nil
}

// Known returns the methods that may apply to an instance, or to any instance for nil.
func Known(instance envs.Instance) Methods {
	baselines := validate.Names(new(baseline.Config).For(instance))
	return ParseMethods(slices.Concat([]string{Policy}, baselines, []string{FrontRule, FrontPolicy})...)
}

// Heuristics returns the baselines that run beside a policy by default on all of some instances.
func Heuristics(instances ...envs.Instance) Methods {
	shared := heuristicsOf(instances[0])
	for _, instance := range instances[1:] {
		own := heuristicsOf(instance)
		shared = slices.DeleteFunc(shared, func(m Method) bool { return !own.Has(m.Name) })
	}
	return shared
}

func heuristicsOf(instance envs.Instance) Methods {
	d := envs.Describe(instance)
	if d.Heuristics != nil {
		return ParseMethods(d.Heuristics...)
	}
	return ParseMethods(validate.Names(baseline.QuickRules(instance))...)
}
