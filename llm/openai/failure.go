package openai

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	api "github.com/sashabaranov/go-openai"

	"footnote/llm"
)

const maxDetail = 400

// A serverError is what a server says in an error's body.
type serverError struct {
	Message string `json:"message"`
	Type    string `json:"type"`
	Param   string `json:"param"`
	Code    any    `json:"code"` // text, a number or null
}

func (c serverError) code() string {
	if c.Code == nil {
		return ""
	}
	return fmt.Sprint(c.Code)
}

func (c serverError) is(names ...string) bool {
	return slices.Contains(names, c.Type) || slices.Contains(names, c.code())
}

var errNoServerError = errors.New("the body holds no error")

// parseServerError finds the error in a body: an object or a string, at the top,
// in an array (Gemini) or in a choice (OpenRouter).
func parseServerError(body []byte) (serverError, error) {
	type holder struct {
		Error json.RawMessage `json:"error"`
	}
	var reply struct {
		holder
		Choices []holder `json:"choices"`
	}
	if json.Unmarshal(body, &reply) != nil && json.Unmarshal(body, &reply.Choices) != nil {
		return serverError{}, errNoServerError
	}
	for _, h := range append(reply.Choices, reply.holder) {
		if len(h.Error) == 0 || bytes.Equal(h.Error, []byte("null")) {
			continue
		}
		var said serverError
		if json.Unmarshal(h.Error, &said) != nil && json.Unmarshal(h.Error, &said.Message) != nil {
			said.Message = string(h.Error)
		}
		return withUpstream(said, h.Error), nil
	}
	return serverError{}, errNoServerError
}

// withUpstream adds the cause that OpenRouter passes on from the provider behind it.
func withUpstream(said serverError, object json.RawMessage) serverError {
	var gateway struct{ Metadata struct{ Raw string } }
	if json.Unmarshal(object, &gateway) != nil || gateway.Metadata.Raw == "" {
		return said
	}
	upstream, err := parseServerError([]byte(gateway.Metadata.Raw))
	if err != nil {
		upstream.Message = gateway.Metadata.Raw
	}
	said.Message += ": " + upstream.Message
	said.Type, said.Param = cmp.Or(said.Type, upstream.code(), upstream.Type), cmp.Or(said.Param, upstream.Param)
	return said
}

// A failure is an llm.Error that remembers what the server objected to.
type failure struct {
	public *llm.Error
	status int
	said   serverError
}

func (f *failure) Error() string { return f.public.Error() }
func (f *failure) Unwrap() error { return f.public }

// rejects reports whether the server rejected a part of the request that has one
// of these names. Many servers name it only in their message.
func (f *failure) rejects(names ...string) bool {
	isNamed := func(name string) bool { return f.said.Param == name || strings.Contains(f.said.Message, name) }
	return f.public.Fault == llm.Rejected && f.status != 0 && slices.ContainsFunc(names, isNamed)
}

func (c client) classify(err error) *failure {
	status, said := explain(err)
	fault, advice := c.diagnose(err, status, said)
	return &failure{status: status, said: said, public: &llm.Error{Fault: fault, Advice: advice, Detail: c.detail(status, said)}}
}

// explain returns the HTTP status, which is 0 without a response, and the server's error.
func explain(err error) (int, serverError) {
	// A RequestError may wrap an empty APIError, so it is looked for first.
	if raw, ok := errors.AsType[*api.RequestError](err); ok {
		said, err := parseServerError(raw.Body)
		if err != nil {
			said.Message = string(raw.Body)
		}
		return raw.HTTPStatusCode, said
	}
	if typed, ok := errors.AsType[*api.APIError](err); ok {
		said := serverError{Message: typed.Message, Type: typed.Type, Code: typed.Code}
		if typed.Param != nil {
			said.Param = *typed.Param
		}
		return typed.HTTPStatusCode, said
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err // the URL may hold a secret
	}
	return 0, serverError{Message: err.Error()}
}

