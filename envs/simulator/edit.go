package simulator

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/internal/document"
)

func isJSON(name string, text []byte) bool {
	return strings.EqualFold(filepath.Ext(name), ".json") ||
		(bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) && json.Valid(text))
}

// setKey gives a key a value in a JSON file or a file of "key: value" lines. With add, the key need not be there yet.
func setKey(name string, text []byte, key, value string, add bool) ([]byte, error) {
	if !isJSON(name, text) {
		return setLine(text, key, value, add)
	}
	encode := func(old json.RawMessage) (json.RawMessage, error) {
		valid := json.Valid([]byte(value))
		switch {
		case bytes.HasPrefix(old, []byte(`"`)), !valid && (old == nil || string(old) == "null"):
			return []byte(quoted(value)), nil
		case !valid:
			return nil, fmt.Errorf("the key %.80q holds %.40s, so its value cannot be the text %.40q", key, old, value)
		}
		return []byte(value), nil
	}
	if add {
		encoded, _ := encode(nil)
		if fields := bytes.TrimRight(text, "}\n "); len(fields) > 0 {
			return fmt.Appendf(nil, "%s,\n  %s: %s\n}\n", fields, quoted(key), encoded), nil
		}
		return fmt.Appendf(nil, "{\n  %s: %s\n}\n", quoted(key), encoded), nil
	}
	if _, err := document.NewStream(text); err != nil {
		return nil, err
	}
	start, end, err := document.Locate(text, key)
	if err != nil {
		return nil, err
	}
	encoded, err := encode(text[start:end])
	return slices.Concat(text[:start], encoded, text[end:]), err
}

// setLine keeps the rest of the line, from a comment on.
func setLine(text []byte, key, value string, add bool) ([]byte, error) {
	line := regexp.MustCompile(`(?m)^[ \t]*` + regexp.QuoteMeta(key) + `[ \t]*[:=][ \t]*(.*?)[ \t]*(?:[ \t]#.*)?$`)
	found := line.FindAllSubmatchIndex(text, 2)
	switch {
	case len(found) == 1:
		before := text[:found[0][2]]
		if found[0][2] == found[0][3] && bytes.HasSuffix(before, []byte(":")) {
			value = " " + value
		}
		return fmt.Appendf(nil, "%s%s%s", before, value, text[found[0][3]:]), nil
	case len(found) > 1:
		return nil, fmt.Errorf("the key %.80q is on more than one line", key)
	case !add:
		return nil, fmt.Errorf("no line begins with the key %.80q", key)
	}
	text = bytes.TrimRight(text, "\n")
	if len(text) > 0 {
		return fmt.Appendf(nil, "%s\n%s: %s\n", text, key, value), nil
	}
	return fmt.Appendf(nil, "%s: %s\n", key, value), nil
}
