package rpc

import (
	"bytes"
	"fmt"

	"connectrpc.com/connect"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

// HandlerOptions limit a request's size, also after it is unpacked, and read JSON strictly. A handler may take
// its request as an [Encoded].
func HandlerOptions(maxBytes int) connect.HandlerOption {
	const worthCompressing = 16 << 10
	return connect.WithHandlerOptions(connect.WithReadMaxBytes(maxBytes), connect.WithCompressMinBytes(worthCompressing),
		connect.WithCodec(binary{}), connect.WithCodec(strictJSON("json")), connect.WithCodec(strictJSON("json; charset=utf-8")))
}

// binary drops a field that it does not know.
type binary struct{}

func (binary) Name() string { return "proto" }

func (binary) Marshal(message any) ([]byte, error) {
	m, ok := message.(proto.Message)
	if !ok {
		return nil, fmt.Errorf("%T is no protobuf message", message)
	}
	return proto.Marshal(m)
}

func (binary) Unmarshal(data []byte, message any) error {
	switch m := message.(type) {
	case *Encoded:
		m.data = bytes.Clone(data)
		return nil
	case proto.Message:
		return proto.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(data, m)
	}
	return fmt.Errorf("%T is no protobuf message", message)
}

// strictJSON refuses a field that it does not know, where Connect's own codec would let a misspelt one pass for absent.
// It writes fields under their names in the schema.
type strictJSON string

func (c strictJSON) Name() string { return string(c) }

func (strictJSON) Marshal(message any) ([]byte, error) {
	m, ok := message.(proto.Message)
	if !ok {
		return nil, fmt.Errorf("%T is no protobuf message", message)
	}
	return protojson.MarshalOptions{UseProtoNames: true}.Marshal(m)
}

func (strictJSON) Unmarshal(data []byte, message any) error {
	switch m := message.(type) {
	case *Encoded:
		m.data = bytes.Clone(data)
		m.json = true
		return nil
	case proto.Message:
		return protojson.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), m)
	}
	return fmt.Errorf("%T is no protobuf message", message)
}
