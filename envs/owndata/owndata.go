// Package owndata reads a user's own instances for any environment: datasets, the files of other tools, and folders
// of either.
//
// [Read] gives a [Set]. [Set.Identify] hashes its instances, so that one is recognised in whatever file it comes.
package owndata

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/envs"
)

// Item is an instance and where it came from.
type Item struct {
	Instance envs.Instance
	// Name is its file, followed by # and its index if the file holds several.
	Name string
}

// Set is at least one instance.
type Set []Item

// Read returns the instances in the [Files] of some paths. platform, unless it is empty, is a file of devices for
// those that have none. Errors name the file.
func Read(problem envs.Problem, paths, platform string) (set Set, warnings []string, _ error) {
	files, err := Files(paths, platform)
	if err != nil {
		return nil, nil, err
	}
	return ReadFiles(problem, files, platform)
}

// ReadFiles is [Read] for files whose names are taken as they are.
func ReadFiles(problem envs.Problem, files []string, platform string) (set Set, warnings []string, err error) {
	datasets := envs.DatasetsOf(problem)
	if datasets == nil {
		return nil, nil, errors.New("this environment has no datasets")
	}
	var own func(string) (envs.Instance, error)
	if reader := envs.AboutOf(problem).Reader; reader != nil {
		own, err = reader(platform)
		if err != nil {
			return nil, nil, fmt.Errorf("--platform: %w", err)
		}
	}
	for _, path := range files {
		if IsDataset(problem, path) {
			instances, err := datasets.ReadDataset(path)
			if err != nil {
				return nil, nil, err
			}
			if platform != "" {
				warnings = append(warnings, "--platform does not apply to "+path+", whose instances have their own devices")
			}
			warnings = append(warnings, envs.Describe(instances[0]).Warnings...)
			set = append(set, Named(path, instances)...)
			continue
		}
		instance, err := own(path)
		if err != nil {
			return nil, nil, err
		}
		for _, text := range envs.Describe(instance).Warnings {
			if !slices.Contains(warnings, text) { // those about the platform come with every file
				warnings = append(warnings, text)
			}
		}
		set = append(set, Item{instance, path})
	}
	return set, warnings, nil
}

// IsDataset reports whether [Read] leaves a file to the problem's [envs.Datasets].
func IsDataset(problem envs.Problem, path string) bool {
	return envs.AboutOf(problem).Reader == nil || IsArchive(path)
}

// Named returns the set of a file's instances.
func Named(path string, instances []envs.Instance) (set Set) {
	for i, instance := range instances {
		set = append(set, Item{instance, path})
		if len(instances) > 1 {
			set[i].Name += fmt.Sprint("#", i)
		}
	}
	return set
}

// Instances returns the set's, in its order.
func (s Set) Instances() (instances []envs.Instance) {
	for _, item := range s {
		instances = append(instances, item.Instance)
	}
	return instances
}

// Known is an item with its identity.
type Known struct {
	Item
	envs.Identity
}

// Identify hashes each of a problem's instances. One that has no identity of its own counts by its bytes as a dataset.
func (s Set) Identify(problem envs.Problem) (all []Known, _ error) {
	for _, item := range s {
		if identity := envs.Describe(item.Instance).Identity; identity != nil {
			id := identity()
			id.Content = cmp.Or(id.Content, id.Whole)
			id.Graph = cmp.Or(id.Graph, id.Tasks)
			all = append(all, Known{item, id})
			continue
		}
		datasets := envs.DatasetsOf(problem)
		if datasets == nil {
			return nil, errors.New("this environment's instances cannot be told apart, since it has no datasets")
		}
		hash := sha256.New()
		if err := datasets.WriteDataset(hash, 1, func(int) (envs.Instance, error) { return item.Instance, nil }); err != nil {
			return nil, fmt.Errorf("%s: %w", item.Name, err)
		}
		sum := fmt.Sprintf("%x", hash.Sum(nil))
		all = append(all, Known{item, envs.Identity{Whole: sum, Tasks: sum, Content: sum, Graph: sum}})
	}
	return all, nil
}

// Sort puts instances in an order that follows from their content alone, and is as good as random. Those with the
// same tasks are neighbours.
func Sort(all []Known) {
	slices.SortStableFunc(all, func(a, b Known) int { return cmp.Or(cmp.Compare(a.Tasks, b.Tasks), cmp.Compare(a.Whole, b.Whole)) })
}

// Digest returns one SHA-256 for some instances in their order.
func Digest(all []Known) string {
	hash := sha256.New()
	for _, k := range all {
		fmt.Fprintln(hash, k.Whole)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// Names lists the names of the first few instances, for a message.
func Names(all []Known) string {
	const most = 10
	var listed []string
	for _, k := range all[:min(len(all), most)] {
		listed = append(listed, k.Name)
	}
	slices.Sort(listed)
	if len(all) > most {
		listed = append(listed, fmt.Sprintf("and %d more", len(all)-most))
	}
	return strings.Join(listed, ", ")
}
