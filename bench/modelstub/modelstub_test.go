package modelstub_test

import (
	"testing"

	api "github.com/sashabaranov/go-openai"

	"footnote/bench/modelstub"
)

func TestAClientGetsTextToolCallsAndMishaps(t *testing.T) {
	stub := modelstub.Start(0, func(r modelstub.Request) modelstub.Reply {
		if len(r.Tools) > 0 {
			return modelstub.Reply{Tool: r.Tools[0], Text: "{}"}
		}
		return modelstub.Reply{Text: "heard " + r.Last("user")}
	})
	defer stub.Close()
	config := api.DefaultConfig("")
	config.BaseURL = stub.URL
	client := api.NewClientWithConfig(config)
	request := api.ChatCompletionRequest{Model: "stub", Messages: []api.ChatCompletionMessage{{Role: "user", Content: "hello"}}}

	if reply, err := client.CreateChatCompletion(t.Context(), request); err != nil || reply.Choices[0].Message.Content != "heard hello" {
		t.Fatal(reply, err)
	}
	request.Tools = []api.Tool{{Type: api.ToolTypeFunction, Function: &api.FunctionDefinition{Name: "list_tables"}}}
	if reply, err := client.CreateChatCompletion(t.Context(), request); err != nil || reply.Choices[0].Message.ToolCalls[0].Function.Name != "list_tables" {
		t.Fatal(reply, err)
	}
	if stub.Calls() != 2 {
		t.Errorf("%d calls, want 2", stub.Calls())
	}

	stub.Mishaps.Start(1, 1, 0)
	failed := 0
	for range 50 {
		if _, err := client.CreateChatCompletion(t.Context(), request); err != nil {
			failed++
		}
	}
	if counts := stub.Mishaps.Stop(); len(counts) != 5 || failed != 50-counts["stall"] {
		t.Errorf("%d calls failed after %v", failed, counts)
	}
}
