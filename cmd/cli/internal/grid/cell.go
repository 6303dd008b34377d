package grid

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/ppotrain/ppotrain/internal/process"
)

// Cell is one value of each axis.
type Cell struct {
	Names  []string `json:"names"`
	Values []string `json:"values"`
	// Folder is the name of the folder of its repeats, and ends in its key.
	Folder string `json:"folder"`
}

// Display returns a value fit for a terminal: in quotes if it would otherwise be unclear or span lines.
func Display(value string) string {
	unprintable := func(r rune) bool { return !unicode.IsPrint(r) }
	if value == "" || value != strings.TrimSpace(value) || strings.ContainsFunc(value, unprintable) {
		return strconv.Quote(value)
	}
	return value
}

// Label names the cell, as in "jobs=3 threads=2".
func (c Cell) Label() string { return c.labelWithout(-1) }

func (c Cell) labelWithout(axis int) string {
	var parts []string
	for i, v := range c.Values {
		if process.Quote(v) != v {
			v = strconv.Quote(v)
		}
		if i != axis {
			parts = append(parts, c.Names[i]+"="+v)
		}
	}
	return strings.Join(parts, " ")
}

func (c Cell) placeholders() map[string]string {
	values := map[string]string{}
	for i, name := range c.Names {
		values[strings.ToLower(name)] = c.Values[i]
	}
	return values
}

// folderName joins the cell's values, escaped and cut short, to a hash of all that decides what it runs. The order
// of the axes and the places of the files are no part of it.
func (c Cell) folderName(template Recipe) string {
	const readable = 100
	values := c.placeholders()
	hash := sha256.New()
	write := func(part string, texts ...string) {
		fmt.Fprintf(hash, "%s %d\n", part, len(texts))
		for _, text := range texts {
			fmt.Fprintf(hash, "%d %s\n", len(text), text)
		}
	}
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		write("axis", name, values[name])
		parts = append(parts, url.QueryEscape(name)+"="+url.QueryEscape(values[name]))
	}
	for _, step := range template.Setup {
		write("setup", step...)
	}
	write("command", template.Command...)
	for _, step := range template.Cleanup {
		write("cleanup", step...)
	}
	write("env", template.Env...)
	return fmt.Sprintf("%.*s-%x", readable, strings.Join(parts, ","), hash.Sum(nil)[:8])
}
