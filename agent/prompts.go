package agent

import (
	"embed"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"text/template"

	"footnote/llm"
)

// Each file NAME.tmpl defines NAME.system, NAME.user and, if the reply is JSON, NAME.schema.
//
//go:embed prompts/*.tmpl
var promptFiles embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Option("missingkey=error").ParseFS(promptFiles, "prompts/*.tmpl"))
})

// bytesPerToken is on the low side, so that a budget in bytes holds in tokens.
const bytesPerToken = 3

func render(name string, data any) string {
	var text strings.Builder
	if err := templates().ExecuteTemplate(&text, name, data); err != nil {
		panic(err) // the templates are part of the program
	}
	return strings.TrimSpace(text.String())
}

func prompt(name string, data any) llm.Request {
	req := llm.Request{
		Name: name,
		Messages: []llm.Message{
			{Role: llm.System, Content: render(name+".system", data)},
			{Role: llm.User, Content: render(name+".user", data)},
		},
	}
	if templates().Lookup(name+".schema") != nil {
		req.Schema = json.RawMessage(render(name+".schema", nil))
	}
	return req
}

// withCorrection continues a conversation after a reply that would not do.
func withCorrection(req llm.Request, reply, correction string) llm.Request {
	req.Messages = append(slices.Clip(req.Messages),
		llm.Message{Role: llm.Assistant, Content: reply}, llm.Message{Role: llm.User, Content: correction})
	return req
}

// decodeReply finds a JSON object in text, which may wrap it in a fence or in
// prose and may break its strings over lines.
func decodeReply(text string, into any) bool {
	const mostTries = 4
	for range mostTries {
		start := strings.IndexByte(text, '{')
		if start < 0 {
			return false
		}
		if json.NewDecoder(strings.NewReader(escapeLineBreaks(text[start:]))).Decode(into) == nil {
			return true
		}
		text = text[start+1:]
	}
	return false
}

func escapeLineBreaks(text string) string {
	var out strings.Builder
	inString, escaped := false, false
	for _, r := range text {
		switch {
		case inString && r == '\n':
			out.WriteString(`\n`)
		case inString && r < ' ':
			out.WriteByte(' ')
		default:
			out.WriteRune(r)
		}
		inString, escaped = inString != (r == '"' && !escaped), r == '\\' && !escaped
	}
	return out.String()
}
