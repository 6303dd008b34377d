package grid

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ppotrain/ppotrain/internal/document"
	"github.com/ppotrain/ppotrain/internal/process"
)

// Recipe is what one repeat runs. Each step is a program and its arguments.
type Recipe struct {
	Setup   [][]string `json:"setup,omitempty"`
	Command []string   `json:"command"`
	Cleanup [][]string `json:"cleanup,omitempty"`
	Env     []string   `json:"env,omitempty"` // NAME=value, sorted
}

const namePattern = `\pL[\pL\pN_-]{0,39}`

// placeholder matches {name}, its escape {{name}}, and a shell's ${name}, which is left alone.
var placeholder = regexp.MustCompile(`\{\{` + namePattern + `\}\}|\$?\{` + namePattern + `\}`)

// fill replaces placeholders in one pass, so that braces in a value stay as they are. The names are in lower case.
func fill(text string, values map[string]string) string {
	if !strings.Contains(text, "{") {
		return text
	}
	return placeholder.ReplaceAllStringFunc(text, func(found string) string {
		inside := found[1 : len(found)-1]
		if strings.HasPrefix(found, "{{") {
			return inside
		}
		if v, known := values[strings.ToLower(inside)]; known {
			return v
		}
		return found
	})
}

func (r Recipe) filled(values map[string]string) (out Recipe) {
	each := func(texts []string) (filled []string) {
		for _, text := range texts {
			filled = append(filled, fill(text, values))
		}
		return filled
	}
	out.Command, out.Env = each(r.Command), each(r.Env)
	for _, step := range r.Setup {
		out.Setup = append(out.Setup, each(step))
	}
	for _, step := range r.Cleanup {
		out.Cleanup = append(out.Cleanup, each(step))
	}
	return out
}

func (r Recipe) steps() [][]string { return slices.Concat(r.Setup, [][]string{r.Command}, r.Cleanup) }

// size bounds the bytes of the values and the filled recipe, without building it.
func (r Recipe) size(values map[string]string) (size int) {
	for _, v := range values {
		size += len(v)
	}
	for _, text := range slices.Concat(append(r.steps(), r.Env)...) {
		size += len(text) + 1
		for _, found := range placeholder.FindAllString(text, -1) {
			size += len(values[strings.ToLower(strings.Trim(found, "{}"))])
		}
	}
	return size
}

func (s *Spec) parseRecipe(record document.Record) (r Recipe, err error) {
	r.Command, err = s.parseStep(record.Value("command"), "command")
	if err != nil {
		return r, err
	}
	r.Setup, err = s.parseSteps(record.Value("setup"), "setup")
	if err != nil {
		return r, err
	}
	r.Cleanup, err = s.parseSteps(record.Value("cleanup"), "cleanup")
	if err != nil {
		return r, err
	}
	variables, err := fields(record.Value("env"), "env", `{OMP_NUM_THREADS: "{threads}"}`)
	seen := map[string]bool{}
	for _, field := range variables {
		if field.Key == "" || strings.ContainsAny(field.Key, "={\x00") || seen[field.Key] {
			return r, fmt.Errorf("line %d: %.80q is there twice, or cannot name an environment variable", field.Line, field.Key)
		}
		text, err := s.parseTemplate(field.Value, field.Key)
		if err != nil {
			return r, err
		}
		r.Env = append(r.Env, field.Key+"="+text)
		seen[field.Key] = true
	}
	slices.Sort(r.Env)
	return r, err
}

// parseSteps reads one step, or a list of them.
func (s *Spec) parseSteps(node *document.Node, key string) (steps [][]string, err error) {
	if node.Kind == document.Null || (node.Kind == document.List && len(node.Items) == 0) {
		return nil, nil
	}
	nodes := []*document.Node{node}
	if node.Kind == document.List && node.Items[0].Kind == document.List {
		nodes = node.Items
	}
	for _, item := range nodes {
		step, err := s.parseStep(item, key)
		if err != nil {
			return nil, err
		}
		steps = append(steps, step)
	}
	return steps, nil
}

func (s *Spec) parseStep(node *document.Node, key string) (step []string, err error) {
	if len(node.Items) == 0 || node.Items[0].Kind == document.Null {
		return nil, fmt.Errorf(`line %d: %s must be a list of arguments, as in [ppotrain, bench, train, --jobs, "{jobs}"]; no shell splits it`, node.Line, key)
	}
	for _, item := range node.Items {
		text, err := s.parseTemplate(item, key)
		if err != nil {
			return nil, err
		}
		step = append(step, text)
	}
	return step, nil
}

func (s *Spec) parseTemplate(node *document.Node, key string) (string, error) {
	text, err := value(node, key)
	known := append(s.axisNames(), builtIn...)
	for _, found := range placeholder.FindAllString(text, -1) {
		named := func(name string) bool { return strings.EqualFold("{"+name+"}", found) }
		if found[0] == '{' && found[1] != '{' && !slices.ContainsFunc(known, named) {
			return "", fmt.Errorf("line %d: %s is none of {%s}; to pass it as it is, write {%[2]s}",
				node.Line, found, strings.Join(known, "}, {"))
		}
	}
	return text, err
}

// commandLine shows a step and its variables as a line for a shell. No shell ever runs it.
func commandLine(env, step []string) string {
	var words []string
	for _, entry := range env {
		name, v, _ := strings.Cut(entry, "=")
		words = append(words, name+"="+process.Quote(v))
	}
	for _, word := range step {
		words = append(words, process.Quote(word))
	}
	return strings.Join(words, " ")
}
