package pictures

import "strings"

// ShortNames maps each name to the fewest of its last parts that no other name ends in. Nextflow joins the parts of
// a process's name with colons, and they are mostly the same.
func ShortNames(names []string) map[string]string {
	const mostParts = 8
	endings := func(name string) (all []string) {
		for i := strings.LastIndex(name, ":"); i >= 0 && len(all) < mostParts; i = strings.LastIndex(name[:i], ":") {
			all = append(all, name[i+1:])
		}
		return append(all, name)
	}
	users := map[string]int{"": 2}
	short := map[string]string{}
	for _, name := range names {
		for _, ending := range endings(name) {
			users[ending]++
		}
	}
	for _, name := range names {
		for _, ending := range endings(name) {
			short[name] = ending
			if users[ending] == 1 {
				break
			}
		}
	}
	return short
}
