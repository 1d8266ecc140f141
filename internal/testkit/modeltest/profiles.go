package modeltest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"footnote/llm"
)

// A Profile is a provider with one of its models.
type Profile struct {
	Name, Model string
	// ThinkingTokens are spent before each reply, and count against its limit.
	ThinkingTokens int
	// ShutdownDate is what the list of models announces.
	ShutdownDate string
	// RejectsAll, when set, is the message with which every request fails.
	RejectsAll string

	reject    func(Request) string
	errorBody func(message string) any
}

// WorkspaceHeader is what Anthropic asks of a key that belongs to a person.
const WorkspaceHeader = "anthropic-workspace-id"

// The providers.
var (
	OpenAI = Profile{Name: "OpenAI", Model: "gpt-6-luna", ThinkingTokens: 2000, reject: openAIRules, errorBody: plainError}
	// Azure serves the same model under a name that says nothing of it.
	Azure      = Profile{Name: "Azure", Model: "analytics", ThinkingTokens: 2000, reject: openAIRules, errorBody: plainError}
	Anthropic  = Profile{Name: "Anthropic", Model: "claude-sonnet-5", ThinkingTokens: 2000, reject: anthropicRules, errorBody: plainError}
	Gemini     = Profile{Name: "Gemini", Model: "gemini-3.5-flash", ThinkingTokens: 2000, reject: geminiRules, errorBody: geminiError}
	OpenRouter = Profile{Name: "OpenRouter", Model: "anthropic/claude-sonnet-5", ThinkingTokens: 2000, reject: claudeRules, errorBody: openRouterError}
	Ollama     = Profile{Name: "Ollama", Model: "qwen3", ThinkingTokens: 2000, reject: ollamaRules, errorBody: plainError}
	VLLM       = Profile{Name: "vLLM", Model: "google/gemma-3-27b-it", reject: vLLMRules, errorBody: vLLMError}

	Profiles = []Profile{OpenAI, Azure, Anthropic, Gemini, OpenRouter, Ollama, VLLM}
)

var schemaName = regexp.MustCompile(`^[\w-]{1,64}$`)

func openAIRules(r Request) string {
	format := r.ResponseFormat
	switch {
	case r.MaxTokens > 0:
		return "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
	case r.Temperature != nil && r.ReasoningEffort != "none":
		return "Unsupported value: 'temperature' is not supported with this model."
	case format.Type == "json_object" && !slices.ContainsFunc(r.Messages, func(m llm.Message) bool { return strings.Contains(m.Content, "JSON") }):
		return "'messages' must contain the word 'json' to use 'response_format' of type 'json_object'."
	case format.Type == "json_schema" && !schemaName.MatchString(format.JSONSchema.Name):
		return "Invalid 'response_format.json_schema.name'."
	case format.Type == "json_schema" && format.JSONSchema.Schema["type"] != "object":
		return "Invalid schema for response_format: the root must be an object."
	}
	return checkSchema(r, "Invalid schema for response_format", func(node object) string {
		return cmp.Or(isClosed(node), requiresAll(node), lacks(node, "allOf", "oneOf", "not", "if", "then", "else"))
	})
}

func anthropicRules(r Request) string {
	if r.Header.Get(WorkspaceHeader) == "" {
		return WorkspaceHeader + " is required when authenticating with an identity-linked API key"
	}
	return claudeRules(r)
}

func claudeRules(r Request) string {
	switch {
	case r.Temperature != nil:
		return "`temperature` is deprecated for this model."
	case r.ResponseFormat.Type == "json_object":
		return "response_format.type: Input should be 'json_schema'"
	case slices.ContainsFunc(r.Messages, func(m llm.Message) bool { return strings.TrimSpace(m.Content) == "" }):
		return "messages: text content blocks must contain non-whitespace text"
	case r.Messages[len(r.Messages)-1].Role != llm.User:
		return "This model does not support assistant message prefill."
	}
	return checkSchema(r, "output_config.format.schema", func(node object) string {
		if node["anyOf"] != nil {
			return lacks(node, "type", "properties")
		}
		return cmp.Or(isClosed(node), lacks(node, "oneOf", "not", "maxItems", "uniqueItems", "minimum", "maximum", "multipleOf", "minLength", "maxLength"))
	})
}

