package setting

import "flag"

// HashPrefix begins the stored text of a setting that is a file, which counts by its content.
const HashPrefix = "sha256:"

type added struct {
	flag.Value
	original string
}

// Added marks a setting that the first release did not have. original is the text of the value that behaves as that
// release did, which is what a stored run that lacks the setting means.
func Added(value flag.Value, original string) flag.Value { return added{value, original} }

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
