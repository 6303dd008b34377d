package rpc

import (
	"bytes"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Encoded is a message as it arrived, but unpacked. A handler takes it in place of the message itself to find memory
// before it decodes, since two bytes can stand for over a hundred.
type Encoded struct {
	data []byte
	json bool
}

// Decode fills a message in.
func (e *Encoded) Decode(m proto.Message) error {
	if e.json {
		return strictJSON("").Unmarshal(e.data, m)
	}
	return binary{}.Unmarshal(e.data, m)
}

// The bytes that decoding allocates, with room for a list to grow.
const (
	messageBytes = 256 // also for a map, or in the binary form for each of its entries
	stringBytes  = 48  // without its text
	numberBytes  = 20
)

// DecodedBytes estimates from above the memory that Decode takes for a message of some type.
func (e *Encoded) DecodedBytes(message protoreflect.MessageDescriptor) int64 {
	if !e.json {
		return new(record).bytes(e.data, message)
	}
	count := func(mark string) int64 { return int64(bytes.Count(e.data, []byte(mark))) }
	return int64(len(e.data)) + messageBytes*count("{") + stringBytes*count(`"`)/2 + numberBytes*count(",")
}

// record counts the runs of packed numbers in a request, or in one element of a list of messages.
type record struct{ runs, runBytes int64 }

// usualRuns is more than any record has lists of numbers.
const usualRuns = 16

// bytes stops at what is malformed, as decoding does. The schema has no cycle, which bounds the depth.
func (r *record) bytes(data []byte, message protoreflect.MessageDescriptor) int64 {
	total := int64(messageBytes)
	for len(data) > 0 {
		number, kind, tagLength := protowire.ConsumeTag(data)
		if tagLength < 0 {
			break
		}
		length := protowire.ConsumeFieldValue(number, kind, data[tagLength:])
		if length < 0 {
			break
		}
		field := message.Fields().ByNumber(number)
		switch {
		case field != nil && kind == protowire.BytesType:
			content, _ := protowire.ConsumeBytes(data[tagLength:])
			total += r.fieldBytes(content, field)
		case field != nil && field.IsList():
			total += numberBytes
		}
		data = data[tagLength+length:]
	}
	return total
}

func (r *record) fieldBytes(content []byte, field protoreflect.FieldDescriptor) int64 {
	size := int64(len(content))
	switch field.Kind() {
	case protoreflect.MessageKind:
		if field.Cardinality() == protoreflect.Repeated {
			return new(record).bytes(content, field.Message())
		}
		return r.bytes(content, field.Message()) // if it comes again, it is merged
	case protoreflect.StringKind, protoreflect.BytesKind:
		return stringBytes + size
	case protoreflect.Int32Kind:
		size *= 4 // one may take a single byte
	case protoreflect.Int64Kind:
		size *= 8
	}
	// A list may come in many runs, and the decoder copies all of it for each.
	r.runs++
	r.runBytes += size
	if r.runs > usualRuns {
		return r.runBytes
	}
	return size
}
