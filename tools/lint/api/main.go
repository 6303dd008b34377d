// Command api fails if the module in the current folder has changed its exported API incompatibly. The judgement is
// apidiff's.
//
//	api SNAPSHOT      compares the module with a snapshot
//	api -w SNAPSHOT   writes one
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"go/token"
	"go/types"
	"log"
	"os"
	"strings"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"
)

func main() {
	log.SetFlags(0)
	write := flag.Bool("w", false, "write the snapshot")
	if flag.Parse(); flag.NArg() != 1 {
		log.Fatal("usage: api [-w] SNAPSHOT")
	}
	if err := run(flag.Arg(0), *write); err != nil {
		log.Fatal(err)
	}
}

func run(path string, write bool) error {
	current, err := snapshot(".")
	if err != nil {
		return err
	}
	if write {
		return os.WriteFile(path, current, 0o644)
	}
	released, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	changes, err := incompatible(released, current)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if len(changes) > 0 {
		return fmt.Errorf("the Go API is incompatible with %s; leave an alias or a forwarder in deprecated.go:\n  %s",
			path, strings.Join(changes, "\n  "))
	}
	return nil
}

// snapshot returns the API of the module in dir as export data, which names no file.
func snapshot(dir string) ([]byte, error) {
	const mode = packages.NeedName | packages.NeedTypes | packages.NeedModule
	loaded, err := packages.Load(&packages.Config{Mode: mode, Dir: dir}, "./...")
	if err != nil {
		return nil, err
	}
	if packages.PrintErrors(loaded) > 0 || len(loaded) == 0 {
		return nil, errors.New("found no module that compiles; run this in the module's root")
	}
	var data bytes.Buffer
	err = gcexportdata.Write(&data, token.NewFileSet(), flatten(loaded))
	return data.Bytes(), err
}

func incompatible(released, current []byte) (changes []string, err error) {
	var sides [2]*types.Package
	for i, data := range [][]byte{released, current} {
		sides[i], err = gcexportdata.Read(bytes.NewReader(data), token.NewFileSet(), map[string]*types.Package{}, flatPath)
		if err != nil {
			return nil, err
		}
	}
	for _, change := range apidiff.Changes(sides[0], sides[1]).Changes {
		if !change.Compatible {
			changes = append(changes, strings.ReplaceAll(change.Message, public, ""))
		}
	}
	return changes, nil
}
