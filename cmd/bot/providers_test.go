package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"footnote/agent"
	"footnote/internal/testkit/modeltest"
)

// investigator takes two steps over a question, and gives every other prompt its due.
func investigator(r modeltest.Request) string {
	switch name := r.ResponseFormat.JSONSchema.Name; {
	case name == "judge":
		return `{"reason": "It is sound.", "agreement": 5, "correctness": 5, "hallucination": 5, "helpfulness": 5}`
	case name == "describe":
		return `{"tables": []}`
	case name != "" && len(r.Messages) == 2:
		return `{"kind": "tools", "tools": [{"tool": "describe_table", "table": "genres"}, {"tool": "search_documents", "query": "genres"}]}`
	}
	return "SELECT COUNT(*) AS n FROM genres"
}

func onProvider(t *testing.T, profile modeltest.Profile, reply func(modeltest.Request) string) (folder, *modeltest.Server) {
	server := modeltest.Start(t, profile, reply)
	return newFolder(t, anyPort+fmt.Sprintf("agent: {direct: false}\nmodel: {base_url: %q, api_key: %s, name: %q, headers: {%s: wrkspc_1}}\n",
		server.URL, modeltest.Key, profile.Model, modeltest.WorkspaceHeader)), server
}

func TestEveryPromptPassesEveryProvider(t *testing.T) {
	for _, profile := range modeltest.Profiles {
		t.Run(profile.Name, func(t *testing.T) {
			t.Parallel()
			f, server := onProvider(t, profile, investigator)
			cases := f.write("cases.jsonl", `{"question": "How many genres are there?", "route": "sql", "gold_sql": ["SELECT COUNT(*) FROM genres"]}`)
			f.expect(0, "100", "eval", "--compare", "--judge", "--fail-under", "100", cases)
			f.expect(0, profile.Model+" answers", "doctor")
			shop := f.write("shop.csv", "region,amount\nNorth,7\n")
			f.expect(0, "shop", "catalog", "--db", shop)

			var schemas []string
			for _, r := range server.Requests() {
				// A name that says nothing of its model costs one request for each field.
				if r.Rejection != "" && !strings.Contains(r.Rejection, "temperature") && !strings.Contains(r.Rejection, "'max_tokens'") {
					t.Errorf("rejected: %s", r.Rejection)
				}
				schemas = append(schemas, r.ResponseFormat.JSONSchema.Name)
			}
			if got := slices.Compact(slices.Sorted(slices.Values(schemas))); !slices.Equal(got, []string{"", "describe", "judge", "sql"}) {
				t.Errorf("the schemas sent were %q", got)
			}
		})
	}
}

func TestTheDefaultModelThinksLittleAndHasAPrice(t *testing.T) {
	t.Parallel()
	server := modeltest.Start(t, modeltest.OpenAI, investigator)
	f := newFolder(t, fmt.Sprintf("agent: {direct: false}\nmodel: {base_url: %q, api_key: %s}", server.URL, modeltest.Key))
	got, sent := f.ask("How many genres are there?"), server.Requests()[0]
	if got.Outcome != agent.Answered || got.Usage.CostUSD == 0 || sent.Model != modeltest.OpenAI.Model || sent.ReasoningEffort != "low" || sent.Rejection != "" {
		t.Errorf("got %+v after %+v", got, sent)
	}
}

func TestDoctorProvesTheModel(t *testing.T) {
	t.Parallel()
	chatty, _ := onProvider(t, modeltest.OpenAI, func(modeltest.Request) string { return "OK" })
	chatty.expect(1, "neither a query nor a call of a tool", "doctor")

	endless := modeltest.Ollama
	endless.ThinkingTokens = 100_000
	f, _ := onProvider(t, endless, investigator)
	f.expect(1, "cut off", "doctor")

	retiring := modeltest.OpenAI
	retiring.ShutdownDate = "2031-05-01"
	f, _ = onProvider(t, retiring, investigator)
	f.expect(0, "shuts down on 2031-05-01", "doctor")

	former := modeltest.Ollama
	former.Model = "gpt-4o-mini"
	f, server := onProvider(t, former, investigator)
	f.expect(0, "2027-01-14", "doctor")
	if sent := server.Requests()[0]; sent.Model != "gpt-4o-mini" || sent.ReasoningEffort != "" {
		t.Errorf("a model that was named became %+v", sent)
	}
}