var (
	quotaCodes = []string{
		"insufficient_quota", "credit_balance_exhausted", "organization_spend_limit_exceeded",
		"project_spend_limit_exceeded", "organization_usage_limit_exceeded",
	}
	// These servers answer 400 with no code, so only their words tell.
	badKeyWords  = regexp.MustCompile(`(?i)valid api key|api key not valid`)
	tooLongWords = regexp.MustCompile(`(?i)context (length|size|window)|prompt is too long|input token count .* exceeds`)
	quotaWords   = regexp.MustCompile(`(?i)credit balance is too low`)
	cutOffWords  = regexp.MustCompile(`(?i)output limit was reached`)

	// go-openai refuses these before it sends anything.
	libraryRefusals = []error{
		api.ErrReasoningEffortUnsupported, api.ErrReasoningSamplingUnsupported, api.ErrReasoningModelLimitationsOther,
		api.ErrReasoningModelMaxTokensDeprecated, api.ErrChatCompletionInvalidModel,
	}
)

const cutOffAdvice = "The model's reply was cut off, so I did not use it; raise model.max_tokens or ask something narrower."

func (c client) diagnose(err error, status int, said serverError) (llm.Fault, string) {
	server := "The " + c.section + " server"
	switch {
	case slices.ContainsFunc(libraryRefusals, func(refusal error) bool { return errors.Is(err, refusal) }):
		return llm.Rejected, fmt.Sprintf("The %s settings in config.yaml do not suit %s: %v.", c.section, c.server.Name, err)
	case cutOffWords.MatchString(said.Message):
		return llm.CutOff, cutOffAdvice
	case strings.Contains(said.Message, "anthropic-workspace-id"):
		return llm.BadKey, "This Anthropic key needs a workspace; put its id in " + c.section + ".headers as anthropic-workspace-id."
	case status == http.StatusPaymentRequired || said.is(quotaCodes...) || quotaWords.MatchString(said.Message):
		return llm.NoQuota, "The " + c.section + " account is out of credit or quota; top it up or raise its limit with the provider."
	case said.is("content_filter") || status == http.StatusForbidden && strings.Contains(said.Message, "moderation"):
		return llm.Withheld, "The provider's content filter blocked the request; try other words."
	case status == http.StatusUnauthorized || status == http.StatusForbidden || said.is("invalid_api_key") || badKeyWords.MatchString(said.Message):
		return llm.BadKey, server + " rejected the API key; check " + c.section + ".api_key in config.yaml, or its variable in .env."
	case said.is("context_length_exceeded", "exceed_context_size_error") || status == http.StatusRequestEntityTooLarge || tooLongWords.MatchString(said.Message):
		return llm.TooLong, "The request is too long for the model; give it a larger context or lower model.prompt_tokens."
	case status == http.StatusNotFound || said.is("model_not_found"):
		return llm.Rejected, fmt.Sprintf("%s does not know %q at that address; check %s.name, and that %[3]s.base_url ends in /v1.", server, c.server.Name, c.section)
	case status == http.StatusTooManyRequests:
		return llm.Unavailable, server + " is limiting our requests; try again in a minute."
	case status == http.StatusRequestTimeout || errors.Is(err, context.DeadlineExceeded):
		return llm.Unavailable, fmt.Sprintf("%s did not answer within %s; try again, or raise %s.timeout.", server, c.server.Timeout, c.section)
	case status >= http.StatusInternalServerError:
		return llm.Unavailable, server + " is having trouble; try again in a minute."
	case status != 0:
		return llm.Rejected, server + " rejected the request; check the " + c.section + " settings in config.yaml against the log."
	}
	return llm.Unavailable, server + " cannot be reached or sent no usable reply; check that it is running and that " + c.section + ".base_url is right."
}

// Providers echo part of a wrong key.
var keyLike = regexp.MustCompile(`\bsk-[\w*.-]+|\S*\*{3,}\S*`)

func (c client) detail(status int, said serverError) string {
	text := said.Message
	if c.server.APIKey != "" {
		text = strings.ReplaceAll(text, c.server.APIKey, "[key]")
	}
	text = keyLike.ReplaceAllString(text, "[key]")
	if status != 0 {
		text = fmt.Sprintf("%d %s: %s", status, cmp.Or(said.code(), said.Type), text)
	}
	text = strings.Join(strings.Fields(text), " ")
	return strings.ToValidUTF8(text[:min(len(text), maxDetail)], "")
}
