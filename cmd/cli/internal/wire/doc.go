// Package wire is the Go side of proto/ppotrain/v1/ppotrain.proto. "make generate" writes its other files.
package wire
