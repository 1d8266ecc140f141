package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"

	api "github.com/sashabaranov/go-openai"

	"footnote/llm"
)

const (
	defaultMaxTokens = 1500
	// Thinking is paid from the same budget as the reply.
	defaultReasoningMaxTokens = 16_000
)

// ModelOptions configure a Model. Only Server is required.
type ModelOptions struct {
	Server
	Temperature float64
	// Reasoning says whether the model thinks before it answers, and so takes
	// no temperature. When nil it is told from the name.
	Reasoning       *bool
	ReasoningEffort string
	MaxTokens       int
	// TokenField is "max_tokens" or "max_completion_tokens"; empty chooses.
	TokenField string
	// ResponseFormat is "json_schema" (the default), "json_object" or "text".
	ResponseFormat string
	Price          Price
	// Section is the part of config.yaml that advice points to; "model" when empty.
	Section string
}

// Price is in US dollars for a million tokens.
type Price struct {
	Input  float64
	Cached float64 // Input when zero
	Output float64
}

// A Model is a chat model. It is safe for concurrent use.
type Model struct {
	client
	options ModelOptions
	style   atomic.Pointer[style]
}

// A style holds the parts of a request that servers disagree on. It adapts
// when a server rejects one, since a deployment's name may reveal nothing.
type style struct {
	temperature      bool
	completionTokens bool
	maxTokens        int
	format           api.ChatCompletionResponseFormatType
}

var (
	openAIReasoning = regexp.MustCompile(`(^|/)(o[1-9]|gpt-[5-9])`)
	// Gemini accepts a temperature from version 3 on, but loops when it is low.
	geminiReasoning = regexp.MustCompile(`(^|/)gemini-[3-9]`)
)

// NewModel returns a model. It makes no request.
func NewModel(options ModelOptions) *Model {
	reasoning := openAIReasoning.MatchString(options.Name)
	s := style{temperature: true, completionTokens: reasoning || options.TokenField == "max_completion_tokens", maxTokens: defaultMaxTokens}
	reasoning = reasoning || geminiReasoning.MatchString(options.Name)
	if options.Reasoning != nil {
		reasoning = *options.Reasoning
	}
	if reasoning {
		s.maxTokens, s.temperature = defaultReasoningMaxTokens, options.ReasoningEffort == api.ReasoningEffortNone
	}
	s.format = api.ChatCompletionResponseFormatType(cmp.Or(options.ResponseFormat, "json_schema"))
	m := &Model{client: newClient(options.Server, cmp.Or(options.Section, "model")), options: options}
	m.style.Store(&s)
	return m
}

// Complete implements llm.Model.
func (m *Model) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	req.MaxTokens = cmp.Or(req.MaxTokens, m.options.MaxTokens)
	mayRaise := req.MaxTokens == 0 && m.style.Load().maxTokens < defaultReasoningMaxTokens
	first, err := m.complete(ctx, req)
	if !mayRaise || !hasFault(err, llm.CutOff) {
		return first, err
	}
	// The model may think, whatever its name says. The higher limit is kept only
	// if it helps, since some servers count it against a small context.
	req.MaxTokens = defaultReasoningMaxTokens
	second, again := m.complete(ctx, req)
	second.Usage.Add(first.Usage)
	switch {
	case again == nil:
		current := m.style.Load()
		raised := *current
		raised.maxTokens = defaultReasoningMaxTokens
		m.style.CompareAndSwap(current, &raised)
	case hasFault(again, llm.TooLong), hasFault(again, llm.Rejected):
		return second, err
	}
	return second, again
}

func hasFault(err error, fault llm.Fault) bool {
	failure, ok := errors.AsType[*llm.Error](err)
	return ok && failure.Fault == fault
}

// complete sends a request, in another style each time that the server rejects one.
func (m *Model) complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	for {
		current := m.style.Load()
		var resp api.ChatCompletionResponse
		err := m.retry(ctx, func(ctx context.Context) (_ http.Header, err error) {
			if current.temperature && m.options.Temperature == 0 {
				ctx = context.WithValue(ctx, zeroTemperature{}, true)
			}
			resp, err = m.api.CreateChatCompletion(ctx, m.request(req, current))
			return resp.Header(), err
		})
		if err == nil {
			return m.reply(req, resp)
		}
		next := current.after(err)
		if next == *current {
			return llm.Reply{Usage: llm.Usage{ModelCalls: 1}}, err
		}
		m.style.CompareAndSwap(current, &next)
	}
}

