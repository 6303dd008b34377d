package document

import (
	"fmt"
	"strings"
	"testing"
)

func TestValuesKeepTheirTextAndLine(t *testing.T) {
	for _, text := range []string{
		"a:\n  - 1.10\n  - no\nb: null\n",
		"{\"a\": [\n\t1.10,\n\t\"no\"],\n\"b\": null}",
	} {
		root, err := Parse([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		items, b := root.Fields[0].Value.Items, root.Fields[1]
		got := fmt.Sprintf("%s@%d %s@%d %s@%d", items[0].Text, items[0].Line, items[1].Text, items[1].Line, b.Key, b.Line)
		if got != "1.10@2 no@3 b@4" || b.Value.Kind != Null {
			t.Errorf("%q gave %s, and a b of kind %d", text, got, b.Value.Kind)
		}
	}
}

func TestLimitsAreEnforced(t *testing.T) {
	doubling := "- &a0 [x, x]\n"
	for i := range 60 {
		doubling += fmt.Sprintf("- &a%d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for _, c := range [][2]string{
		{doubling, "limit of 3000000 values, with its aliases expanded"},
		{"&a [*a]", `line 1: the alias "a" is inside its own anchor`},
		{"a: {<<: 1}", "line 1: << takes a map"},
		{"{[a]: 1}", "line 1: a key must be plain text"},
		{strings.Repeat("[", 40) + strings.Repeat("]", 40), "line 1: the nesting passes the limit of 32 levels"},
		{strings.Repeat("- ", 40) + "a", "line 1: the nesting passes the limit of 32 levels"},
		{strings.Repeat("[", 1<<20), "exceeded max depth"},
		{"[" + strings.Repeat("a,", usualLimits.Values+1) + "]", "limit of 3000000 values"},
	} {
		if _, err := Parse([]byte(c[0])); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.40q: want an error with %q, got %v", c[0], c[1], err)
		}
	}
}
