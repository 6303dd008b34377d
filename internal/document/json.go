package document

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
)

// Stream reads JSON a value at a time, for files whose tree would be too large.
type Stream struct {
	decoder      *json.Decoder
	text         []byte
	offset, line int // the last place asked for
}

// NewStream checks the syntax of all the text, so that later errors are only about what the values mean.
func NewStream(text []byte) (*Stream, error) {
	if !json.Valid(text) {
		err := json.Unmarshal(text, new(struct{}))
		if syntax := new(json.SyntaxError); errors.As(err, &syntax) {
			err = fmt.Errorf("line %d: bad JSON: %w", 1+bytes.Count(text[:max(syntax.Offset-1, 0)], []byte("\n")), err)
		}
		return nil, err
	}
	return &Stream{decoder: json.NewDecoder(bytes.NewReader(text)), text: text, line: 1}, nil
}

// next returns the first byte of the next value.
func (s *Stream) next() byte {
	end := max(s.offset, int(s.decoder.InputOffset()))
	for end < len(s.text)-1 && strings.IndexByte(" \t\r\n,:", s.text[end]) >= 0 {
		end++
	}
	end = min(end, len(s.text)-1)
	s.line += bytes.Count(s.text[s.offset:end], []byte("\n"))
	s.offset = end
	return s.text[end]
}

// Line returns the line on which the next value begins.
func (s *Stream) Line() int {
	s.next()
	return s.line
}

// Object reads an object, or null. For each key, visit must read or skip the value.
func (s *Stream) Object(visit func(key string) error) error {
	return s.each('{', "an object", func() error {
		token, err := s.decoder.Token()
		if err != nil {
			return err
		}
		key, _ := token.(string)
		return visit(key)
	})
}

// Array reads an array, or null. Each call of visit must read or skip one value.
func (s *Stream) Array(visit func() error) error { return s.each('[', "a list", visit) }

func (s *Stream) each(opener byte, what string, visit func() error) error {
	if first := s.next(); first == 'n' {
		return s.Skip()
	} else if first != opener {
		return fmt.Errorf("line %d: expected %s", s.line, what)
	}
	_, err := s.decoder.Token()
	for err == nil && s.decoder.More() {
		err = visit()
	}
	if err == nil {
		_, err = s.decoder.Token()
	}
	return err
}

// Skip passes over the next value.
func (s *Stream) Skip() error { return s.decoder.Decode(new(json.RawMessage)) }

// Decode reads the next value as encoding/json does.
func Decode[T any](s *Stream, into *T) error {
	line := s.Line()
	err := s.decoder.Decode(into)
	if wrong := new(json.UnmarshalTypeError); errors.As(err, &wrong) {
		names := map[reflect.Kind]string{reflect.String: "text", reflect.Slice: "a list", reflect.Struct: "an object"}
		want := names[wrong.Type.Kind()]
		if want == "" || wrong.Type == reflect.TypeFor[json.Number]() {
			want = "a number"
		}
		err = fmt.Errorf("expected %s, but found a JSON %s", want, wrong.Value)
		if wrong.Field != "" {
			err = fmt.Errorf("%s: %w", wrong.Field, err)
		}
	}
	if err != nil {
		return fmt.Errorf("line %d: %w", line, err)
	}
	return nil
}
