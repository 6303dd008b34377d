package rpc_test

import (
	"fmt"
	"testing"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/ppotrain/ppotrain/cmd/cli/internal/wire"
	"github.com/ppotrain/ppotrain/internal/reference"
)

func TestTheReleasedSchemaRemains(t *testing.T) {
	file, schema := wire.File_ppotrain_v1_ppotrain_proto, schema{}
	schema.addTypes(file.Messages(), file.Enums())
	for i := range file.Services().Len() {
		methods := file.Services().Get(i).Methods()
		for j := range methods.Len() {
			m := methods.Get(j)
			schema[string(m.FullName())] = fmt.Sprintf("rpc (%s) returns (%s)",
				argument(m.Input(), m.IsStreamingClient()), argument(m.Output(), m.IsStreamingServer()))
		}
	}
	reference.KeepsRelease(t, "schema.txt", schema)
}

// schema describes each declaration, by its full name, as far as a client in binary or in JSON depends on it.
type schema map[string]string

func (s schema) addTypes(messages protoreflect.MessageDescriptors, enums protoreflect.EnumDescriptors) {
	for i := range enums.Len() {
		values := enums.Get(i).Values()
		for j := range values.Len() {
			s[string(values.Get(j).FullName())] = fmt.Sprint(enums.Get(i).Name(), " = ", values.Get(j).Number())
		}
	}
	for i := range messages.Len() {
		m := messages.Get(i)
		s[string(m.FullName())] = "message"
		for j := range m.Fields().Len() {
			f := m.Fields().Get(j)
			s[string(f.FullName())] = fmt.Sprintf("%s%s %s = %d", label(f), typeName(f), f.JSONName(), f.Number())
		}
		s.addTypes(m.Messages(), m.Enums()) // a map's key and value are the fields of a nested message
	}
}

func label(f protoreflect.FieldDescriptor) string {
	switch {
	case f.IsMap():
		return "map "
	case f.IsList():
		return "repeated "
	case f.HasOptionalKeyword():
		return "optional "
	case f.ContainingOneof() != nil:
		return fmt.Sprintf("oneof %s ", f.ContainingOneof().Name())
	}
	return ""
}

func typeName(f protoreflect.FieldDescriptor) string {
	switch {
	case f.Message() != nil:
		return string(f.Message().FullName())
	case f.Enum() != nil:
		return string(f.Enum().FullName())
	}
	return f.Kind().String()
}

func argument(m protoreflect.MessageDescriptor, streamed bool) string {
	if streamed {
		return "stream " + string(m.FullName())
	}
	return string(m.FullName())
}
