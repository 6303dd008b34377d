package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v2"
	"go.yaml.in/yaml/v3"

	"github.com/ppotrain/ppotrain/internal/textfile"
)

const maxConfigBytes = 1 << 20

// applyConfig sets the flags that a YAML file names and the command line does not. Values are taken as they are
// written, never as YAML's numbers, in which the code 010 would be eight.
// It returns the place where each was set.
func applyConfig(c *cli.Context, path string) (places map[string]string, err error) {
	root, err := readConfig(path)
	if err != nil || root == nil {
		return nil, err
	}
	seen, places := map[string]int{}, map[string]string{}
	for i := 0; i < len(root.Content); i += 2 {
		key, value := root.Content[i], root.Content[i+1]
		name := strings.NewReplacer("_", "-", " ", "-").Replace(strings.ToLower(strings.TrimLeft(strings.TrimSpace(key.Value), "-")))
		if line, twice := seen[name]; twice {
			err = fmt.Errorf("it is already set on line %d", line)
		} else if !c.IsSet(name) || name == "config" {
			err, places[name] = setFromConfig(c, name, value), fmt.Sprintf("%s: line %d", path, key.Line)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: line %d: %q: %w", path, key.Line, key.Value, err)
		}
		seen[name] = key.Line
	}
	return places, nil
}

// readConfig returns the file's mapping, or nil if it is empty.
func readConfig(path string) (root *yaml.Node, err error) {
	text, err := textfile.Read(path, maxConfigBytes)
	if err != nil {
		return nil, fmt.Errorf("--config: %w", err)
	}
	text = bytes.ReplaceAll(text, []byte(":\u00a0"), []byte(": ")) // as pasted from a web page
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return root, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		switch node := document.Content[0]; {
		case node.Tag == "!!null":
		case root != nil:
			return nil, fmt.Errorf("%s: line %d: a second YAML document begins here; keep one", path, node.Line)
		case node.Kind != yaml.MappingNode:
			return nil, fmt.Errorf("%s: line %d: expected lines such as \"jobs: 20\"", path, node.Line)
		default:
			root = node
		}
	}
}

func setFromConfig(c *cli.Context, name string, value *yaml.Node) error {
	flag := findFlag(c.Command.Flags, name)
	switch {
	case name == "config" || name == "help":
		return errors.New("it cannot be set from a file")
	case flag == nil && knownFlag(c.App.Commands, name):
		notef("%s: %s does not take --%s, so it is ignored", c.String("config"), c.Command.Name, name)
		return nil
	case flag == nil:
		return fmt.Errorf("there is no such flag; see %s --help", c.Command.HelpName)
	}
	values, err := scalars(value)
	if err != nil {
		return err
	}
	switch flag.(type) {
	case *cli.StringSliceFlag:
	case *cli.BoolFlag:
		truth, ok := map[string]string{
			"true": "true", "yes": "true", "on": "true", "1": "true", "false": "false", "no": "false", "off": "false", "0": "false",
		}[strings.ToLower(strings.Join(values, ","))]
		if !ok {
			return errors.New("expected true or false")
		}
		values = []string{truth}
	default:
		values = []string{strings.Join(values, ",")}
	}
	for _, v := range values {
		if err := c.Set(name, v); err != nil {
			return err
		}
	}
	return nil
}

// locate adds to an error the place in the --config file of each flag that it names.
func locate(err error, places map[string]string) error {
	if err == nil {
		return nil
	}
	for _, word := range strings.Fields(err.Error()) {
		name := strings.TrimRight(strings.TrimPrefix(word, "--"), ":;,")
		if place, found := places[name]; found && strings.HasPrefix(word, "--") {
			delete(places, name)
			err = fmt.Errorf("%w\n%s sets --%s", err, place, name)
		}
	}
	return err
}

func knownFlag(commands []*cli.Command, name string) bool {
	for _, cmd := range commands {
		if findFlag(cmd.Flags, name) != nil || (cmd.Name != "help" && knownFlag(cmd.Subcommands, name)) {
			return true
		}
	}
	return false
}

// scalars returns the text of a value, or of each item of a list.
func scalars(node *yaml.Node) (values []string, err error) {
	resolve := func(n *yaml.Node) *yaml.Node {
		if n.Kind == yaml.AliasNode {
			return n.Alias
		}
		return n
	}
	items := []*yaml.Node{node}
	if node = resolve(node); node.Kind == yaml.SequenceNode {
		items = node.Content
	}
	for _, item := range items {
		if item = resolve(item); item.Kind != yaml.ScalarNode || item.Tag == "!!null" {
			return nil, errors.New("expected a value or a flat list of values")
		}
		values = append(values, item.Value)
	}
	return values, nil
}
