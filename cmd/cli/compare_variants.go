package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/envs/workflow"
	"github.com/ppotrain/ppotrain/internal/atomicfile"
	"github.com/ppotrain/ppotrain/internal/setting"
	"github.com/ppotrain/ppotrain/logs"
	"github.com/ppotrain/ppotrain/solve"
)

const maxVariants = 100

// variant is one way to train, with all its seeds.
type variant struct {
	name  string
	paths []string
	*testbed
}

// parseVariants reads NAME=DIR. A DIR alone, which may itself hold an equals sign, goes by its last part.
func parseVariants(args []string) (variants []variant, _ error) {
	if len(args) == 0 || len(args) > maxVariants {
		return nil, fmt.Errorf("name 1 to %d variants, as in: ppotrain compare a=runs/a b=runs/b --data test.npz", maxVariants)
	}
	for _, arg := range args {
		name, path, named := strings.Cut(arg, "=")
		if _, err := os.Stat(arg); err == nil || !named {
			name, path = filepath.Base(arg), arg
		}
		name = strings.TrimSpace(name)
		if name == "" || path == "" || strings.ContainsFunc(name, unicode.IsControl) {
			return nil, fmt.Errorf("%q should be NAME=DIR, with a name on one line", arg)
		}
		switch i := slices.IndexFunc(variants, func(v variant) bool { return v.name == name }); {
		case i < 0:
			variants = append(variants, variant{name: name, paths: []string{path}})
		case path == arg:
			return nil, fmt.Errorf("two variants would be called %s; give %s a name, as in NAME=%[2]s", name, arg)
		default:
			variants[i].paths = append(variants[i].paths, path)
		}
	}
	return variants, nil
}

// loadVariants loads each variant's policies, and returns what they are all tested on, which has none.
func (o *compareOptions) loadVariants(c *cli.Context, variants []variant) (*testbed, error) {
	if !slices.ContainsFunc(o.methods, solve.Method.Learnt) {
		o.methods = o.methods.With(solve.Method{Name: solve.Policy})
	}
	for i := range variants {
		if err := o.loadTrained(c, &variants[i]); err != nil {
			return nil, fmt.Errorf("%s: %w", variants[i].name, err)
		}
	}
	shared, err := o.commonGround(c, variants)
	if err != nil {
		return nil, err
	}
	for i := range variants {
		if err := variants[i].complete(shared); err != nil {
			return nil, fmt.Errorf("%s: %w", variants[i].name, err)
		}
	}
	return shared, nil
}

// loadTrained leaves out a built-in policy, which depends on the instances.
func (o *compareOptions) loadTrained(c *cli.Context, v *variant) error {
	s := &testbed{weights: slices.Clone(o.weights)}
	info, err := os.Stat(v.paths[0])
	isFile := err == nil && !info.IsDir()
	switch {
	case (isFile || solve.IsBuiltin(v.paths[0])) && len(v.paths) > 1:
		return errors.New("only runs can be pooled as seeds; give each checkpoint a NAME of its own")
	case solve.IsBuiltin(v.paths[0]):
		return nil
	case isFile:
		err = s.fromCheckpoint(c, v.paths[0])
	default:
		err = s.fromRuns(c, v.paths, "", o.needsWeighted())
	}
	v.testbed = s
	return err
}

// commonGround reads the instances under the rules that the variants share, and finds the weights that all serve.
func (o *compareOptions) commonGround(c *cli.Context, variants []variant) (*testbed, error) {
	shared := &testbed{data: o.data, platform: o.platform, weights: o.weights}
	trained := slices.DeleteFunc(slices.Clone(variants), func(v variant) bool { return v.testbed == nil })
	stored := logs.Settings{Env: cmp.Or(envFor(c, o.data, o.platform), workflow.Name)}
	var folders []logs.Folder
	for _, v := range trained {
		if err := o.checkAlike(trained[0], v); err != nil {
			return nil, err
		}
		shared.trainedOn = cmp.Or(shared.trainedOn, v.trainedOn)
		if shared.weights == nil {
			shared.weights = slices.Clone(v.weights)
		} else if v.weights != nil {
			shared.weights = slices.DeleteFunc(shared.weights, func(w envs.Goal) bool { return !slices.Contains(v.weights, w) })
		}
		if shared.weights != nil && len(shared.weights) == 0 {
			return nil, fmt.Errorf("%s shares no weight with the variants before it", v.name)
		}
		folders = append(folders, v.folders...)
	}
	if len(trained) > 0 {
		// The instances show the usual features, and a policy that reads others asks for them.
		stored = logs.Settings{Env: trained[0].settings.Env, Flags: setting.Text(trained[0].settings.Problem)}
		delete(stored.Flags, envs.ViewFlag)
	}
	if err := shared.configure(c, stored); err != nil {
		return nil, err
	}
	if o.data == "" && len(folders) == 0 {
		return nil, errors.New("name the instances to test on with --data")
	}
	return shared, shared.readInstances(c, folders)
}

// checkAlike refuses two variants that were trained under different rules, unless a flag says which hold for the test.
func (o *compareOptions) checkAlike(a, b variant) error {
	if a.settings.Env != b.settings.Env {
		return fmt.Errorf("%s is for the environment %s, and %s for %s", a.name, a.settings.Env, b.name, b.settings.Env)
	}
	was, now := a.rules(), b.rules()
	if o.platform == "" && a.trainedOn != "" && b.trainedOn != "" && !atomicfile.Same(a.trainedOn, b.trainedOn) {
		was["platform"], now["platform"] = a.trainedOn, b.trainedOn
	}
	for _, name := range slices.Sorted(maps.Keys(was)) {
		if was[name] != now[name] {
			return fmt.Errorf("%s was trained with --%s %s, and %s with %s; give --%[2]s to say which holds for the test",
				a.name, name, was[name], b.name, now[name])
		}
	}
	return nil
}

// complete gives a variant the instances, and the policies that depend on them.
func (v *variant) complete(shared *testbed) error {
	if v.testbed == nil {
		v.testbed = new(*shared)
		if err := v.useBuiltin(v.paths[0]); err != nil {
			return err
		}
	}
	if own := v.problem.Shape(); own.View == "" && own != shared.problem.Shape() {
		return fmt.Errorf("it takes features %v, but the first variant's instances give %v", own, shared.problem.Shape())
	}
	v.data = shared.data
	v.known = shared.known
	v.instances = shared.instances
	v.weights = shared.weights
	v.loadPolicies()
	return nil
}
