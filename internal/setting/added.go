package setting

import "flag"

// HashPrefix begins the stored text of a setting that is a file, which counts by its content.
const HashPrefix = "sha256:"

type added struct {
	flag.Value
	original string
	matters  func() bool // or nil, if it always does
}

// Added marks a setting that the first release did not have. original is the text of the value that behaves as that
// release did, which is what a stored run that lacks the setting means.
func Added(value flag.Value, original string) flag.Value { return added{value, original, nil} }

// AddedFor is [Added] for a setting that has an effect only while matters returns true.
func AddedFor(matters func() bool, value flag.Value, original string) flag.Value {
	return added{value, original, matters}
}

// AsReleased returns the names of a group's [Added] settings that behave as the first release did.
func AsReleased(group Binder) (names []string) {
	Bind(group).VisitAll(func(f *flag.Flag) {
		if a, ok := f.Value.(added); ok && (a.String() == a.original || (a.matters != nil && !a.matters())) {
			names = append(names, f.Name)
		}
	})
	return names
}

// Originals returns the original value of each [Added] setting of a group.
func Originals(group Binder) map[string]string {
	text := map[string]string{}
	Bind(group).VisitAll(func(f *flag.Flag) {
		if a, ok := f.Value.(added); ok {
			text[f.Name] = a.original
		}
	})
	return text
}
