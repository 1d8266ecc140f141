package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"footnote/internal/textfile"
)

// An environment holds the values of a .env file, which yield to the real one.
type environment map[string]string

var assignment = regexp.MustCompile(`^(?:export\s+)?([A-Za-z_][A-Za-z0-9_.-]*)\s*=(.*)$`)

// readEnvironment takes values literally: a $ in a password is a $.
func readEnvironment(path string) (environment, error) {
	text, err := textfile.Read(path, maxFileSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		if info, statErr := os.Stat(path); statErr == nil && info.IsDir() {
			return nil, nil // a Python virtual environment, by custom
		}
		return nil, err
	}
	env := environment{}
	for i, line := range strings.Split(text, "\n") {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		match := assignment.FindStringSubmatch(line)
		if match == nil {
			return nil, fmt.Errorf("%s, line %d: write it as NAME=value, or start it with # to make it a comment", path, i+1)
		}
		if env[match[1]], err = unquote(match[2]); err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", path, i+1, err)
		}
	}
	return env, nil
}

var (
	quotedValue     = regexp.MustCompile(`^(?:"((?:\\.|[^"\\])*)"|'([^']*)'|“([^”]*)”|‘([^’]*)’)\s*(?:#.*)?$`)
	trailingComment = regexp.MustCompile(`\s#.*`)
	escapes         = strings.NewReplacer(`\"`, `"`, `\\`, `\`)
)

func unquote(raw string) (string, error) {
	value := strings.TrimSpace(raw)
	if match := quotedValue.FindStringSubmatch(value); match != nil {
		return escapes.Replace(match[1]) + strings.Join(match[2:], ""), nil
	}
	if strings.HasPrefix(value, `"`) || strings.HasPrefix(value, "'") {
		return "", errors.New("the quotes around the value do not match; close them on the same line")
	}
	return strings.TrimSpace(trailingComment.ReplaceAllString(raw, "")), nil
}

func (e environment) get(name, fallback string) string {
	for _, value := range []string{os.Getenv(name), e[name]} {
		value = strings.TrimSpace(value)
		if value != "" {
			return value
		}
	}
	return fallback
}

var (
	reference = regexp.MustCompile(`\$\{([A-Za-z_][A-Za-z0-9_]*)(?::-([^}\n]*))?\}`)
	marker    = regexp.MustCompile("\uE000[0-9]+\uE000")
)

// mark replaces each ${NAME} in text with a marker that is plain YAML anywhere,
// and returns a function that puts the values into the parsed document. So no
// value, whatever it holds, can change the file's structure.
func (e environment) mark(text string) (marked string, fill func(*yaml.Node)) {
	values := map[string]string{}
	marked = reference.ReplaceAllStringFunc(text, func(ref string) string {
		match := reference.FindStringSubmatch(ref)
		key := "\uE000" + strconv.Itoa(len(values)) + "\uE000"
		values[key] = e.get(match[1], match[2])
		return key
	})
	fill = func(node *yaml.Node) {
		if marker.MatchString(node.Value) {
			node.Value = marker.ReplaceAllStringFunc(node.Value, func(key string) string { return values[key] })
			// The value decides the type, except that a password may be "null".
			node.Tag, node.Style = "", 0
			if node.Value != "" && node.ShortTag() == "!!null" {
				node.Tag = "!!str"
			}
		}
		for _, child := range node.Content {
			fill(child)
		}
	}
	return marked, fill
}

// braceless finds $NAME as a whole value, or as the password in a URL.
var braceless = regexp.MustCompile(`(?:^|:)\$([A-Z][A-Z0-9_]+)(?:$|@)`)

// checkBraces refuses a variable that is set but written without braces. Taken
// literally, its name would become the key or the token.
func (e environment) checkBraces(node *yaml.Node) error {
	if match := braceless.FindStringSubmatch(node.Value); match != nil && e.get(match[1], "") != "" {
		return fmt.Errorf("line %d: write $%s with braces, as ${%[2]s}", node.Line, match[1])
	}
	for _, child := range node.Content {
		if err := e.checkBraces(child); err != nil {
			return err
		}
	}
	return nil
}
