// Package prompt holds what models are told, and the one way to ask them.
package prompt

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"log/slog"
	"strings"
	"sync"
	"text/template"
	"time"

	"footnote/agent/internal/trace"
	"footnote/internal/answer"
	"footnote/llm"
)

// Each file NAME.tmpl defines NAME.system, NAME.user and, if the reply is JSON, NAME.schema.
//
//go:embed templates/*.tmpl
var files embed.FS

var templates = sync.OnceValue(func() *template.Template {
	functions := template.FuncMap{"join": strings.Join}
	return template.Must(template.New("").Funcs(functions).Option("missingkey=error").ParseFS(files, "templates/*.tmpl"))
})

// BytesPerToken is on the low side, so that a budget in bytes holds in tokens.
const BytesPerToken = 3

// Render fills in one template.
func Render(name string, data any) string {
	var text strings.Builder
	if err := templates().ExecuteTemplate(&text, name, data); err != nil {
		panic(err) // the templates are part of the program
	}
	return strings.TrimSpace(text.String())
}

// New returns the request that the file name.tmpl makes of data.
func New(name string, data any) llm.Request {
	req := llm.Request{
		Name: name,
		Messages: []llm.Message{
			{Role: llm.System, Content: Render(name+".system", data)},
			{Role: llm.User, Content: Render(name+".user", data)},
		},
	}
	if templates().Lookup(name+".schema") != nil {
		req.Schema = json.RawMessage(Render(name+".schema", data))
	}
	return req
}

// A Client asks a model, so that every call is traced and counted.
type Client struct {
	Model llm.Model
	Log   *slog.Logger
}

// Ask returns the model's reply.
func (c Client) Ask(ctx context.Context, t *trace.Trace, req llm.Request) (string, error) {
	started := time.Now()
	reply, err := c.Model.Complete(ctx, req)
	t.Spend(reply.Usage)
	t.Record(answer.Step{Name: "model", Input: req.Name, Output: reply.Text, Prompt: req.Messages}, started, err)
	if fault, ok := errors.AsType[*llm.Error](err); ok {
		c.Log.InfoContext(ctx, "the model failed", "fault", fault.Fault, "detail", fault.Detail)
	}
	if reply.PromptCut {
		t.Warn("The model seems to have read only part of its prompt; give it a larger context, or lower model.prompt_tokens.")
	}
	return reply.Text, err
}
