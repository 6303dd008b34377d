package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/ppotrain/ppotrain/internal/atomicfile"
)

// planSuffix ends the name of a plan that is named after its input.
const planSuffix = ".front.json"

// sourcesFolder lies beside such plans. Its file for each name says which input has that name.
const sourcesFolder = ".sources"

// planName is the name of an input's plan in a folder.
type planName struct {
	folder, name string
	source       string // the input, as seen from the folder
}

// namePlan gives an input the name that it prefers, unless another input has that. Then it adds the input's own folder,
// and then a number. So an input keeps its name from one command to the next.
func namePlan(folder, preferred, input string) planName {
	n := planName{folder: folder, name: preferred, source: sourceOf(input, folder)}
	longer := withFolder(input)
	for number := 1; n.taken(); number++ {
		n.name = longer
		if number > 1 {
			n.name += "-" + strconv.Itoa(number)
		}
	}
	return n
}

func (n planName) path() string   { return filepath.Join(n.folder, n.name+planSuffix) }
func (n planName) record() string { return filepath.Join(n.folder, sourcesFolder, n.name) }

func (n planName) taken() bool {
	source, err := os.ReadFile(n.record())
	return err == nil && string(source) != n.source
}

// claim records whose name it is. Of two commands that claim one name at once, the second fails.
func (n planName) claim() error {
	if err := atomicfile.MakeDir(filepath.Dir(n.record())); err != nil {
		return fmt.Errorf("cannot write %s: %w", n.path(), err)
	}
	file, err := os.OpenFile(n.record(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	switch {
	case errors.Is(err, fs.ErrExist) && n.taken():
		return errNameTaken
	case errors.Is(err, fs.ErrExist):
		return nil
	case err != nil:
		return err
	}
	_, err = file.WriteString(n.source)
	return errors.Join(err, file.Close())
}

var errNameTaken = errors.New("another input has taken the plan's name")

// sourceOf spells an input in one way, which holds when it is moved together with the folder.
func sourceOf(input, folder string) string {
	source := absolute(input)
	if info, err := os.Stat(source); err != nil || !info.Mode().IsRegular() && !info.IsDir() || filepath.Dir(source) == "/dev" {
		return source // a pipe is another at each command
	}
	if target, err := filepath.EvalSymlinks(source); err == nil {
		source = target
	}
	if relative, err := filepath.Rel(absolute(folder), source); err == nil {
		source = relative
	}
	return filepath.ToSlash(source)
}

func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}

// withFolder names an input by its folder and its stem.
func withFolder(input string) string {
	folder := strings.Trim(filepath.Base(filepath.Dir(filepath.Clean(input))), `./\`)
	return strings.TrimPrefix(folder+"-", "-") + inputName(input)
}

// distinctNames names files by their stems. Where those are equal, as traces' often are, it adds their folders, and then
// a number. Some file systems ignore letter case.
func distinctNames(files []string) (names []string) {
	stems := map[string]int{}
	taken := map[string]bool{}
	for _, file := range files {
		stems[strings.ToLower(inputName(file))]++
	}
	for _, file := range files {
		base := inputName(file)
		if stems[strings.ToLower(base)] > 1 {
			base = withFolder(file)
		}
		name := base
		for number := 2; taken[strings.ToLower(name)]; number++ {
			name = base + "-" + strconv.Itoa(number)
		}
		names = append(names, name)
		taken[strings.ToLower(name)] = true
	}
	return names
}
