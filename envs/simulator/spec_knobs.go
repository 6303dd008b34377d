package simulator

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ppotrain/ppotrain/internal/document"
	"github.com/ppotrain/ppotrain/internal/quantity"
)

var knobSchema = document.Schema{Keys: [][]string{
	{"name"}, {"choices", "values"}, {"range"}, {"step"}, {"factor"}, {"file"}, {"key", "keys"},
}}

// parseKnobs takes a list of knobs, or a map from each name to its fields or to its choices alone.
func (s *spec) parseKnobs(node *document.Node) error {
	if node.Kind == document.Scalar {
		return fmt.Errorf("line %d: expected a list of knobs, such as {name: threads, range: [1, 8]}", node.Line)
	}
	items := slices.Clone(node.Items)
	for _, field := range node.Fields {
		fields := []document.Field{document.TextField("name", field.Key, field.Line)}
		if field.Value.Kind != document.Map {
			fields = append(fields, document.Field{Key: "choices", Line: field.Line, Value: field.Value})
		}
		fields = append(fields, field.Value.Fields...)
		items = append(items, &document.Node{Kind: document.Map, Line: field.Line, Fields: fields})
	}
	for _, item := range items {
		record, err := knobSchema.Record(item)
		if err != nil {
			return err
		}
		k := knobSpec{Knob: Knob{Name: record.Value("name").Text}, line: record.Line, file: record.Value("file").Text}
		k.keys, err = texts(record.Value("key"), "key")
		if err != nil {
			return err
		}
		k.Values, err = knobValues(record)
		if err != nil {
			return fmt.Errorf("line %d: knob %.80q: %w", k.line, k.Name, err)
		}
		if len(k.keys) == 0 {
			k.keys = []string{k.Name}
		}
		s.knobs = append(s.knobs, k)
	}
	return nil
}

func knobValues(record document.Record) (values []string, err error) {
	choices, ends := record.Value("choices"), record.Value("range")
	stepped := record.Value("step").Kind != document.Null || record.Value("factor").Kind != document.Null
	switch {
	case ends.Kind != document.Null && choices.Kind == document.Null:
		return rangeValues(record)
	case ends.Kind != document.Null || stepped || len(choices.Items) == 0:
		return nil, errors.New("give either a list of choices, or a range with a step or a factor")
	case len(choices.Items) > maxValues:
		return nil, fmt.Errorf("it passes the limit of %d values", maxValues)
	}
	for _, item := range choices.Items {
		value := item.Text
		if item.Kind == document.List {
			value = asJSON(item)
		}
		if value == "" || strings.ContainsAny(value, "\n\r\x00") || slices.Contains(values, value) {
			return nil, fmt.Errorf("the choice %.40q is empty, a map, more than one line, or there twice", value)
		}
		values = append(values, value)
	}
	return values, nil
}

// asJSON writes a list in which whatever is not a JSON number or word is text. It is empty if the list holds a map.
func asJSON(node *document.Node) string {
	switch node.Kind {
	case document.Map:
		return ""
	case document.List:
		var items []string
		for _, item := range node.Items {
			items = append(items, asJSON(item))
			if items[len(items)-1] == "" {
				return ""
			}
		}
		return "[" + strings.Join(items, ",") + "]"
	}
	if json.Valid([]byte(node.Text)) {
		return node.Text
	}
	return quoted(node.Text)
}

func quoted(text string) string {
	encoded, _ := json.Marshal(text) // text always encodes
	return string(encoded)
}

func rangeValues(record document.Record) (values []string, err error) {
	const largest = 1 << 53
	ends := record.Value("range").Items
	if len(ends) != 2 {
		return nil, errors.New("a range is its lowest and its highest whole number, as in [1, 16]")
	}
	var numbers [4]int64
	stepText := cmp.Or(record.Value("step").Text, "0")
	factorText := cmp.Or(record.Value("factor").Text, "1")
	for i, text := range []string{ends[0].Text, ends[1].Text, stepText, factorText} {
		numbers[i], err = quantity.Whole[int64](text)
		if err != nil || numbers[i] < -largest || numbers[i] > largest {
			return nil, fmt.Errorf("%.40q is not a whole number; list other numbers as choices", text)
		}
	}
	low := numbers[0]
	high := numbers[1]
	step := numbers[2]
	factor := numbers[3]
	if record.Value("step").Kind == document.Null && record.Value("factor").Kind == document.Null {
		step = 1
	}
	adds := step > 0 && factor == 1
	multiplies := step == 0 && factor > 1 && factor <= 1000 && low > 0
	if low > high || adds == multiplies {
		return nil, errors.New("a range must rise, by a positive step or, from 1 up, by a factor of 2 to 1000")
	}
	for v := low; v <= high; v = v*factor + step {
		values = append(values, strconv.FormatInt(v, 10))
		if len(values) > maxValues {
			return nil, fmt.Errorf("it passes the limit of %d values; give it a step or a factor", maxValues)
		}
	}
	return values, nil
}
