package validate

import (
	"cmp"
	"hash/fnv"
	"slices"
)

// stream returns the counter of an instance's random numbers.
func (e Evaluation) stream(instance int) int {
	if e.Identities == nil {
		return instance
	}
	hash := fnv.New64()
	_, _ = hash.Write([]byte(e.Identities[instance].Content)) // a hash takes everything
	return int(hash.Sum64())
}

// Counted returns the indices of the instances that count, in order: one for all the copies of each. Which of its
// numberings stands for an instance does not depend on their positions.
func (e Evaluation) Counted() (kept []int) {
	kept = indices(len(e.Instances))
	if e.Identities == nil {
		return kept
	}
	kept = slices.CompactFunc(e.byContent(kept), func(a, b int) bool {
		return e.Identities[a].Content == e.Identities[b].Content
	})
	slices.Sort(kept)
	return kept
}

// byContent returns the positions in a list of instances, in an order that follows from their identities.
func (e Evaluation) byContent(instances []int) []int {
	order := indices(len(instances))
	if e.Identities != nil {
		ids := pick(e.Identities, instances)
		slices.SortStableFunc(order, func(a, b int) int {
			return cmp.Or(cmp.Compare(ids[a].Content, ids[b].Content), cmp.Compare(ids[a].Whole, ids[b].Whole))
		})
	}
	return order
}

// on returns the entry's answers to some instances.
func (entry Entry) on(instances []int) Entry {
	entry.Runs = slices.Clone(entry.Runs)
	for r, run := range entry.Runs {
		entry.Runs[r] = pick(run, instances)
	}
	return entry
}

func indices(count int) []int {
	all := make([]int, count)
	for i := range all {
		all[i] = i
	}
	return all
}

// pick returns the items at some indices, or nil if there are no items.
func pick[T any](items []T, at []int) (picked []T) {
	if items == nil {
		return nil
	}
	for _, i := range at {
		picked = append(picked, items[i])
	}
	return picked
}
