// Package yamlfile decodes the YAML that people write by hand. Its errors give
// the line and the fix, and never repeat a value, which may be a secret.
package yamlfile

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"footnote/internal/spelling"
)

// maxVisits bounds the work that nested aliases can cause.
const maxVisits = 5_000_000

// Parse returns the document in text. An empty one holds an empty mapping.
func Parse(text string) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var document, extra yaml.Node
	err := decoder.Decode(&document)
	if errors.Is(err, io.EOF) {
		return &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{{Kind: yaml.MappingNode}}}, nil
	}
	if err == nil {
		err = decoder.Decode(&extra)
	}
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, explain(err, text)
	case len(extra.Content) > 0 && !isNull(extra.Content[0]):
		return nil, fmt.Errorf("line %d: a second document starts here; remove the ---", extra.Line)
	}
	return &document, nil
}

// pastedSpace is a no-break space in a line's indentation or after its key.
var pastedSpace = regexp.MustCompile(`^[ -]*(\w+:)?\x{a0}`)

// explain looks for what pasting leaves behind, which the parser does not name.
func explain(err error, text string) error {
	for i, line := range strings.Split(text, "\n") {
		switch {
		case strings.HasPrefix(line, "```"):
			return fmt.Errorf("line %d: remove the ``` around the text", i+1)
		case pastedSpace.MatchString(line):
			return fmt.Errorf("line %d: a no-break space stands for a plain one, as in text copied from a web page; type it again", i+1)
		}
	}
	return fmt.Errorf("%s; indent with spaces, and put single quotes around text that holds a colon, # or backslash",
		strings.TrimPrefix(err.Error(), "yaml: "))
}

// Decode stores document in the struct that target points to. Keys that are
// absent or empty leave target as it is, and unknown ones are errors. Where a
// list is expected, a single value is a list of one; where a struct is, it is
// the value of the first field, if that is tagged "shorthand".
func Decode(document *yaml.Node, target any) error {
	var c checker
	if err := c.check(document.Content[0], reflect.TypeOf(target), ""); err != nil {
		return err
	}
	if err := document.Decode(target); err != nil {
		return errors.New(strings.Join(strings.Fields(strings.TrimPrefix(err.Error(), "yaml: ")), " "))
	}
	return nil
}

// Find returns the key and the value at path, or nils. The last step may be
// an index into a list.
func Find(node *yaml.Node, path ...string) (key, value *yaml.Node) {
	if node.Kind == yaml.DocumentNode {
		node = node.Content[0]
	}
	if i, err := strconv.Atoi(path[0]); err == nil && node.Kind == yaml.SequenceNode && i < len(node.Content) {
		return node.Content[i], node.Content[i]
	}
	for i := 0; node.Kind == yaml.MappingNode && i < len(node.Content); i += 2 {
		if node.Content[i].Value != path[0] {
			continue
		}
		if len(path) == 1 {
			return node.Content[i], node.Content[i+1]
		}
		return Find(node.Content[i+1], path[1:]...)
	}
	return nil, nil
}

// Line returns the line of the deepest key along path, or 1.
func Line(document *yaml.Node, path ...string) int {
	for ; len(path) > 0; path = path[:len(path)-1] {
		if key, _ := Find(document, path...); key != nil {
			return key.Line
		}
	}
	return 1
}

type checker struct{ visits int }

func (c *checker) check(node *yaml.Node, want reflect.Type, path string) error {
	c.visits++
	if c.visits > maxVisits {
		return fmt.Errorf("line %d: aliases make the file too large; write the values out", node.Line)
	}
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if want.Kind() == reflect.Pointer {
		want = want.Elem()
	}
	switch kind := want.Kind(); {
	case isNull(node):
		return nil
	case kind == reflect.Struct || kind == reflect.Map:
		return c.checkMapping(node, want, path)
	case kind == reflect.Slice:
		return c.checkList(node, want.Elem(), path)
	case node.Kind != yaml.ScalarNode || node.Decode(reflect.New(want).Interface()) != nil,
		kind == reflect.Int && node.ShortTag() != "!!int":
		return fmt.Errorf("line %d: %s must be %s", node.Line, path, describe(want))
	}
	return nil
}

