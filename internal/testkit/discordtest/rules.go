package discordtest

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"footnote/internal/testkit/chattest"
	"footnote/internal/testkit/testenv"
)

// Spec is where Discord's OpenAPI file is, below the shared folder.
const Spec = "platforms/specs/discord-openapi.json"

// schemas returns nil where the file is absent.
var schemas = sync.OnceValues(func() (*jsonschema.Compiler, error) {
	text, err := os.ReadFile(filepath.Join(testenv.Root(), "..", "shared", filepath.FromSlash(Spec)))
	if os.IsNotExist(err) {
		return nil, nil
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	return compiler, compiler.AddResource("mem:spec", document)
})

var compiling sync.Mutex

// schemaOf returns what the OpenAPI file allows as an operation's body, or
// nil. It is an error if the file lacks the operation.
func schemaOf(method, path string) (*jsonschema.Schema, error) {
	compiler, err := schemas()
	if compiler == nil || err != nil {
		return nil, err
	}
	compiling.Lock()
	defer compiling.Unlock()
	operation := "mem:spec#/paths/" + url.PathEscape(strings.ReplaceAll(path, "/", "~1")) + "/" + strings.ToLower(method)
	if method == http.MethodGet || strings.Contains(path, "/reactions/") {
		_, err := compiler.Compile(operation)
		return nil, err
	}
	return compiler.Compile(operation + "/requestBody/content/application~1json/schema")
}

func conform(schema *jsonschema.Schema, body []byte) error {
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(body))
	if err != nil {
		return err
	}
	return schema.Validate(value)
}

// read checks a message, and returns what people would see of it.
func read(r request) (m chattest.Message, flags int, rules chattest.Rules) {
	var body struct {
		Content    string
		Flags      int
		Mentions   struct{ Parse, Users, Roles []string } `json:"allowed_mentions"`
		Components []struct {
			Components []struct {
				Label string
				ID    string `json:"custom_id"`
			}
		}
	}
	rules.Require(json.Unmarshal(r.body, &body) == nil, "the body is not a message")
	rules.Within("content", body.Content, 1, 2000)
	allowed := body.Mentions
	if chattest.IsReadyNotice(body.Content) {
		rules.Require(len(allowed.Users) == 1, "the notice would not ping")
		allowed.Users, body.Content = nil, strings.NewReplacer("<", "", ">", "").Replace(body.Content)
	}
	rules.Require(allowed.Parse != nil && len(allowed.Parse)+len(allowed.Users)+len(allowed.Roles) == 0, "mentions would ping")

	rules.Require(len(body.Components) <= 5, "%d rows of buttons", len(body.Components))
	used := map[string]bool{}
	for _, row := range body.Components {
		rules.Require(len(row.Components) >= 1 && len(row.Components) <= 5, "a row of %d buttons", len(row.Components))
		for _, button := range row.Components {
			rules.Within("a label", button.Label, 1, 80)
			rules.Within("a custom_id", button.ID, 1, 100)
			rules.Require(!used[button.ID], "the custom_id %q is repeated", button.ID)
			used[button.ID] = true
			m.Buttons = append(m.Buttons, chattest.Button{Label: button.Label, Value: button.ID})
		}
	}
	size := 0
	for _, data := range r.files {
		size += len(data)
	}
	rules.Require(len(r.files) <= 10 && size <= 10<<20, "%d files of %d bytes", len(r.files), size)
	m.Text, m.Files = unmark(body.Content, &rules), r.files
	return m, body.Flags, rules
}

// markup is read from left to right, as Discord reads it: an escaped
// character, a fence, inline code, the link to a source, and what else acts.
var markup = regexp.MustCompile("(?s)\\\\[^[:alnum:]\\s]|```(?:sql)?\n.*?```|`[^`]+`|\\[open\\]\\(<https?://[^\\s<>()]+>\\)|" +
	"\\*\\*|(?m:^-# |^> )|[`*_~|<]|\\]\\(|@everyone|@here|\\w://|(?m:^#)")

// unmark removes the markup that the bot means to use, and forbids the rest.
func unmark(content string, rules *chattest.Rules) string {
	return strings.ReplaceAll(markup.ReplaceAllStringFunc(content, func(token string) string {
		switch {
		case token[0] == '\\':
			return token[1:]
		case strings.HasPrefix(token, "```"):
			rules.Require(strings.HasSuffix(token, "\n```"), "data ends a code fence: %q", token)
			return strings.TrimPrefix(token[3:len(token)-3], "sql")
		case token[0] == '`' && len(token) > 1:
			return strings.Trim(token, "`")
		}
		ours := token == "**" || token == "-# " || token == "> " || strings.HasPrefix(token, "[open]")
		rules.Require(ours, "%q acts as markup in %q", token, content)
		return ""
	}), "\u200b", "")
}
