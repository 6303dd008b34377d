package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ppotrain/ppotrain/internal/document"
	"github.com/ppotrain/ppotrain/internal/foreign"
	"github.com/ppotrain/ppotrain/internal/quantity"
	"github.com/ppotrain/ppotrain/internal/setting"
)

const maxConfigBytes = 1 << 20

// applyConfig sets the flags that a YAML file names and the command line does not. Values are taken as they are
// written, never as YAML's numbers, in which the code 010 would be eight.
// It returns the place where each was set.
func applyConfig(c *cli.Context, path string) (places map[string]string, err error) {
	fields, err := readConfig(path)
	if err != nil {
		return nil, err
	}
	seen := map[string]int{}
	places = map[string]string{}
	for _, field := range fields {
		name := strings.NewReplacer("_", "-", " ", "-").Replace(strings.ToLower(strings.TrimLeft(field.Key, "-")))
		if flag := findFlag(c.Command.Flags, name); flag != nil {
			name = flag.Names()[0]
		}
		if line, twice := seen[name]; twice {
			err = fmt.Errorf("it is already set on line %d", line)
		} else if !c.IsSet(name) || name == "config" {
			err = setFromConfig(c, name, field.Value)
			places[name] = fmt.Sprintf("%s: line %d", path, field.Line)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: line %d: %q: %w", path, field.Line, field.Key, err)
		}
		seen[name] = field.Line
	}
	return places, nil
}

func readConfig(path string) ([]document.Field, error) {
	root, warnings, err := document.Read(path, maxConfigBytes)
	warnAll(warnings)
	switch {
	case err != nil:
		return nil, fmt.Errorf("--config: %w", err)
	case root.Kind != document.Map && root.Kind != document.Null:
		return nil, foreign.Explain(path,
			fmt.Errorf("%s: line %d: expected lines such as \"jobs: 20\"", path, root.Line))
	case len(root.Fields) == 0:
		notef("warning: %s is empty, and sets no flag", path)
	}
	return root.Fields, nil
}

func setFromConfig(c *cli.Context, name string, value *document.Node) error {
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
		truth, err := setting.ParseTruth(strings.Join(values, ","))
		if err != nil {
			return err
		}
		values = []string{strconv.FormatBool(truth)}
	default:
		values = []string{joinItems(values)}
	}
	for _, v := range values {
		if err := c.Set(name, v); err != nil {
			return err
		}
	}
	return nil
}

// joinItems makes a flag's text of a list. Numbers get semicolons between them, so that the item 1,5 stays one
// number, and the items 1 and 5 do not become one.
func joinItems(items []string) string {
	isText := func(item string) bool {
		_, err := quantity.Float(item)
		return err != nil && !quantity.IsAmbiguous(err)
	}
	if slices.ContainsFunc(items, isText) {
		return strings.Join(items, ",")
	}
	return strings.Join(items, "; ")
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
func scalars(node *document.Node) (values []string, err error) {
	for _, item := range node.AsList() {
		if item.Kind != document.Scalar && !item.Quoted {
			return nil, errors.New("expected a value or a flat list of values")
		}
		values = append(values, item.Exact)
	}
	return values, nil
}
