package importer

import (
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/ppotrain/ppotrain/internal/table"
)

// This file holds what the clouds tell only by their types' names.

// flaw completes a sentence about a type that is not a plain x86 machine at its whole price.
type flaw string

const (
	flawless       flaw = ""
	hasAccelerator flaw = "has an accelerator"
	hasARM         flaw = "has ARM cores"
	hasSharedCores flaw = "has shared cores"
	lacksGPUPrice  flaw = "is listed without the price of its GPUs or TPUs"
	lacksDiskPrice flaw = "is listed without the price of its local SSDs"
)

// acceptable reports whether the type's price is right, so that a user may choose to rent it.
func (f flaw) acceptable() bool { return f != lacksGPUPrice && f != lacksDiskPrice }

func anyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(` + strings.Join(patterns, "|") + `)`)
}

var (
	// Google rents these only with accelerators or disks, which its list prices apart.
	acceleratorHosts = anyOf(`a\dx?-(high|mega|ultra|edge|max)gpu`, `g[24]-standard-\d+`, `ct\d\w*-`, `(.*-)?tpu(\b|\d)`)
	diskHosts        = anyOf(`.*-(standard|high)?lssd(-metal)?$`, `z3-highmem-`)
	// These have accelerators, in their price, that a list does not always name.
	acceleratorTypes = anyOf(
		`standard_n[cdgvp]\d`, // Azure
		`(p|g|gr|dl|inf|trn|vt|f)\d[a-z\d-]*\.(\d*x?large|metal)`, // AWS
	)
	// These cannot keep all their cores busy.
	sharedTypes = anyOf(
		`t\d[a-z]*\.`, `[a-z]+\d+[a-z]*-flex\.`, // AWS
		`standard_b\d`, `basic_`, // Azure
		`(f1|g1|e2)-(micro|small|medium)`, // Google
		`s-\d+vcpu-`,                      // DigitalOcean
		`c[pa]?x\d\d$`,                    // Hetzner
		`g6-(nanode|standard)-`,           // Linode
		`v(c2|hf|hp)-\d+c-`,               // Vultr
		`(dev1|play2|pro2|stardust1)-`,    // Scaleway
	)
	armTypes = anyOf(
		`a1\.`, `mac\d`, `[a-z]+\d+g[a-z]*\.`, // AWS
		`standard_[a-z]+\d+(-\d+)?p`, // Azure
		`(t2a|c4a|n4a)-`,             // Google
		`vm\.standard\.a\d\.`,        // Oracle
	)
	// azureName splits Standard_E16-4ds_v5 into its series, its usable cores if they are constrained, and the rest.
	azureName = regexp.MustCompile(`(?i)^standard_([a-z]+)\d+(?:-(\d+))?(.*)$`)
	// azureGeneration is an item of the last column of Azure's list, which is published as V1,V2 without quotes.
	azureGeneration = regexp.MustCompile(`(?i)^\s*v\d\s*$`)
)

func flawOf(name string, row *table.Row) flaw {
	switch {
	case row.Has("AcceleratorName"):
		return hasAccelerator
	case strings.Contains(strings.ToLower(row.Text("Arch")), "arm") || armTypes.MatchString(name):
		return hasARM
	case sharedTypes.MatchString(name):
		return hasSharedCores
	case acceleratorHosts.MatchString(name):
		return lacksGPUPrice
	case diskHosts.MatchString(name):
		return lacksDiskPrice
	case acceleratorTypes.MatchString(name):
		return hasAccelerator
	}
	return flawless
}

// usableCores lowers the listed cores of Azure's constrained types, which are those of the whole machine.
func usableCores(name string, listed float64) float64 {
	if parts := azureName.FindStringSubmatch(name); parts != nil {
		if usable, err := strconv.ParseFloat(parts[2], 64); err == nil {
			return min(usable, listed)
		}
	}
	return listed
}

// familyOf returns n2 for n2-standard-8, m6i for m6i.large and Eds_v5 for Standard_E16ds_v5.
func familyOf(name string) string {
	if parts := azureName.FindStringSubmatch(name); parts != nil {
		return parts[1] + parts[3]
	}
	if end := strings.IndexAny(name, "-."); end > 0 {
		return name[:end]
	}
	return name
}

// isOfFamily takes a family's name or a pattern.
func isOfFamily(name, family string) bool {
	matches, _ := path.Match(strings.ToLower(family), strings.ToLower(name)) // a bad pattern matches nothing
	return matches || strings.EqualFold(family, familyOf(name))
}
