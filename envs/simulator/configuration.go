package simulator

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/internal/atomicfile"
)

// render returns a configuration's files by name.
func (s *Simulator) render(point Point) (files map[string][]byte, err error) {
	files = map[string][]byte{}
	origins := map[string]string{}
	for _, f := range s.spec.files {
		files[f.name] = nil
		if len(f.sources) > 0 {
			files[f.name], origins[f.name] = s.sources[f.sources[0]], f.sources[0]
		}
	}
	for i, k := range s.spec.knobs {
		if k.file == "" {
			continue
		}
		if k.keys == nil {
			origins[k.file] = s.spec.file(k.file).sources[point[i]]
			files[k.file] = s.sources[origins[k.file]]
		}
		for _, key := range k.keys {
			add := origins[k.file] == "" || (s.spec.astra.wanted() && k.file == systemFile)
			files[k.file], err = setKey(k.file, files[k.file], key, k.Values[point[i]], add)
			if err != nil {
				return nil, fmt.Errorf("the knob %.80q: %s: %w", k.Name, origins[k.file], err)
			}
		}
	}
	return files, nil
}

// arguments fills in the knobs. It does so in one pass, so that a value is never taken for a placeholder.
func (s *Simulator) arguments(point Point, specDir, runDir string) (arguments []string) {
	pairs := []string{specPlaceholder, specDir, runPlaceholder, runDir}
	for i, value := range s.space.Values(point) {
		pairs = append(pairs, "{"+s.space[i].Name+"}", value)
	}
	for _, argument := range s.spec.command[1:] {
		arguments = append(arguments, strings.NewReplacer(pairs...).Replace(argument))
	}
	return arguments
}

// Export writes a configuration's files into a folder, and its knobs to knobs.yaml there. It returns their names.
func (s *Simulator) Export(dir string, point Point) (names []string, err error) {
	if err := s.check(point); err != nil {
		return nil, err
	}
	files, err := s.render(point)
	if err != nil {
		return nil, err
	}
	if _, taken := files[KnobsFile]; !taken {
		for i, value := range s.space.Values(point) {
			files[KnobsFile] = fmt.Appendf(files[KnobsFile], "%s: %s\n", quoted(s.space[i].Name), quoted(value))
		}
	}
	names = slices.Sorted(maps.Keys(files))
	for _, name := range names {
		for _, source := range s.Inputs() {
			if atomicfile.Same(source, filepath.Join(dir, name)) {
				return nil, fmt.Errorf("writing the configuration to %s would overwrite the input %s; copy that elsewhere first", dir, source)
			}
		}
	}
	for name, content := range files {
		err = errors.Join(err, atomicfile.WriteBytes(filepath.Join(dir, name), content))
	}
	return names, err
}

// KnobsFile is in every folder that [Simulator.Export] writes.
const KnobsFile = "knobs.yaml"