func geminiRules(r Request) string {
	if r.MaxTokens > 0 && r.MaxCompletionTokens > 0 {
		return "max_tokens and max_completion_tokens cannot both be set"
	}
	return checkSchema(r, "GenerateContentRequest.generation_config.response_schema", func(node object) string {
		if node["enum"] != nil && node["type"] != "string" {
			return "enum: only allowed for STRING type"
		}
		return ""
	})
}

// ollamaRules reject nothing but a malformed schema: Ollama ignores what it does not know.
func ollamaRules(r Request) string {
	if r.ResponseFormat.Type == "json_schema" && r.ResponseFormat.JSONSchema.Schema == nil {
		return "invalid JSON schema in format"
	}
	return ""
}

func vLLMRules(r Request) string {
	const contextLength = 16_384
	if r.promptTokens()+r.tokenLimit() > contextLength {
		return fmt.Sprintf("This model's maximum context length is %d tokens. However, you requested %d tokens.", contextLength, r.promptTokens()+r.tokenLimit())
	}
	turns := slices.DeleteFunc(slices.Clone(r.Messages), func(m llm.Message) bool { return m.Role == llm.System })
	for i, turn := range turns {
		if (turn.Role == llm.User) != (i%2 == 0) {
			return "Conversation roles must alternate user/assistant/user/assistant/..."
		}
	}
	return checkSchema(r, "The provided JSON schema contains features not supported by xgrammar", func(node object) string {
		return lacks(node, "multipleOf", "uniqueItems", "contains", "patternProperties", "propertyNames")
	})
}

// checkSchema returns the first fault that rule finds in any part of the request's schema.
func checkSchema(r Request, prefix string, rule func(object) string) string {
	for nodes := []any{r.ResponseFormat.JSONSchema.Schema}; len(nodes) > 0; nodes = nodes[1:] {
		node, _ := nodes[0].(object)
		if node == nil {
			continue
		}
		if fault := rule(node); fault != "" {
			return prefix + ": " + fault
		}
		properties, _ := node["properties"].(object)
		for _, property := range properties {
			nodes = append(nodes, property)
		}
		variants, _ := node["anyOf"].([]any)
		nodes = append(append(nodes, variants...), node["items"])
	}
	return ""
}

func isClosed(node object) string {
	if node["type"] == "object" && node["additionalProperties"] != false {
		return "'additionalProperties' must be set to false"
	}
	return ""
}

func requiresAll(node object) string {
	properties, _ := node["properties"].(object)
	required, _ := node["required"].([]any)
	for name := range properties {
		if !slices.Contains(required, any(name)) {
			return fmt.Sprintf("'required' is missing '%s'", name)
		}
	}
	if len(required) > len(properties) {
		return "'required' has an extra key"
	}
	return ""
}

func lacks(node object, keywords ...string) string {
	for _, keyword := range keywords {
		if node[keyword] != nil {
			return fmt.Sprintf("property '%s' is not supported", keyword)
		}
	}
	return ""
}

func plainError(message string) any {
	return object{"error": object{"message": message, "type": "invalid_request_error", "param": nil, "code": nil}}
}

func geminiError(message string) any {
	return []object{{"error": object{"code": 400, "message": message, "status": "INVALID_ARGUMENT"}}}
}

// openRouterError gives the cause only as the upstream provider's body, in a string.
func openRouterError(message string) any {
	raw, _ := json.Marshal(plainError(message))
	return object{"error": object{"code": 400, "message": "Provider returned error", "metadata": object{"raw": string(raw), "provider_name": "Anthropic"}}}
}

func vLLMError(message string) any {
	return object{"object": "error", "message": message, "type": "BadRequestError", "code": 400}
}
