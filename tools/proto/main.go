// Command proto writes cmd/cli/internal/wire from the protobuf schema. It stands in for protoc, so that Go is all it takes.
package main

import (
	"bytes"
	"context"
	"errors"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/bufbuild/protocompile"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/pluginpb"
)

const root, schema = "../..", "ppotrain/v1/ppotrain.proto"

func main() {
	compiler := protocompile.Compiler{
		Resolver: &protocompile.SourceResolver{ImportPaths: []string{filepath.Join(root, "proto")}}, SourceInfoMode: protocompile.SourceInfoStandard,
	}
	files, err := compiler.Compile(context.Background(), schema)
	if err == nil {
		file := protodesc.ToFileDescriptorProto(files[0])
		err = errors.Join(generate(file, "protoc-gen-go", ""), generate(file, "protoc-gen-connect-go", ",package_suffix=,simple"))
	}
	if err != nil {
		log.Fatal(err)
	}
}

func generate(file *descriptorpb.FileDescriptorProto, plugin, options string) error {
	request, err := proto.Marshal(&pluginpb.CodeGeneratorRequest{
		FileToGenerate: []string{schema}, ProtoFile: []*descriptorpb.FileDescriptorProto{file}, Parameter: new("module=github.com/ppotrain/ppotrain" + options),
	})
	if err != nil {
		return err
	}
	cmd := exec.Command("go", "tool", plugin)
	cmd.Stdin = bytes.NewReader(request)
	cmd.Stderr = os.Stderr
	output, err := cmd.Output()
	var response pluginpb.CodeGeneratorResponse
	err = errors.Join(err, proto.Unmarshal(output, &response))
	if response.Error != nil {
		return errors.New(response.GetError())
	}
	for _, written := range response.GetFile() {
		err = errors.Join(err, os.WriteFile(filepath.Join(root, written.GetName()), []byte(written.GetContent()), 0o644))
	}
	return err
}