// after returns the style to try after err. Every change goes one way, so
// trying ends.
func (s style) after(err error) style {
	f, ok := errors.AsType[*failure](err)
	switch {
	case !ok:
	case s.temperature && f.rejects("temperature"):
		s.temperature, s.maxTokens = false, defaultReasoningMaxTokens
	case !s.completionTokens && f.rejects("max_tokens"):
		s.completionTokens = true
	case !f.rejects("response_format", "schema", "grammar"):
	case s.format == api.ChatCompletionResponseFormatTypeJSONSchema:
		s.format = api.ChatCompletionResponseFormatTypeJSONObject
	default:
		s.format = api.ChatCompletionResponseFormatTypeText
	}
	return s
}

func (m *Model) request(req llm.Request, s *style) api.ChatCompletionRequest {
	out := api.ChatCompletionRequest{Model: m.server.Name, ReasoningEffort: m.options.ReasoningEffort}
	for _, message := range req.Messages {
		// Empty content would be left out, and servers require it.
		out.Messages = append(out.Messages, api.ChatCompletionMessage{Role: string(message.Role), Content: cmp.Or(message.Content, " ")})
	}
	if s.temperature {
		out.Temperature = float32(m.options.Temperature)
	}
	if limit := cmp.Or(req.MaxTokens, s.maxTokens); s.completionTokens {
		out.MaxCompletionTokens = limit
	} else {
		out.MaxTokens = limit //nolint:staticcheck // Ollama reads only this one
	}
	if req.Schema != nil && s.format != api.ChatCompletionResponseFormatTypeText {
		out.ResponseFormat = &api.ChatCompletionResponseFormat{Type: s.format}
		if s.format == api.ChatCompletionResponseFormatTypeJSONSchema {
			out.ResponseFormat.JSONSchema = &api.ChatCompletionResponseFormatJSONSchema{Name: req.Name, Schema: req.Schema, Strict: true}
		}
	}
	return out
}

func (m *Model) reply(req llm.Request, resp api.ChatCompletionResponse) (llm.Reply, error) {
	reply := llm.Reply{Usage: m.usage(resp.Usage), PromptCut: promptWasCut(req, resp.Usage.PromptTokens)}
	var choice api.ChatCompletionChoice
	if len(resp.Choices) > 0 {
		choice = resp.Choices[0]
	}
	text := withoutThinking(content(choice.Message))
	switch {
	case choice.FinishReason == api.FinishReasonLength:
		return reply, &llm.Error{Fault: llm.CutOff, Advice: cutOffAdvice}
	case choice.FinishReason == api.FinishReasonContentFilter || choice.Message.Refusal != "":
		return reply, &llm.Error{Fault: llm.Withheld, Advice: "The model declined to answer; try other words."}
	case text == "" || choice.FinishReason == "error":
		return reply, &llm.Error{Fault: llm.Empty, Advice: "The model sent an empty reply; try again."}
	}
	reply.Text = text
	return reply, nil
}

func content(message api.ChatCompletionMessage) string {
	var text strings.Builder
	text.WriteString(message.Content)
	for _, part := range message.MultiContent {
		if part.Type == api.ChatMessagePartTypeText {
			text.WriteString(part.Text)
		}
	}
	return strings.TrimSpace(text.String())
}

// withoutThinking cuts through the closing tag, since some templates put the
// opening one in the prompt. Valid JSON may only be quoting the tag.
func withoutThinking(text string) string {
	if json.Valid([]byte(text)) {
		return text
	}
	if _, answer, thought := strings.Cut(text, "</think>"); thought {
		return strings.TrimSpace(answer)
	}
	if strings.Contains(text, "<think>") {
		return ""
	}
	return text
}

// promptWasCut looks for a count that no tokenizer gives: they average three
// to five bytes a token on prompts like ours.
func promptWasCut(req llm.Request, counted int) bool {
	const smallestContext, mostBytesPerToken = 2000, 7
	size := 0
	for _, message := range req.Messages {
		size += len(message.Content)
	}
	return counted >= smallestContext && size/counted >= mostBytesPerToken
}

func (m *Model) usage(u api.Usage) llm.Usage {
	usage := llm.Usage{ModelCalls: 1, InputTokens: u.PromptTokens, OutputTokens: u.CompletionTokens}
	if u.PromptTokensDetails != nil {
		usage.CachedTokens = u.PromptTokensDetails.CachedTokens
	}
	if u.CompletionTokensDetails != nil {
		usage.ReasoningTokens = u.CompletionTokensDetails.ReasoningTokens
	}
	price := m.options.Price
	usage.CostUSD = (float64(usage.InputTokens-usage.CachedTokens)*price.Input +
		float64(usage.CachedTokens)*cmp.Or(price.Cached, price.Input) +
		float64(usage.OutputTokens)*price.Output) / 1e6
	return usage
}
