package document

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

// Locate returns where the value at a path lies in valid JSON. A path is keys and indices, as in links.2.bandwidth
// or links[2].bandwidth. In a list, a part may also be a test of the items, as in methods.name=ppo.time.
func Locate(text []byte, path string) (start, end int, err error) {
	start, end, found := locate(text, path)
	if !found {
		start, end, found = locate(text, strings.TrimPrefix(strings.NewReplacer("[", ".", "]", "").Replace(path), "."))
	}
	if !found {
		return 0, 0, fmt.Errorf("there is no key %.80q", path)
	}
	return start, end, nil
}

// Lookup returns the value that [Locate] finds, and a string without its quotes.
func Lookup(text []byte, path string) (string, error) {
	start, end, err := Locate(text, path)
	return plain(text[start:end]), err
}

func plain(value []byte) (text string) {
	if bytes.HasPrefix(value, []byte(`"`)) && json.Unmarshal(value, &text) == nil {
		return text
	}
	return string(value)
}

// locate takes a key with a dot in it as it is, before it takes the dot for a step down.
func locate(text []byte, path string) (start, end int, found bool) {
	tested, _, isTest := strings.Cut(path, "=")
	eachMember(text, func(key string, inList bool, from, to int) bool {
		if inList && isTest && !strings.Contains(tested, ".") {
			a, b, has := locate(text[from:to], tested)
			if !has {
				return true
			}
			key = tested + "=" + plain(text[from+a:from+b])
		}
		if key == path {
			start, end, found = from, to, true
			return false
		}
		if rest, below := strings.CutPrefix(path, key+"."); below && !found {
			start, end, found = locate(text[from:to], rest)
			start += from
			end += from
		}
		return true
	})
	return start, end, found
}

// eachMember visits an object's values or a list's items, whose keys are their indices, until visit returns false.
func eachMember(text []byte, visit func(key string, inList bool, start, end int) bool) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	opening, _ := decoder.Token()
	inList := opening == json.Delim('[')
	for index := 0; (inList || opening == json.Delim('{')) && decoder.More(); index++ {
		key := strconv.Itoa(index)
		if !inList {
			token, _ := decoder.Token()
			key, _ = token.(string)
		}
		var value json.RawMessage
		if decoder.Decode(&value) != nil {
			return
		}
		if end := int(decoder.InputOffset()); !visit(key, inList, end-len(value), end) {
			return
		}
	}
}
