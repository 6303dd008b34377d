package raw

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/ppotrain/ppotrain/envs"
	"github.com/ppotrain/ppotrain/internal/textfile"
)

const maxDatasetBytes = 1 << 30

// ReadDataset reads a JSON list of instances. A file that holds an object is one instance.
func (p *problem) ReadDataset(path string) (instances []envs.Instance, _ error) {
	data, err := textfile.Read(path, maxDatasetBytes)
	if err != nil {
		return nil, err
	}
	items, err := splitDataset(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for i, item := range items {
		raw, err := p.source.Decode(item)
		if err != nil {
			return nil, fmt.Errorf("%s: instance %d: %w", path, i, err)
		}
		instances = append(instances, &instance{problem: p, raw: raw, view: p.own})
	}
	return instances, nil
}

func splitDataset(data []byte) ([]json.RawMessage, error) {
	var compact bytes.Buffer
	var whole json.RawMessage
	err := json.Unmarshal(data, &whole)
	if syntax, is := errors.AsType[*json.SyntaxError](err); is {
		line := 1 + bytes.Count(data[:syntax.Offset], []byte("\n"))
		return nil, fmt.Errorf("line %d: %w; expected a JSON list of instances", line, err)
	}
	if err := json.Compact(&compact, whole); err != nil {
		return nil, err
	}
	if whole[0] == '{' {
		return []json.RawMessage{compact.Bytes()}, nil
	}
	var items []json.RawMessage
	err = json.Unmarshal(compact.Bytes(), &items)
	if err != nil || len(items) == 0 {
		return nil, errors.New("expected a JSON list of at least one instance")
	}
	return items, nil
}

// WriteDataset puts each instance on a line of its own.
func (p *problem) WriteDataset(w io.Writer, count int, instanceAt func(index int) (envs.Instance, error)) error {
	before := "[\n"
	for i := range count {
		in, err := instanceAt(i)
		if err != nil {
			return err
		}
		text, err := in.(*instance).raw.JSON()
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintf(w, "%s%s", before, text); err != nil {
			return err
		}
		before = ",\n"
	}
	_, err := io.WriteString(w, "\n]\n")
	return err
}
