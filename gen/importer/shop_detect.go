package importer

import (
	"regexp"
	"slices"

	"github.com/ppotrain/ppotrain/internal/document"
	"github.com/ppotrain/ppotrain/internal/table"
)

var (
	machineField = regexp.MustCompile(`(?im)"machine(_?id)?"|(^|[-{,])\s*'?machine(_?id)?'?\s*:`)
	shopField    = regexp.MustCompile(
		`(?i)"(duration|processing|operations)[^"\n]*"|\b(duration|processing|operations)\w*'?\s*:`)
)

var (
	spacedHeader = regexp.MustCompile(`(?im)^ *job(_?id)?( +\w+)* +machine(_?id)?( +\w+)* *$`)
	spacedGap    = regexp.MustCompile(`(\S) +`)
)

// withTabs puts tabs between the cells of a table that has spaces there, and returns other text as it is.
func withTabs(text []byte) []byte {
	if !spacedHeader.Match(text[:min(len(text), 8<<10)]) || isShopTable(text) {
		return text
	}
	return spacedGap.ReplaceAll(text, []byte("$1\t"))
}

// isShopTable reports whether the text lists operations, each with its machine, as CSV, YAML or JSON.
func isShopTable(text []byte) bool {
	has := func(header, spellings []string) bool {
		return slices.ContainsFunc(header, func(cell string) bool {
			return slices.ContainsFunc(spellings, func(name string) bool { return table.Key(name) == table.Key(cell) })
		})
	}
	if document.Resembles(text) && machineField.Match(text) && shopField.Match(text) {
		return true
	}
	isHeader := func(header []string) bool { return has(header, jobKeys) && has(header, machineKeys) }
	return table.Find(text, isHeader) != nil
}