func (c *checker) checkList(node *yaml.Node, item reflect.Type, path string) error {
	if node.Kind != yaml.SequenceNode {
		single := *node
		*node = yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle, Line: single.Line, Content: []*yaml.Node{&single}}
	}
	for _, child := range node.Content {
		if err := c.check(child, item, path); err != nil {
			return err
		}
	}
	return nil
}

func (c *checker) checkMapping(node *yaml.Node, want reflect.Type, path string) error {
	fields := fieldsOf(want)
	expandShorthand(node, want)
	if node.Kind != yaml.MappingNode {
		return fmt.Errorf("line %d: %s must hold keys with values, as in \"%s: ...\"", node.Line, orTop(path), exampleKey(fields))
	}
	seen := make(map[string]int, len(node.Content)/2)
	for i := 0; i < len(node.Content); i += 2 {
		key, value := node.Content[i], node.Content[i+1]
		if first, again := seen[key.Value]; again {
			return fmt.Errorf("line %d: %q is already set on line %d; remove one of them", key.Line, key.Value, first)
		}
		seen[key.Value] = key.Line
		field, known := fields[key.Value]
		switch {
		case key.ShortTag() == "!!merge" && value.Kind == yaml.SequenceNode:
			field = reflect.SliceOf(want)
		case key.ShortTag() == "!!merge":
			field = want
		case want.Kind() == reflect.Map:
			field = want.Elem()
		case !known:
			return unknownKey(key, path, slices.Sorted(maps.Keys(fields)))
		}
		if err := c.check(value, field, strings.TrimPrefix(path+"."+key.Value, ".")); err != nil {
			return err
		}
	}
	return nil
}

func expandShorthand(node *yaml.Node, want reflect.Type) {
	if node.Kind != yaml.ScalarNode || want.Kind() != reflect.Struct || want.NumField() == 0 {
		return
	}
	tag := want.Field(0).Tag
	if _, ok := tag.Lookup("shorthand"); ok {
		key, value := yaml.Node{Kind: yaml.ScalarNode, Value: tag.Get("yaml"), Line: node.Line}, *node
		*node = yaml.Node{Kind: yaml.MappingNode, Line: value.Line, Content: []*yaml.Node{&key, &value}}
	}
}

func exampleKey(fields map[string]reflect.Type) string {
	for _, key := range []string{"url", "path", "name"} {
		if fields[key] != nil {
			return key
		}
	}
	return "key"
}

func unknownKey(key *yaml.Node, path string, known []string) error {
	// Without a space after the colon, the key holds the value too.
	if name, _, glued := strings.Cut(key.Value, ":"); glued {
		return fmt.Errorf("line %d: put a space after \"%s:\"", key.Line, name)
	}
	advice := "remove it"
	switch nearest, edits := spelling.Nearest(key.Value, known); {
	case nearest != "" && 2*edits <= max(len(key.Value), len(nearest)):
		advice = fmt.Sprintf("did you mean %q?", nearest)
	case nearest != "":
		advice = "the keys there are " + strings.Join(known, ", ")
	}
	return fmt.Errorf("line %d: unknown key %q in %s; %s", key.Line, key.Value, orTop(path), advice)
}

func fieldsOf(t reflect.Type) map[string]reflect.Type {
	if t.Kind() != reflect.Struct {
		return nil
	}
	fields := make(map[string]reflect.Type, t.NumField())
	for field := range t.Fields() {
		switch name, option, _ := strings.Cut(field.Tag.Get("yaml"), ","); {
		case option == "inline":
			maps.Copy(fields, fieldsOf(field.Type))
		case name != "" && name != "-":
			fields[name] = field.Type
		}
	}
	return fields
}

func describe(t reflect.Type) string {
	switch {
	case t == reflect.TypeFor[time.Duration]():
		return "a time with its unit, such as 10s, 2m or 48h; there is none for days"
	case t.Kind() == reflect.Bool:
		return "true or false"
	case t.Kind() == reflect.String:
		return "one piece of text; put it in quotes"
	case t.Kind() == reflect.Float64:
		return "a number, such as 0.5"
	}
	return "a whole number, without quotes or separators"
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

func orTop(path string) string {
	if path == "" {
		return "the file"
	}
	return path
}
