package output

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"regexp"
)

// Beginning returns the kind of file whose first MiB matches a regular expression from its start.
func Beginning(name, pattern string) Kind {
	start := regexp.MustCompile(`\A(?:` + pattern + `)`)
	return Kind{Name: name, Holds: func(s Sample) bool { return start.Match(s.Head) }}
}

// Table returns the kind of CSV file whose header begins with some columns.
func Table(name, columns string) Kind { return Beginning(name, regexp.QuoteMeta(columns)+`[,\n]`) }

const sealMark = " checksum, by which ppotrain knows not to replace this file once it is edited: "

// Seal ends a text with a comment that holds its checksum. It is for files that users may make their own.
func Seal(text []byte, commentMark string) []byte {
	return fmt.Appendf(text, "%s%s%.8x\n", commentMark, sealMark, sha256.Sum256(text))
}

// Sealed returns the kind of file that has an unbroken [Seal], or else matches a regular expression from end to end, as
// those of a version without seals do.
func Sealed(name, commentMark, unsealed string) Kind {
	whole := regexp.MustCompile(`\A(?:` + unsealed + `)\z`)
	return Kind{Name: name, Holds: func(s Sample) bool {
		if !bytes.HasPrefix(s.Head, []byte(commentMark)) {
			return false
		}
		text, err := os.ReadFile(s.Path)
		if err != nil {
			return false
		}
		if end := bytes.LastIndex(text, []byte(commentMark+sealMark)); end >= 0 {
			return bytes.Equal(text, Seal(text[:end:end], commentMark))
		}
		return whole.Match(text)
	}}
}
