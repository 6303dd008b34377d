package owndata

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/gen/importer"
	"github.com/ppotrain/ppotrain/internal/atomicfile"
	"github.com/ppotrain/ppotrain/internal/setting"
)

const maxFiles = 100_000

// Files lists what some paths, which are joined by commas, hold: each file, and those in a folder at any depth, in
// order of name. A run of Snakemake counts as one file, as does a shop's folder of tables.
// The platform, which may be empty, is left out of a folder.
func Files(paths, platform string) (files []string, _ error) {
	for _, root := range setting.Paths(paths) {
		if info, err := os.Stat(root); err != nil || !info.IsDir() || isOneInstance(root) {
			files = append(files, root) // its reader reports any fault
			continue
		}
		before := len(files)
		err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
			path := filepath.Join(root, name)
			switch {
			case err != nil || name == ".":
				return err
			case len(files) == maxFiles:
				return fmt.Errorf("the files pass the limit of %d", maxFiles)
			case entry.IsDir() && isHidden(entry.Name()):
				return fs.SkipDir
			case entry.IsDir() && isOneInstance(path):
				files = append(files, path)
				return fs.SkipDir
			case !entry.IsDir() && !isCompanion(entry.Name()) && !atomicfile.Same(path, platform):
				files = append(files, path)
			}
			return nil
		})
		if err == nil && len(files) == before {
			err = errors.New("the folder holds no file of instances")
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", root, err)
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%q names no file", paths)
	}
	return files, nil
}

func isOneInstance(dir string) bool { return isSnakemakes(dir) || importer.IsShopFolder(dir) }

func isSnakemakes(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, ".snakemake"))
	return err == nil || filepath.Base(dir) == ".snakemake"
}

// isHidden also takes in what archivers and editors leave behind.
func isHidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "__") || strings.Trim(name, "~") != name
}

// isCompanion reports whether a file is one that is kept beside data. Nextflow's drawing is read with its trace.
func isCompanion(name string) bool {
	name = strings.ToLower(name)
	extension := filepath.Ext(name)
	others := []string{".md", ".pdf", ".png", ".svg", ".jpg", ".html", ".dot", ".mmd", ".py", ".sh", ".ipynb", ".ini", ".db"}
	return isHidden(name) || slices.Contains(others, extension) ||
		slices.Contains([]string{"readme", "license", "licence"}, strings.TrimSuffix(name, extension))
}

// IsArchive reports whether a file is to be read as an npz dataset. It goes by the content, and else by the name.
func IsArchive(path string) bool {
	return HoldsArchive(path) || strings.EqualFold(filepath.Ext(path), ".npz")
}

// HoldsArchive is [IsArchive] by a file's first bytes alone.
func HoldsArchive(path string) bool {
	start := make([]byte, 6)
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() { // a pipe can be read only once
		if file, err := os.Open(path); err == nil {
			defer file.Close()
			_, _ = file.Read(start) // a shorter file matches nothing
		}
	}
	return string(start[:4]) == "PK\x03\x04" || string(start) == "\x93NUMPY"
}
