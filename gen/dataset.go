package gen

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"github.com/ppotrain/ppotrain/gen/internal/npz"
	"github.com/ppotrain/ppotrain/internal/fault"
)

// Limits on a dataset.
const (
	// MaxInstances is the most instances that a dataset may hold.
	MaxInstances = 1_000_000
	// maxValues bounds a dataset's tasks, its edges and its device features, each over all instances.
	maxValues = 1 << 25
)

// A dataset's format version is its zip comment, so that it has the published keys and no others. A file without
// one, as NumPy writes it, is version 1. Version 2 is for workflows that use the fields of machines, and for
// placements that the published arrays cannot hold.
const (
	versionPrefix                   = "ppotrain dataset "
	datasetVersion, extendedVersion = 1, 2
)

func newDataset(w io.Writer) *npz.Writer { return newDatasetOf(datasetVersion, w) }

func newDatasetOf(version int, w io.Writer) *npz.Writer {
	return npz.NewWriter(w, versionPrefix+strconv.Itoa(version))
}

func checkVersion(archive *npz.Archive) error {
	latest := datasetVersion
	if kind := kindOf(archive); kind == placementKind || kind == workflowKind {
		latest = extendedVersion
	}
	text, ours := strings.CutPrefix(archive.Comment, versionPrefix)
	version, _ := strconv.Atoi(text)
	switch {
	case ours && version > latest:
		return fault.TooNew(version, latest)
	case ours && version < datasetVersion:
		return fmt.Errorf("the archive's comment gives the unknown format version %.40q", text)
	}
	return nil
}

// writeEach adds an array to which each of count instances contributes in turn, so that only one is held at a time.
func writeEach[I any, T npz.Element](archive *npz.Writer, key string, shape []int,
	count int, instance func(index int) (I, error), contribute func(instance I, put func([]T) error) error) {
	npz.Stream(archive, key, shape, func(put func([]T) error) error {
		for i := range count {
			one, err := instance(i)
			if err == nil {
				err = contribute(one, put)
			}
			if err != nil {
				return fmt.Errorf("instance %d: %w", i, err)
			}
		}
		return nil
	})
}

// readDataset decodes the file at path, which must be of a kind unless that is empty, and puts its name
// before any error.
func readDataset[T Placement | *Workflow | *Shop | Workload](path, kind string,
	decode func(*npz.Archive) ([]T, error)) (instances []T, err error) {
	defer func() {
		if cause := new(fs.PathError); errors.As(err, &cause) {
			err = cause.Err
		}
		if err != nil {
			err = fmt.Errorf("%s: %w", path, err)
		}
	}()
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("expected an npz file, found a folder, pipe or device")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	archive, err := npz.Open(file, info.Size())
	if err != nil {
		return nil, err
	}
	if err := checkVersion(archive); err != nil {
		return nil, err
	}
	if found := kindOf(archive); kind != "" && found != kind {
		return nil, otherKind(found, kind)
	}
	return decode(archive)
}

func otherKind(found, wanted string) error {
	return fmt.Errorf("this is a dataset of the environment %s, not of %s", found, wanted)
}

// The environments that have datasets.
const (
	placementKind = "placement"
	workflowKind  = "workflow"
	shopKind      = "shop"
	workloadKind  = "cluster"
)

func kindOf(archive *npz.Archive) string {
	has := func(key string) bool { return indexOfKey(archive.Keys(), key) >= 0 }
	switch {
	case has("adj"):
	case has(modesKey):
		return shopKind
	case has(sizesKey):
		return workflowKind
	case has(jobsKey):
		return workloadKind
	}
	return placementKind
}

// DatasetEnv returns the environment whose instances an npz file holds: placement, workflow, shop or cluster.
func DatasetEnv(path string) (env string, err error) {
	_, err = readDataset(path, "", func(archive *npz.Archive) ([]Placement, error) {
		env = kindOf(archive)
		return nil, nil
	})
	return env, err
}
