package gen

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// CheckFamilies looks for a misspelt family in a shop that has passed Check, since its set-ups would be lost in
// silence. Where a name may as well be meant, it gives a warning. If the jobs are only a few of the shop's, the set-ups may
// name any others.
func (s *Shop) CheckFamilies(fewJobs bool) (warnings []string, err error) {
	if len(s.Setups) == 0 {
		return nil, nil
	}
	table := newFamilyTable(s.Setups)
	used := nameSet{}
	for j := range s.Jobs {
		used[s.Jobs[j].FamilyName()] = true
	}
	for _, machine := range s.Machines {
		used[machine.Family] = true
	}
	delete(used, "")
	if err := table.checkUnused(s.Setups, used); err != nil && !fewJobs {
		return nil, err
	}
	free := nameSet{} // families that need no set-up
	for j := range s.Jobs {
		job := &s.Jobs[j]
		if err := table.checkGiven(job.Family); err != nil {
			return nil, ShopError{fmt.Errorf("job %.80q: %w", job.Name, err), JobTable, j}
		}
		if table.partners[job.FamilyName()] == nil {
			free[job.FamilyName()] = true
		}
	}
	for m, machine := range s.Machines {
		if err := table.checkGiven(machine.Family); err != nil {
			return nil, ShopError{fmt.Errorf("machine %.80q: %w", machine.Name, err), MachineTable, m}
		}
	}
	if len(free) > 0 {
		warnings = append(warnings, fmt.Sprintf("no set-up names the family of some jobs, so they need none: %s",
			QuotedNames(slices.Sorted(maps.Keys(free)), ", ")))
	}
	return warnings, nil
}

// familyTable is what the set-ups say about the families' names.
type familyTable struct {
	// partners has, for each family, the others with which it shares a row.
	partners map[string]nameSet
	names    []string
	// complete says that there is a row from each of several families to each other.
	complete bool
	cleared  nameSet // by checkGiven
}

func newFamilyTable(setups []Setup) *familyTable {
	t := &familyTable{partners: map[string]nameSet{}, cleared: nameSet{"": true}}
	pairs := map[[2]string]bool{}
	for _, row := range setups {
		for _, name := range [...]string{row.From, row.To} {
			if t.partners[name] == nil {
				t.partners[name] = nameSet{}
				t.names = append(t.names, name)
			}
		}
		if row.From != row.To {
			t.partners[row.From][row.To] = true
			t.partners[row.To][row.From] = true
			pairs[[2]string{row.From, row.To}] = true
		}
	}
	t.complete = len(pairs) > 0 && len(pairs) == len(t.names)*(len(t.names)-1)
	return t
}

// checkUnused looks at the families that no job or machine has. A factory's table serves many weeks' orders, so one
// that has rows with several others belongs there, provided that the table applies to some job.
func (t *familyTable) checkUnused(setups []Setup, used nameSet) error {
	applies := slices.ContainsFunc(t.names, func(name string) bool { return used[name] })
	for index, row := range setups {
		for _, name := range [...]string{row.From, row.To} {
			if !used[name] && (!applies || len(t.partners[name]) < 2 && !t.complete) {
				err := fmt.Errorf("a set-up names the unknown family %.80q; the jobs and machines have %s",
					name, QuotedNames(slices.Sorted(maps.Keys(used)), ", "))
				return ShopError{err, SetupTable, index}
			}
		}
	}
	return nil
}

// checkGiven looks at the family of a job or a machine.
func (t *familyTable) checkGiven(family string) error {
	if t.partners[family] != nil || t.cleared[family] {
		return nil
	}
	resembles := len(t.cleared) < MaxFamilies && slices.ContainsFunc(t.names, func(name string) bool {
		return isSlip(family, name)
	})
	if t.complete || resembles {
		return fmt.Errorf("unknown family %.80q; the set-ups name %s. If it needs none, give it a row with a duration of 0",
			family, QuotedNames(t.names, ", "))
	}
	t.cleared[family] = true
	return nil
}

// isSlip reports whether two words differ only in letter case and one slip of the keys. Digits tell real names apart.
func isSlip(first, second string) bool {
	a := []rune(strings.ToLower(first))
	b := []rune(strings.ToLower(second))
	long := max(len(a), len(b)) >= 3
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	if len(a)+len(b) == 0 {
		return true
	}
	swapped := len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
	return long && (swapped || len(a)+len(b) == 1) && !slices.ContainsFunc(slices.Concat(a, b), unicode.IsDigit)
}
